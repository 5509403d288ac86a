// The GPU's notes on a batch, as far as plain C++ can look at them.
#pragma once
#include <optional>

#include "kernels/backend.hpp"

namespace tessera::kernels::cuda {

struct skip_cache : batch_cache {
  /// The share of the last pass's products that was skipped; nothing while skipping is off.
  virtual std::optional<double> skipped_fraction(const queue& on) const = 0;
};

}  // namespace tessera::kernels::cuda
