#pragma once
#include "host/comm/communicator.hpp"
#include "host/runtime/queue.hpp"
#include "kernels/backend.hpp"

namespace tessera {

/// Where one rank's part of a call runs, and with whom.
struct job {
  job(const execution& resolved, communicator& ranks)
      : on(resolved), steps(kernels::backend_for(resolved.device)), ranks(ranks) {}

  queue on;
  const kernels::backend& steps;
  communicator& ranks;
  /// See `screen_bound::enabled`.
  bool bound = true;
};

}  // namespace tessera
