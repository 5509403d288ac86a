// Times operations on a file ten times the memory budget, beside the same in memory and a copy of the file.
//
//   file_array_benchmark FOLDER [SIDE]
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>

#include <tessera/array.hpp>
#include <tessera/array/file_array.hpp>

namespace {

namespace fs = std::filesystem;
using namespace tessera;

/// The median of three runs, each of which writes `output` anew.
double seconds_of(const fs::path& output, const std::function<void()>& work) {
  std::array<double, 3> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    fs::remove(output);
  }
  std::ranges::sort(times);
  return times[1];
}

void write_plane(const fs::path& path, index_t side) {
  const auto plane = array<float>::uninitialized({side, side});
  for (index_t i = 0; i < side * side; ++i) plane.data()[i] = static_cast<float>(i * 7919 % 1009);
  save_array(path, plane);
}

void compare(const fs::path& folder, index_t side) {
  const fs::path in = folder / "benchmark-in.npy";
  const fs::path out = folder / "benchmark-out.npy";
  write_plane(in, side);
  const execution tenth = {.device = device::cpu(), .memory = fs::file_size(in) / 10};

  std::printf("%-10s %.2f s\n", "copy", seconds_of(out, [&] { fs::copy_file(in, out); }));
  const auto report = [&](const char* name, const auto& operation) {
    const double streamed =
        seconds_of(out, [&] { save_array(out, operation(file_array<float>(in, tenth))); });
    const double whole = seconds_of(out, [&] { save_array(out, operation(load_array(in).as<float>())); });
    std::printf("%-10s %.2f s streamed, %.2f s in memory\n", name, streamed, whole);
  };
  report("gaussian", [](const auto& plane) { return gaussian_filter(plane, 2); });
  report("transpose", [](const auto& plane) { return plane.transpose(); });
  report("sum", [](const auto& plane) { return sum(plane); });
  fs::remove(in);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw input_error("usage: file_array_benchmark FOLDER [SIDE]");
  compare(argv[1], argc > 2 ? std::stoll(argv[2]) : 12'800);
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
