#pragma once
#include <span>
#include <string_view>
#include <vector>

#include "host/points/download.hpp"
#include "host/points/job.hpp"

namespace tessera {

/// A caller's centers. Throws `input_error`, naming `argument`, if one cannot be used.
center_matrix checked_centers(const queue& on, const std::string& argument, matrix_view given,
                              dtype rounded_to, tessera::metric metric);

/// The centers in the device's memory.
class center_store {
 public:
  /// `type` is float32 or float64. There is room for `capacity` centers, so that ranks can have equal shares.
  center_store(const queue& on, int k, int capacity, int columns, dtype type, tessera::metric metric);

  const kernels::center_state& state() const { return state_; }
  const kernels::center_table& reference() const { return state_.reference; }

  /// Rounds `rows` to the centers' type, and makes them the centers from `first` on.
  void set(int first, center_matrix rows);
  center_matrix download() const { return download_centers(on_, state_.stored); }

 private:
  const queue& on_;
  buffer stored_;
  buffer reference_;
  kernels::center_state state_;
};

}  // namespace tessera
