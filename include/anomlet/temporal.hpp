#pragma once

#include <anomlet/temporal/multi_scale.hpp>
#include <anomlet/temporal/non_local.hpp>
#include <anomlet/temporal/pyramid.hpp>
