#pragma once

#include <anomlet/optim/adam.hpp>
#include <anomlet/optim/average.hpp>
#include <anomlet/optim/clip.hpp>
#include <anomlet/optim/schedule.hpp>
