#pragma once

/// \file
/// Tensors, parameters, and the two contexts that operations run in: `anomlet::training` and `anomlet::inference`.

#include <anomlet/autograd/inference.hpp>
#include <anomlet/autograd/repeated_scoring.hpp>
#include <anomlet/autograd/repeated_step.hpp>
#include <anomlet/autograd/training.hpp>
