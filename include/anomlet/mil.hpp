#pragma once

#include <anomlet/mil/marks.hpp>
#include <anomlet/mil/top_k.hpp>
