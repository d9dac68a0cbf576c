#include <anomlet/io/weights.hpp>

#include "support/files.hpp"

namespace test::io_weights_test {

using weight_files = with_folder;

TEST_F(weight_files, must_fit_the_model) {
  std::vector<float> a{1, 2, 3};
  std::vector<float> b{4};
  const path file = folder / "w.safetensors";
  io::write_safetensors<float>(file, {array_over("a", a), array_over("b", b)});
  a = {0, 0, 0};
  EXPECT_TRUE(refuses([&] { io::load_weights<float>(file, {array_over("a", a)}); }, {"no place", "\"b\""}));
  EXPECT_TRUE(
      refuses([&] { io::load_weights<float>(file, {array_over("a", a), array_over("b", a)}); }, {"b is [1]", "[3]"}));
  EXPECT_EQ(a[0], 0);
  io::load_weights<float>(file, {array_over("a", a), array_over("b", b)});
  EXPECT_EQ(a, (std::vector<float>{1, 2, 3}));
}

TEST_F(weight_files, may_have_extra_tensors_if_allowed_but_never_lack_one) {
  std::vector<float> a{1, 2, 3};
  std::vector<float> b{4};
  const path file = folder / "w.safetensors";
  io::write_safetensors<float>(file, {array_over("a", a), array_over("b", b)});
  for (const io::load_options& options : {io::load_options{.strict = false}, io::load_options{.ignored = {"b"}}}) {
    a = {0, 0, 0};
    io::load_weights<float>(file, {array_over("a", a)}, options);
    EXPECT_EQ(a, (std::vector<float>{1, 2, 3}));
    EXPECT_TRUE(refuses([&] { io::load_weights<float>(file, {array_over("a", a), array_over("c", b)}, options); },
                        {"no tensor named c"}));
  }
}

}  // namespace test::io_weights_test
