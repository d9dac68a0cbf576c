#pragma once

#include <anomlet/nn/batch_norm.hpp>
#include <anomlet/nn/convolution.hpp>
#include <anomlet/nn/defer.hpp>
#include <anomlet/nn/dropout.hpp>
#include <anomlet/nn/factored.hpp>
#include <anomlet/nn/feed_forward.hpp>
#include <anomlet/nn/gru.hpp>
#include <anomlet/nn/initialiser.hpp>
#include <anomlet/nn/layer_norm.hpp>
#include <anomlet/nn/linear.hpp>
#include <anomlet/nn/mlp.hpp>
#include <anomlet/nn/module.hpp>
#include <anomlet/nn/standardise.hpp>
#include <anomlet/nn/time_encoding.hpp>
