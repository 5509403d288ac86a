#include "host/runtime/resolve.hpp"

#include <omp.h>

#include <algorithm>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"
#include "host/runtime/gpu.hpp"
#include "host/runtime/gpu_launch.hpp"

namespace tessera {
namespace {

/// Prefers the data's GPU, then the current one or another that runs this build, and then the CPU.
device choose_device(const void* data) {
  if (const device holder = device_of(data); holder.is_cuda())
    return gpu::runs_this_build(holder.ordinal) ? holder : device::cpu();
  const int gpus = gpu::count();
  for (int tried = 0; tried < gpus; ++tried)
    if (const int ordinal = (gpu::current() + tried) % gpus; gpu::runs_this_build(ordinal))
      return device::cuda(ordinal);
  return device::cpu();
}

}  // namespace

int resolve_threads(int requested) {
  if (requested < 0 || requested > max_threads)
    throw input_error(formatted("threads is {}, but must be from 0 to {}", requested, max_threads));
  return requested > 0 ? requested : omp_get_max_threads();
}

std::vector<device> devices_in(device where) {
  if (!where.is_cuda()) return {where};
  const int gpus = gpu::count();
  if (gpus == 0) throw device_error(formatted("{}: no GPU: {}", to_string(where), gpu::why_absent()));
  std::vector<device> named;
  if (where.several == 0) named.push_back(where);
  for (int ordinal = 0; ordinal < 64; ++ordinal)
    if ((where.several >> ordinal & 1) != 0 && (ordinal < gpus || where != device::all_gpus()))
      named.push_back(device::cuda(ordinal));
  if (named.front().ordinal < 0 || named.back().ordinal >= gpus)
    throw device_error(formatted("{}: the GPUs here are cuda:0 to cuda:{}", to_string(where), gpus - 1));
  // "All GPUs" leaves out old cards. If all are old, the first stays, so that the error can name it.
  if (where == device::all_gpus())
    std::erase_if(named, [](device each) { return !gpu::is_recent(each.ordinal); });
  return named.empty() ? std::vector{device::cuda()} : named;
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
    resolved.device = choose_device(data);
  } else if (how.device.is_cuda()) {
    const std::vector<device> named = devices_in(how.device);
    const auto holder = named.size() > 1 ? std::ranges::find(named, device_of(data)) : named.end();
    resolved.device = holder != named.end() ? *holder : named.front();
    gpu::require_runnable(resolved.device);
  }
  return resolved;
}

execution beside(std::size_t resident_bytes, const execution& how) {
  execution left = how;
  if (left.memory > 0 && !resolve(how, nullptr).device.is_cuda()) left.memory -= resident_bytes;
  return left;
}

}  // namespace tessera
