#pragma once

#include <anomlet/stream/runner.hpp>

#include "jodie.hpp"
#include "settings.hpp"

namespace tgn {

template <backend B>
builder family() {
  return {"tgn", [](const train::settings& with, int threads) -> std::unique_ptr<stream::detector> {
            const auto is_on = [&](const char* name) { return with.whole(name) != 0; };
            const options sizes{with.whole("width"), with.whole("features"), with.whole("heads"),
                                with.number("dropout"), !is_on("learn-time")};
            const stream::memory_rules rules{
                is_on("jodie") ? 0 : with.whole("neighbours"),
                is_on("mean-messages") ? stream::aggregation::mean : stream::aggregation::last,
                {with.number("group-duration")},
                !is_on("forget-skipped")};
            nn::initialiser init(static_cast<std::uint64_t>(with.whole("seed")));
            if (is_on("jodie"))
              return std::make_unique<stream::runner<B, jodie<B>>>(jodie<B>(init, sizes), rules, threads);
            return std::make_unique<stream::runner<B, network<B>>>(network<B>(init, sizes), rules, threads);
          }};
}

}  // namespace tgn
