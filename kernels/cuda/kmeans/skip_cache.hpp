// The part of the GPU's cache for a batch that plain C++ can look at.
#pragma once
#include <optional>

#include "kernels/backend.hpp"

namespace tessera::kernels::cuda {

struct skip_cache : batch_cache {
  /// Returns the fraction of the last pass's products that was skipped, or nothing while skipping is off.
  virtual std::optional<double> skipped_fraction(const queue& on) const = 0;
};

}  // namespace tessera::kernels::cuda
