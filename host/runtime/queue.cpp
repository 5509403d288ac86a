#include "host/runtime/queue.hpp"

#include <cstring>

#include <fmt/core.h>
#include <omp.h>
#include <tessera/error.hpp>

namespace tessera {

int resolve_threads(int requested) {
  if (requested < 0 || requested > max_threads)
    throw input_error(fmt::format("threads is {}, but must be from 0 to {}", requested, max_threads));
  return requested > 0 ? requested : omp_get_max_threads();
}

execution resolve(const execution& how, const void* data) {
  execution resolved = how;
  resolved.threads = resolve_threads(how.threads);
  if (how.device.type == device::kind::automatic) {
    resolved.device = device_of(data);
    if (!resolved.device.is_cuda() && gpu::count() > 0) resolved.device = device::cuda(gpu::current());
  } else if (how.device.is_cuda()) {
    const int gpus = gpu::count();
    if (gpus == 0)
      throw device_error(fmt::format("{}: no GPU: {}", to_string(how.device), gpu::why_absent()));
    if (how.device.ordinal < 0 || how.device.ordinal >= gpus)
      throw device_error(
          fmt::format("{}: the GPUs here are cuda:0 to cuda:{}", to_string(how.device), gpus - 1));
  }
  return resolved;
}

void queue::fill(void* to, int byte, std::size_t bytes) const {
  if (bytes == 0) return;
  if (where().is_cuda())
    gpu::fill(to, byte, bytes, stream());
  else
    std::memset(to, byte, bytes);
}

void queue::copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                      std::size_t width, std::size_t rows) const {
  if (width == 0 || rows == 0) return;
  if (where().is_cuda()) return gpu::copy_rows(to, to_pitch, from, from_pitch, width, rows, stream());

  // The CPU has no queue, so a copy that touches a GPU must be over before the next step starts.
  for (const device end : {device_of(from), device_of(to)}) {
    if (!end.is_cuda()) continue;
    const gpu::scope on(end);
    gpu::copy_rows(to, to_pitch, from, from_pitch, width, rows, stream());
    return gpu::wait(stream());
  }
  for (std::size_t row = 0; row < rows; ++row)
    std::memcpy(static_cast<std::byte*>(to) + row * to_pitch,
                static_cast<const std::byte*>(from) + row * from_pitch, width);
}

void queue::wait() const {
  if (where().is_cuda()) gpu::wait(stream());
}

}  // namespace tessera
