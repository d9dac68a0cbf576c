#pragma once

#include <anomlet/memory/banks.hpp>
