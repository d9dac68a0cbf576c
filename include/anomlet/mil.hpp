#pragma once

#include <anomlet/mil/top_k.hpp>
