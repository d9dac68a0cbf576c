#pragma once

#include <CLI/CLI.hpp>
#include <anomlet/train/settings.hpp>

namespace anomlet::cli {

/// Makes a setting an option. `given` gets it only if the user does give it.
inline void add_setting(CLI::App& command, const train::option& setting, double usual, train::settings& given) {
  const auto set = [&given, name = setting.name](double value) { given[name] = value; };
  if (setting.range.is_switch()) {
    command.add_flag_callback(
        "--" + setting.name, [set] { set(1); }, setting.help);
  } else {
    command.add_option_function<double>("--" + setting.name, set, setting.help)
        ->type_name(setting.range.whole ? "N" : "X")
        ->default_str(message(usual));
  }
}

}  // namespace anomlet::cli
