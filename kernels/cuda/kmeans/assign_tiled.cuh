#pragma once
#include "kernels/backend.hpp"

namespace tessera::kernels::cuda {

/// Labels rows by the reference distance to every center, for any formula and any number of columns.
std::unique_ptr<assigner> make_tiled(const queue& on);

}  // namespace tessera::kernels::cuda
