#pragma once
#include <span>
#include <string_view>
#include <vector>

#include "host/points/job.hpp"

namespace tessera {

/// A caller's centers as padded rows. Throws `input_error`, beginning with `name`, if one cannot be used.
std::vector<double> checked_centers(const queue& on, std::string_view name, matrix_view given,
                                    dtype rounded_to, metric measure);

/// Padded rows as a matrix of float32 or float64.
matrix unpadded(std::span<const double> rows, int columns, dtype type);

/// Repeats padded rows until there are `count`.
void repeat_up_to(std::vector<double>& rows, int count, int columns);

/// The centers in the device's memory.
class center_store {
 public:
  /// `type` is float32 or float64. There is room for `capacity` centers, so that ranks can have equal shares.
  center_store(const queue& on, int k, int capacity, int columns, dtype type, metric measure);

  const kernels::center_state& state() const { return state_; }
  const kernels::center_table& reference() const { return state_.reference; }

  /// Rounds padded rows to the centers' type, and makes them the centers from `first` on.
  void set(int first, std::span<const double> rows);

  /// As padded rows.
  std::vector<double> download() const;

 private:
  const queue& on_;
  buffer stored_;
  buffer reference_;
  kernels::center_state state_;
};

}  // namespace tessera
