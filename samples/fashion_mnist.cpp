// Clusters the 60,000 Fashion-MNIST images on the best device present, and draws the centers.
// Usage: fashion_mnist [PICTURE.png [IMAGES]]
#include <algorithm>
#include <cmath>
#include <print>
#include <ranges>

#include <tessera/tessera.hpp>

namespace {

constexpr int side = 28;
constexpr int zoom = 3;
constexpr int across = 10;
constexpr int k = 40;

/// The centers as a sheet of images, the largest cluster first.
tessera::array<std::uint8_t> draw(const tessera::kmeans_model& model) {
  auto order = std::views::iota(0, k) | std::ranges::to<std::vector>();
  std::ranges::stable_sort(order, std::greater(), [&](int cluster) { return model.sizes[cluster]; });

  constexpr int cell = side * zoom;
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < k / across * cell; ++y)
    for (int x = 0; x < across * cell; ++x) {
      const double ink =
          model.centers(order[y / cell * across + x / cell], y % cell / zoom * side + x % cell / zoom);
      pixels.push_back(static_cast<std::uint8_t>(255 - std::lround(ink)));
    }
  return tessera::array<std::uint8_t>::from(pixels, {k / across * cell, across * cell});
}

}  // namespace

int main(int argc, char** argv) try {
  const char* picture = argc > 1 ? argv[1] : "fashion-centers.png";
  const char* images = argc > 2 ? argv[2] : "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz";

  const tessera::matrix points = tessera::read_table(images).values;
  if (points.columns() != side * side) throw tessera::input_error("the images must be 28 x 28");
  const tessera::kmeans_model model = tessera::kmeans(points, {.k = k});
  tessera::save_array(picture, draw(model));

  std::println("Fashion-MNIST: {} x {} {} in {} clusters, on {}", points.rows(), points.columns(),
               to_string(points.type()), k, to_string(model.device));
  std::println("  inertia   {:.6g}, {} after {} iterations", model.inertia,
               model.converged ? "converged" : "not converged", model.iterations);
  std::println("  clusters  from {} to {} images", std::ranges::min(model.sizes),
               std::ranges::max(model.sizes));
  std::println("  time      {:.3f} s seeding, {:.3f} s iterating", model.seed_seconds, model.iterate_seconds);
  std::println("  centers   {}", picture);
} catch (const tessera::error& failure) {
  std::println(stderr, "fashion_mnist: {}", failure.what());
  return 1;
}
