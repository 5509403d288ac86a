// The small jobs that `check` runs. Between them they reach every kernel.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include <tessera/device.hpp>

namespace tessera {

struct kernel_family {
  std::string name;
  /// The bytes of the job's results.
  std::function<std::string(const execution&)> run;
  /// Null unless the device chooses among kernels.
  std::function<std::string(const execution&)> kernel = {};
};

std::vector<kernel_family> kernel_families();

/// A fit that several GPUs share.
kernel_family collectives_family();

}  // namespace tessera
