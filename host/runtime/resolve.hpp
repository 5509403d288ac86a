// Choosing the devices, the threads and the memory of a call.
#pragma once
#include <vector>

#include <tessera/device.hpp>

namespace tessera {

/// Returns `requested`, or OpenMP's default for 0. Throws `input_error` outside 0 to `max_threads`.
int resolve_threads(int requested);

/// Lists each GPU that `where` names, or else just `where`. Throws `device_error` for a missing GPU.
std::vector<device> devices_in(device where);

/// Returns `device_of(data)`, without asking CUDA if `how` is for the CPU and promises host data.
device device_of(const void* data, const execution& how);

/// Makes every choice that `how` leaves open, for work on `data`. Throws `device_error` for a GPU that is
/// missing, or cannot run this build.
execution resolve(const execution& how, const void* data);

/// Returns `how` with its memory budget reduced by the host memory that the input holds.
execution beside(std::size_t resident_bytes, const execution& how);

}  // namespace tessera
