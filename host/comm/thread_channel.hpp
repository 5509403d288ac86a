#pragma once
#include <memory>
#include <vector>

#include "host/comm/transport.hpp"

namespace tessera {

/// Connected channels, one for each thread of a job within this process.
std::vector<std::unique_ptr<channel>> make_thread_channels(int ranks);

}  // namespace tessera
