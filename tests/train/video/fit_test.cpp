#include <anomlet/backend/cpu.hpp>
#include <anomlet/data/video_files.hpp>
#include <anomlet/ops/rows.hpp>
#include <anomlet/train/runner.hpp>
#include <anomlet/train/video/fit.hpp>

#include "minimal/model.hpp"
#include "support/files.hpp"

namespace test::video_fit_test {

using plain_cpu = cpu<float>;

/// `minimal`, with the mistake that the setting of that name numbers. It is constructed from `settings`.
struct mistaken : minimal::detector<plain_cpu> {
  enum kind : std::uint8_t { none, unlisted_in_loss, unlisted_in_score, looks_back };
  index_t mistake;
  nn::linear<plain_cpu> forgotten;

  mistaken(nn::initialiser& init, const train::settings& with)
      : detector(init, with.as<options>()), mistake(with.whole("mistake")), forgotten(init, 4, 4) {}

  tensor<plain_cpu, 2> score(inference<plain_cpu>& ctx, const tensor<plain_cpu, 4>& x) const {
    if (mistake != looks_back) return detector::score(ctx, mistake == unlisted_in_score ? forgotten(ctx, x) : x);
    std::vector<position_t> earlier;
    for (index_t time = 0; time < x.rows(); ++time)
      earlier.push_back(static_cast<position_t>(time < 40 ? time : time - 40));
    return detector::score(ctx,
                           ops::scale(ctx, ops::reshape(ctx, ops::pick_rows(ctx, x.matrix(), earlier), x.shape()), 50));
  }

  losses::terms<plain_cpu> loss(training<plain_cpu>& ctx, const mil::batch<plain_cpu>& bags) const {
    return detector::loss(ctx,
                          {mistake == unlisted_in_loss ? forgotten(ctx, bags.features) : bags.features, bags.labels});
  }
};

struct model_mistakes : with_folder {
  train::family models{.name = "lab",
                       .summary = "",
                       .recipes = {train::make_recipe<plain_cpu, mistaken>("only", "", {{"steps", 2}, {"batch", 1}})},
                       .options = {{"mistake", 0, {0, 9, true}, "", train::scope::model}},
                       .features = {"net.0.weight", 1}};

  void fit(const train::settings& given) const {
    write_array("Normal.npy", {8, 4});
    write_array("fight.npy", {8, 4});
    train::run_folder run(folder / "run", train::earlier_run::overwrite);
    const auto videos = data::open_videos(data::read_list(write("list", "Normal.npy\nfight.npy")));
    train::fit(models, {.given = given}, run, {"list", videos, {false, true}}, {.threads = 1, .messages = nullptr});
  }
};

TEST_F(model_mistakes, are_refused_before_any_weights_are_saved) {
  EXPECT_TRUE(refuses([&] { fit({{"mistake", mistaken::unlisted_in_loss}}); }, {"parameter is used", "visit()"}));
  EXPECT_TRUE(refuses([&] { fit({{"mistake", mistaken::unlisted_in_score}}); }, {"parameter is used", "visit()"}));
  EXPECT_TRUE(refuses([&] { fit({{"mistake", mistaken::looks_back}, {"look-ahead", 0}}); },
                      {"does not keep to its look-ahead"}));
  models.features = {"embed.weight", 1};
  EXPECT_TRUE(refuses([&] { fit({}); }, {"embed.weight", "no such tensor"}));
  models.features = {"net.0.weight", 0};
  EXPECT_TRUE(refuses([&] { fit({}); }, {"net.0.weight", "[256, 4]"}));
  EXPECT_FALSE(exists("run/model.safetensors"));
}

}  // namespace test::video_fit_test
