// Priority sampling (Duffield, Lund and Thorup, 2007): priority = importance / uniform(0, 1), and the sample
// is the rows above a threshold. Very important rows are all taken without crowding out the rest. The
// threshold comes from a histogram of priorities, which adds up across batches and ranks.
#pragma once
#include "kernels/common/kmeans/views.hpp"
#include "kernels/common/random.hpp"

namespace tessera::kernels {

/// The histogram has four bins an octave, over all positive doubles.
inline constexpr int priority_bins = 1 << 13;
/// The sign bit is dropped, so that even a row that was changed to NaN gets a valid bin.
TESSERA_INLINE int bin_of(double priority) {
  return static_cast<int>(bits_of(priority) >> 50) & (priority_bins - 1);
}
TESSERA_INLINE double lowest_in_bin(int bin) { return from_bits(bin == 0 ? 1 : std::int64_t{bin} << 50); }

/// importance = weight * distance, or just the weight if `distances` is null.
TESSERA_INLINE double priority_of(const point_rows& rows, const double* distances, random_stream random,
                                  int row) {
  return rows.weight(row) * (distances != nullptr ? distances[row] : 1) / random.uniform(rows.first + row);
}

struct sampled_row {
  index_t row;
  double priority;  ///< weight / uniform draw
  double weight;    ///< the row's weight / its chance of being taken
};

/// The rule takes a row whose priority by weight, or by weight * distance, reaches that threshold.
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
