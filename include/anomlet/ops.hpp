#pragma once

#include <anomlet/ops/attention.hpp>
#include <anomlet/ops/batch_norm.hpp>
#include <anomlet/ops/convolution.hpp>
#include <anomlet/ops/distance_mix.hpp>
#include <anomlet/ops/dropout.hpp>
#include <anomlet/ops/elementwise.hpp>
#include <anomlet/ops/gru.hpp>
#include <anomlet/ops/layer_norm.hpp>
#include <anomlet/ops/layout.hpp>
#include <anomlet/ops/matmul.hpp>
#include <anomlet/ops/periodic.hpp>
#include <anomlet/ops/ragged.hpp>
#include <anomlet/ops/reduce.hpp>
#include <anomlet/ops/rows.hpp>
#include <anomlet/ops/segments.hpp>
