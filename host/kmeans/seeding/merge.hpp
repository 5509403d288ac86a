// Fewer centers from more, by Ward's rule. Every rank does this alike.
#pragma once
#include <span>
#include <vector>

#include "host/points/job.hpp"

namespace tessera {

/// Centers on the host, and the weight that each stands for.
struct weighted_centers {
  int columns;
  std::vector<double> values;  ///< padded rows
  std::vector<double> weights;

  int size() const { return static_cast<int>(weights.size()); }
  std::span<double> operator[](index_t center) {
    const index_t pitch = kernels::pitch_of(columns);
    return std::span(values).subspan(center * pitch, pitch);
  }

  /// The last centers fill the gaps, so that few change their number. Returns each one's new number, or -1.
  std::vector<int> remove(const std::vector<bool>& unwanted);
  /// Stops once `fewest` centers are left.
  void remove_weightless(int fewest);
};

/// Moves `center` a share of the way to `goal`.
void move_towards(std::span<double> center, std::span<const double> goal, double share);

/// For each of the `seekers`.
std::vector<kernels::merge_partner> cheapest_partners(const job& work, const weighted_centers& centers,
                                                      const std::vector<index_t>& seekers);

/// Merges the cheapest pairs until at most k centers are left. A pair keeps the lower of its numbers.
void merge_down(
    const job& work, weighted_centers& centers, int k, metric measure,
    const std::function<void()>& each_round = [] {});

}  // namespace tessera
