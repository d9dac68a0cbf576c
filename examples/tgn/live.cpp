// Live use: "source target time" lines on standard input, a logit for each, and a state that outlives the process.
#include <anomlet/backend/cpu.hpp>
#include <anomlet/data/stream_files.hpp>
#include <anomlet/io/weights.hpp>
#include <iostream>

#include "model.hpp"

using namespace anomlet;
using B = cpu<float>;

int main(int argc, char** argv) try {
  require(argc == 3,
          "usage: tgn_live WEIGHTS STATE\nThe weights come from tgn train with its default rules, on events with no "
          "features.");
  const io::path state = argv[2];
  io::safetensors_file weights(argv[1]);
  nn::initialiser blank(0, nn::scheme::none);
  tgn::network<B> net(blank, {.width = weights.at("time_encoder.w.bias").size()});
  io::load_weights(weights, nn::state_dict<B>(net));

  stream::session<B, tgn::network<B>> session(net);
  if (std::filesystem::exists(state)) session.restore(data::read_state(state));
  std::string source;
  std::string target;
  for (double time = 0; std::cin >> source >> target >> time;) {
    try {
      std::cout << session(source, target, time).logit << '\n';
    } catch (const error& refused) {  // a late event, say: the session is as it was
      std::cerr << refused.what() << '\n';
    }
  }
  data::write_state(state, session.save());
  require(std::cin.eof(), "a line is not a source, a target and a time");
} catch (const std::exception& problem) {
  std::cerr << "tgn_live: " << problem.what() << '\n';
  return 1;
}
