#pragma once

#include <anomlet/stream/attention.hpp>
#include <anomlet/stream/engine.hpp>
#include <anomlet/stream/gate.hpp>
#include <anomlet/stream/influence.hpp>
#include <anomlet/stream/policies.hpp>
#include <anomlet/stream/replay.hpp>
#include <anomlet/stream/session.hpp>
#include <anomlet/stream/trainer.hpp>
