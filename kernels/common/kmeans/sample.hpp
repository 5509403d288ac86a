// Priority sampling: a row's priority is its importance over a uniform draw, and a sample is the rows above
// a threshold. Rows of overwhelming importance are all taken without crowding out the rest, and a histogram
// of priorities, from which the threshold comes, adds up across batches and ranks.
#pragma once
#include "kernels/common/kmeans/views.hpp"
#include "kernels/common/random.hpp"

namespace tessera::kernels {

/// Four bins an octave, over all positive doubles.
inline constexpr int priority_bins = 1 << 13;
/// The sign is dropped, so that not even a row that was changed to NaN has a bin outside them.
TESSERA_INLINE int bin_of(double priority) {
  return static_cast<int>(bits_of(priority) >> 50) & (priority_bins - 1);
}
TESSERA_INLINE double lowest_in_bin(int bin) { return from_bits(bin == 0 ? 1 : std::int64_t{bin} << 50); }

/// Importance is the weight, times the distance if `distances` is given.
TESSERA_INLINE double priority_of(const point_rows& rows, const double* distances, random_stream random,
                                  int row) {
  return rows.weight(row) * (distances != nullptr ? distances[row] : 1) / random.uniform(rows.first + row);
}

struct sampled_row {
  index_t row;
  double priority;  ///< by weight
  double weight;    ///< of all the rows that it stands for
};

/// Takes the rows that reach either threshold.
struct sample_rule {
  random_stream random;
  double by_weight;
  double by_distance = HUGE_VAL;

  template <class Take>
  TESSERA_INLINE void offer(const point_rows& rows, const double* distances, int row, Take take) const {
    const double priority = priority_of(rows, nullptr, random, row);
    if (priority < by_weight &&
        (distances == nullptr || priority_of(rows, distances, random, row) < by_distance))
      return;
    const double weight = rows.weight(row);
    const double distance = distances != nullptr ? distances[row] : 0;
    const double chance = std::max(weight / by_weight, weight * distance / by_distance);
    take(sampled_row{rows.first + row, priority, weight / std::min(chance, 1.0)});
  }
};

}  // namespace tessera::kernels
