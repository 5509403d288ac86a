// Faulty kernels in the place of wgmma. They are apart from GoogleTest, which nvcc compiles slowly.
#pragma once
#include "kernels/backend.hpp"

namespace tessera::testing {

enum class screen_fault {
  none,
  idle,             ///< writes nothing, as in a build without code for sm_90a
  short_sighted,    ///< misses the last tile of centers
  keeps_bounds,     ///< is right until it has to skip
  after_self_test,  ///< is short-sighted only on real rows
};

/// The GPU's steps with a new guard, whose kernel has the fault on this GPU. The last ones must be out of
/// use.
const kernels::backend& steps_with(screen_fault fault, int gpu = 0);

/// How often that kernel has been launched for a self-test, and on real rows.
int self_test_launches();
int real_launches();

}  // namespace tessera::testing
