// Fewer centers from more, by Ward's rule (Ward, 1963). Every rank does this alike.
#pragma once
#include <span>
#include <vector>

#include "host/points/center_matrix.hpp"
#include "host/points/job.hpp"

namespace tessera {

/// Centers on the host, and the weight that each stands for.
struct weighted_centers {
  center_matrix centers;
  std::vector<double> weights;

  int size() const { return static_cast<int>(weights.size()); }
  std::span<double> operator[](index_t center) { return centers[center]; }

  /// The last centers fill the gaps, so that few change their number. Returns each one's new number, or -1.
  std::vector<int> remove(const std::vector<bool>& unwanted);
  /// Stops once `fewest` centers are left.
  void remove_weightless(int fewest);
};

/// Moves `center` a fraction of the way to `goal`.
void move_towards(std::span<double> center, std::span<const double> goal, double fraction);

/// For each of the `queries`.
std::vector<kernels::merge_partner> cheapest_partners(const job& work, const weighted_centers& centers,
                                                      const std::vector<index_t>& queries);

/// Merges the cheapest pairs until at most k centers are left. A pair keeps the lower of its numbers.
void merge_down(const job& work, weighted_centers& centers, int k, tessera::metric metric);

}  // namespace tessera
