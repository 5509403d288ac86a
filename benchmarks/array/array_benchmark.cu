// Times each array operation on the images that compare.py writes, and beside which it times the peers.
//
//   array_benchmark FOLDER DEVICE [SIDE] [--benchmark_... flags]
//
// FOLDER holds image.npy (2-D uint8). SIDE is the edge of the cube to transpose. Allocating the result
// counts.
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>

#include <benchmark/benchmark.h>
#include <tessera/array.hpp>

namespace {

using namespace tessera;

struct scale_and_shift {
  TESSERA_HOST_DEVICE float operator()(float x) const { return 2 * x + 1; }
};

struct scale_tile {
  TESSERA_HOST_DEVICE void operator()(team group, tile<const float, 2> in, tile<float, 2> out) const {
    group.fill(out, [&](int y, int x) { return 2 * in(y, x) + 1; });
  }
};

struct sum_3x3 {
  TESSERA_HOST_DEVICE float operator()(window<float, 2> w) const {
    return w(-1, -1) + w(-1, 0) + w(-1, 1) + w(0, -1) + w(0, 0) + w(0, 1) + w(1, -1) + w(1, 0) + w(1, 1);
  }
};

void add(const char* name, index_t elements, const std::function<any_array()>& operation) {
  benchmark::RegisterBenchmark(name,
                               [=](benchmark::State& state) {
                                 for ([[maybe_unused]] auto iteration : state) operation().wait();
                                 state.SetItemsProcessed(state.iterations() * elements);
                               })
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

void add_image_operations(const array<std::uint8_t>& bytes) {
  const auto words = bytes.astype<std::uint16_t>();
  const auto floats = bytes.astype<float>();
  const auto target = array<float>::uninitialized(floats.shape(), floats.how());
  const auto chunks = floats.with_split(0).chunk({128, 128});
  const auto weights = array<double>::full({5, 5}, 0.04);
  const index_t pixels = bytes.size();
  const footprint disk = footprint::disk(20);
  const filter_options crop = {.border = border::crop};

  add("copy", pixels, [=] { return target.assign(floats), target; });
  add("element_map", pixels, [=] { return map(floats, scale_and_shift{}); });
  add("tile_map", pixels, [=] { return map(chunks, scale_tile{}).unchunk(); });
  add("stencil_3x3", pixels, [=] { return map_stencil(floats, sum_3x3{}); });
  add("astype", pixels, [=] { return bytes.astype<float>(); });
  add("sum", pixels, [=] { return sum(floats); });
  add("variance_axis_0", pixels, [=] { return variance(floats, {.axes = {0}}); });
  add("maximum_axis_1", pixels, [=] { return maximum(floats, {.axes = {1}}); });
  add("median_disk_20_uint8", pixels, [=] { return median_filter(bytes, disk, crop); });
  add("median_disk_20_uint16", pixels, [=] { return median_filter(words, disk, crop); });
  add("median_disk_20_float32", pixels, [=] { return median_filter(floats, disk, crop); });
  add("median_disk_5_uint8", pixels, [=] { return median_filter(bytes, footprint::disk(5), crop); });
  add("median_disk_80_uint8", pixels, [=] { return median_filter(bytes, footprint::disk(80), crop); });
  add("median_box_41_uint8", pixels, [=] { return median_filter(bytes, footprint::box(41)); });
  add("median_box_3_uint8", pixels, [=] { return median_filter(bytes, footprint::box(3)); });
  add("median_box_5_float32", pixels, [=] { return median_filter(floats, footprint::box(5)); });
  add("gaussian_2_float32", pixels, [=] { return gaussian_filter(floats, 2); });
  add("gaussian_2_uint8", pixels, [=] { return gaussian_filter(bytes, 2); });
  add("mean_box_9_float32", pixels, [=] { return mean_filter(floats, footprint::box(9)); });
  add("minimum_disk_20_uint8", pixels, [=] { return minimum_filter(bytes, disk); });
  add("convolve_5x5_float32", pixels, [=] { return convolve(floats, weights); });
}

void add_cube_operations(const array<float>& cube) {
  add("transpose_2_1_0", cube.size(), [=] { return cube.transpose().contiguous(); });
  add("swap_2_0_1", cube.size(), [=] { return cube.swap({0}, {1}).contiguous(); });
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc < 3) throw input_error("usage: array_benchmark FOLDER DEVICE [SIDE]");
  const execution how = {.device = parse_device(argv[2])};
  const index_t side = argc > 3 ? std::stoi(argv[3]) : 512;
  add_image_operations(load_array(std::filesystem::path(argv[1]) / "image.npy").as<std::uint8_t>().to(how));
  add_cube_operations(array<float>::ones({side, side, side}, how));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // frees the arrays while CUDA still runs
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
