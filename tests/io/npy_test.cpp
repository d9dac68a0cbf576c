#include <anomlet/io/npy.hpp>
#include <map>

#include "support/files.hpp"

namespace test::io_npy_test {

using npy_files = with_folder;

TEST_F(npy_files, are_read_in_every_number_type_and_byte_order) {
  const std::vector<float> values{0, 1, 100};
  for (const auto& [type, bytes] : std::map<std::string, std::string>{{"<f2", bytes_of<Eigen::half>(values)},
                                                                      {">f2", bytes_of<Eigen::half>(values, true)},
                                                                      {">f4", bytes_of<float>(values, true)},
                                                                      {"<f8", bytes_of<double>(values)},
                                                                      {"|u1", bytes_of<std::uint8_t>(values)},
                                                                      {">i8", bytes_of<std::int64_t>(values, true)}}) {
    EXPECT_EQ(array_of(write("a.npy", npy_bytes(type, "3,", bytes))), values) << type;
  }
}

TEST_F(npy_files, are_refused_unless_all_of_them_can_be_read) {
  const std::string whole = text_of(write_array("whole.npy", {3, 2}));
  for (std::size_t length = 1; length < whole.size(); ++length) {
    EXPECT_TRUE(refuses([&] { return array_of(write("a.npy", whole.substr(0, length))); }, {"truncated"})) << length;
  }
  std::string structured = npy_bytes("('a','<f4')", "1,", "1234");
  structured.replace(structured.find("'("), 13, "[('a','<f4')]");
  for (const auto& [bytes, cause] :
       std::map<std::string, std::string>{{"", "empty"},
                                          {"PK\3\4 archive", "npz"},
                                          {"\x80\4 pickle", "pickle"},
                                          {"0.5 0.25 0.1", "not an npy"},
                                          {npy_bytes("|O", "1,", "x"), "pickled"},
                                          {structured, "structured array"},
                                          {npy_bytes("<c8", "1,", "12345678"), "<c8"},
                                          {npy_bytes("<f4", "4294967296, 4294967296", "1234"), "truncated"},
                                          {npy_bytes("<f4", "-1,", ""), "malformed"},
                                          {whole + whole, "called twice"}}) {
    EXPECT_TRUE(refuses([&, &bytes = bytes] { return array_of(write("a.npy", bytes)); }, {cause}));
  }
}

}  // namespace test::io_npy_test
