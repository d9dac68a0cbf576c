#pragma once

#include <anomlet/autograd/inference.hpp>
#include <anomlet/autograd/repeated_step.hpp>
#include <anomlet/autograd/training.hpp>
