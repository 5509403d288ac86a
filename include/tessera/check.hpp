// Proving the kernels on the machine where they will run.
#pragma once
#include <string>
#include <vector>

#include <tessera/device.hpp>

namespace tessera {

/// One family of kernels on one device.
struct check_result {
  tessera::device device;  ///< several GPUs for NCCL
  std::string name;
  std::string kernel;   ///< the one that the device uses, where there is a choice
  std::string failure;  ///< empty if the results had the bits of one CPU thread's

  bool passed() const { return failure.empty(); }
};

/// Runs every family of kernels on small inputs, and NCCL if there are several GPUs. It takes seconds.
///
/// By default it checks the CPU and every GPU. A failure is a result, not an exception; only a GPU that is
/// named and missing throws `device_error`.
std::vector<check_result> check(device where = {});

}  // namespace tessera
