#include "host/kmeans/seeding/parallel.hpp"

namespace tessera {
namespace {

constexpr int usual_rounds = 5;
/// Equal rows waste draws, and so take more.
constexpr int most_rounds = 16;

}  // namespace

int most_candidates(int wanted) { return wanted + wanted / 8 + 8; }

weighted_centers oversample(dataset& data, int wanted, kernels::random_stream random) {
  const int each = kernels::ceil_div(wanted, usual_rounds);
  weighted_centers found{random_points(data, random, kernels::ceil_div(each, 4)), {}};
  for (int round = 1;; ++round) {
    data.work().progress->poll();
    clustering nearest(data, found.centers, dtype::float64);
    found.weights = nearest.assign().weights;
    nearest.move_centers();
    found.centers = nearest.centers().download();
    found.remove_weightless(1);
    if (found.size() >= wanted - wanted / 8 || round > most_rounds) return found;

    const center_matrix more =
        far_points(nearest, random.branch(round), std::min(each, wanted - found.size()),
                   most_candidates(wanted) - found.size());
    if (more.empty()) return found;
    found.centers.append(more);
  }
}

}  // namespace tessera
