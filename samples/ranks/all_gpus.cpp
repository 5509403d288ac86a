// k-means on every GPU of a node, with no launcher: the device is all that changes.
//
//   all_gpus [ROWS]
#include <print>
#include <random>

#include <tessera/kmeans.hpp>

int main(int argc, char** argv) {
  tessera::matrix points(tessera::dtype::float32, argc > 1 ? std::stoll(argv[1]) : 1'000'000, 16);
  std::mt19937 random(1);
  for (float& value : points.values<float>()) value = std::normal_distribution<float>()(random);

  const tessera::kmeans_options options = {.k = 8, .max_iterations = 10};
  const tessera::device where =
      tessera::list_gpus().empty() ? tessera::device::cpu() : tessera::device::all_gpus();
  const tessera::kmeans_model model = tessera::kmeans(points, options, {.device = where});

  const tessera::kmeans_model check =
      tessera::kmeans(points, options, {.device = tessera::device::cpu(), .threads = 1});
  const bool same = model.labels == check.labels && model.inertia == check.inertia;
  std::println("inertia {} on {}: {} one CPU thread", model.inertia, to_string(model.device),
               same ? "the same as" : "unlike");
}
