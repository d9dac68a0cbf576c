// Every reader, on synthetic files that the system has cached. The floor is one read of the file into warm memory.
// With `FOLDER`, the files are written there and kept.
#include <anomlet/data/stream/event_file.hpp>
#include <anomlet/data/stream/synthetic.hpp>
#include <anomlet/data/video/annotations.hpp>
#include <anomlet/data/video/feature_file.hpp>
#include <anomlet/data/video/list.hpp>
#include <anomlet/data/video/series.hpp>
#include <anomlet/io/safetensors.hpp>

#include "support/harness.hpp"

using namespace bench;

namespace {

struct reader {
  const char* name;
  const char* extension;
  index_t usual;  // the count of snippets, rows or the like
  void (*write)(const io::path&, index_t count);
  double (*read)(const io::path&);  // gives the last value, for peers to check
};

std::vector<float> noise(index_t count) {
  std::vector<float> values(static_cast<std::size_t>(count));
  for (std::uint32_t i = 0; i < count; ++i) values[i] = random::uniform<float>(1, i);
  return values;
}

void write_lines(const io::path& file, std::string text, index_t count, const auto& line) {
  for (index_t i = 0; i < count; ++i) text += line(i) + '\n';
  io::write_text(file, text);
}

/// `count` numbers, each after a `separator`.
std::string numbers(index_t row, index_t count, char separator) {
  std::string text;
  for (std::uint32_t i = 0; i < count; ++i)
    text += separator + std::to_string(random::uniform<float>(static_cast<std::uint64_t>(row), i));
  return text;
}

void write_events(const io::path& file, index_t count, index_t features) {
  const auto events = data::synthetic_messages(count, count / 30 + 10, 0);
  std::string header = "source,target,time,label";
  for (index_t i = 0; i < features; ++i) header += message(",feature_", i);
  write_lines(file, header + '\n', count, [&](index_t i) {
    return message(events[i].source, ',', events[i].target, ',', 1'700'000'000 + 3 * i, ',', i % 97 == 0 ? 1 : 0,
                   numbers(i, features, ','));
  });
}

/// With names for ids, and dates for times.
void write_dated_events(const io::path& file, index_t count) {
  const auto events = data::synthetic_messages(count, count / 30 + 10, 0);
  write_lines(file, "source,target,time,label\n", count, [&](index_t i) {
    const std::time_t seconds = 1'700'000'000 + 3 * i;
    return message("account-", events[i].source, ",account-", events[i].target, ',',
                   std::put_time(std::gmtime(&seconds), "%F %T"), ',', i % 97 == 0 ? 1 : 0);
  });
}

double last_feature(const io::path& path) {
  const data::feature_file file(path);
  const index_t size = file.crops() * file.length() * file.width();
  const std::unique_ptr<float[]> values(new float[size]);
  file.read(0, file.crops(), values.get());
  return values[size - 1];
}

double last_time(const io::path& file) { return data::read_events(file).events.back().time; }

double last_weight(const io::path& path) {
  io::safetensors_file file(path);
  double last = 0;
  for (const auto& entry : file.tensors) last = file.read<float>(entry.first).back();
  return last;
}

const reader readers[] = {
    {"ten_crops", ".npy", 240,
     [](const io::path& file, index_t count) { io::write_npy(file, noise(count * 10 * 1024), {count, 10, 1024}); },
     last_feature},
    {"one_crop", ".npy", 2400,
     [](const io::path& file, index_t count) { io::write_npy(file, noise(count * 1024), {count, 1024}); },
     last_feature},
    {"text_features", ".txt", 32,
     [](const io::path& file, index_t count) {
       write_lines(file, "", count, [](index_t i) { return numbers(i, 4096, ' ').substr(1); });
     },
     last_feature},
    {"weights", ".safetensors", 1000,
     [](const io::path& file, index_t count) {
       std::vector<named_array<float>> tensors(10);
       for (int i = 0; i < 10; ++i)
         tensors[i] = {message("layer", i), {count, 512}, [=] { return noise(count * 512); }, {}};
       io::write_safetensors(file, tensors);
     },
     last_weight},
    {"list", ".list", 16'000,
     [](const io::path& file, index_t count) {
       write_lines(file, "", count, [](index_t i) { return message("features/Video", i, "_i3d.npy ", i % 2); });
     },
     [](const io::path& file) { return std::stod(data::read_list(file).back().label); }},
    {"annotations", ".txt", 300,
     [](const io::path& file, index_t count) {
       write_lines(file, "", count,
                   [](index_t i) { return message("Abuse", i, "_x264.mp4  Abuse  165  ", 240 + i, "  -1  -1"); });
     },
     [](const io::path& file) { return static_cast<double>(data::read_annotations(file).size()); }},
    {"scores", ".csv", 70'000,
     [](const io::path& file, index_t count) {
       write_lines(file, "video,score\n", count,
                   [](index_t i) { return message("Video", 100'000 + i / 240, numbers(i, 1, ',')); });
     },
     [](const io::path& file) {
       return data::read_series(file, data::series_kind::scores).rbegin()->second.values.back();
     }},
    {"events", ".csv", 150'000, [](const io::path& file, index_t count) { write_events(file, count, 0); }, last_time},
    {"dated_events", ".csv", 150'000, write_dated_events, last_time},
    {"wide_events", ".csv", 5000, [](const io::path& file, index_t count) { write_events(file, count, 172); },
     last_time}};

void measure(benchmark::State& state, const reader& of, const io::path& file, index_t count) {
  if (!std::filesystem::exists(file)) of.write(file, count);
  double value = of.read(file);
  const double seconds = repeat(state, [&] { benchmark::DoNotOptimize(value = of.read(file)); });
  state.counters["value"] = value;
  std::vector<char> bytes(std::filesystem::file_size(file));
  report(state, "bytes", std::ssize(bytes),
         least_seconds([&] { io::open(file).read(bytes.data(), std::ssize(bytes)); }) / seconds);
}

void enlist(const io::path& folder) {
  for (const reader& of : readers) {
    for (const auto& size : {std::pair{"single", index_t{1}},
                             {"small", of.usual / 10 + 1},
                             {"usual", of.usual},
                             {"large", 10 * of.usual}}) {
      const io::path file = folder / message(of.name, '_', size.first, of.extension);
      add(message(of.name, '/', size.first), [=](benchmark::State& state) { measure(state, of, file, size.second); });
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::string own;
  const int status = run(argc, argv, [&](const arguments& given) {
    require(given.words.size() <= 1, "usage: [FOLDER]");
    if (!given.words.empty()) return enlist(given.words[0]);
    std::string name = std::filesystem::temp_directory_path() / "anomlet-XXXXXX";
    require(mkdtemp(name.data()) != nullptr, "cannot make ", name);
    enlist(own = name);
  });
  if (!own.empty()) std::filesystem::remove_all(own);
  return status;
}
