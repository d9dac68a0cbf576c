#pragma once

#include <anomlet/latent/gaussian.hpp>
