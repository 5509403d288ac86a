// The threads behind all parallel work on the CPU. Unlike OpenMP's, they survive a fork and a failed start.
#pragma once
#include <functional>

namespace tessera {

/// Calls `task` on this thread, and on as many of `helpers` others as come to it before that call returns.
/// Returns when all calls have. Inside another team, this one's or OpenMP's, no thread helps. `task` must not
/// throw.
void run_team(int helpers, const std::function<void()>& task);

}  // namespace tessera
