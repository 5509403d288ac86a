#include "host/runtime/resolve.hpp"

#include <omp.h>

#include <algorithm>

#include <fmt/core.h>
#include <tessera/error.hpp>

#include "host/runtime/gpu.hpp"
#include "host/runtime/gpu_launch.hpp"

namespace tessera {

int resolve_threads(int requested) {
  if (requested < 0 || requested > max_threads)
    throw input_error(fmt::format("threads is {}, but must be from 0 to {}", requested, max_threads));
  return requested > 0 ? requested : omp_get_max_threads();
}

std::vector<device> devices_in(device where) {
  if (!where.is_cuda()) return {where};
  const int gpus = gpu::count();
  if (gpus == 0) throw device_error(fmt::format("{}: no GPU: {}", to_string(where), gpu::why_absent()));
  std::vector<device> named;
  if (where.several == 0) named.push_back(where);
  for (int ordinal = 0; ordinal < 64; ++ordinal)
    if ((where.several >> ordinal & 1) != 0 && (ordinal < gpus || where != device::all_gpus()))
      named.push_back(device::cuda(ordinal));
  if (named.front().ordinal < 0 || named.back().ordinal >= gpus)
    throw device_error(fmt::format("{}: the GPUs here are cuda:0 to cuda:{}", to_string(where), gpus - 1));
  return named;
}

device device_of(const void* data, const execution& how) {
  // Work on a GPU has memory of its own there.
  return how.host_data && !how.device.is_cuda() ? device::cpu() : device_of(data);
}

execution resolve(const execution& how, const void* data) {
  gpu::forget_kernels();
  execution resolved = how;
  resolved.threads = resolve_threads(how.threads);
  if (how.device.type == device::kind::automatic) {
    resolved.device = device_of(data);
    if (!resolved.device.is_cuda() && gpu::count() > 0) resolved.device = device::cuda(gpu::current());
  } else if (how.device.is_cuda()) {
    const std::vector<device> named = devices_in(how.device);
    const auto holder = named.size() > 1 ? std::ranges::find(named, device_of(data)) : named.end();
    resolved.device = holder != named.end() ? *holder : named.front();
  }
  return resolved;
}

execution beside(std::size_t resident_bytes, const execution& how) {
  execution left = how;
  if (left.memory > 0 && !resolve(how, nullptr).device.is_cuda()) left.memory -= resident_bytes;
  return left;
}

}  // namespace tessera
