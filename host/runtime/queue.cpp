#include "host/runtime/queue.hpp"

#include <algorithm>
#include <cstring>

#include "host/runtime/batched_launch.hpp"
#include "host/runtime/poll.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera {
namespace {

/// CUDA promises not to block only for copies between GPUs, and for small ones from the host.
bool copy_may_block(const void* to, const void* from, std::size_t bytes) {
  return !device_of(to).is_cuda() || (bytes > (64 << 10) && !device_of(from).is_cuda());
}

/// Returns the batched launch that a fill or download on `on` should join. A large one gets its own call.
batched_launch* batch_for(const queue& on, std::size_t bytes) {
  batched_launch* const batch = batched_launch::current();
  const bool joins = batch != nullptr && bytes <= (64 << 10) && on.where() == batch->on().where() &&
                     on.stream() == batch->on().stream();
  return joins ? batch : nullptr;
}

/// Calls `f(begin, end)` for chunks of `count` items. Page faults are slow enough to spread over threads.
template <class F>
void in_chunks(int threads, std::size_t count, std::size_t item_bytes, F f) {
  constexpr std::size_t chunk_bytes = 2 << 20;
  if (count * item_bytes <= chunk_bytes) return f(0, count);
  parallel_for(threads, static_cast<index_t>(count), static_cast<index_t>(chunk_bytes / item_bytes), f);
}

}  // namespace

void queue::fill(void* to, int byte, std::size_t bytes) const {
  if (bytes == 0) return;
  if (batched_launch* batch = batch_for(*this, bytes))
    batch->fill({to, byte, bytes});
  else if (where().is_cuda())
    gpu::fill(to, byte, bytes, stream());
  else
    in_chunks(threads(), bytes, 1, [&](std::size_t begin, std::size_t end) {
      std::memset(static_cast<std::byte*>(to) + begin, byte, end - begin);
    });
}

void queue::copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                      std::size_t width, std::size_t rows) const {
  if (width == 0 || rows == 0) return;
  if (where().is_cuda()) {
    if (batched_launch* batch = batch_for(*this, width);
        batch != nullptr && rows == 1 && !device_of(to).is_cuda() && device_of(from) == where())
      return batch->download(to, from, width);
    if (on_poll_ && copy_may_block(to, from, width * rows)) wait();
    return gpu::copy_rows(to, to_pitch, from, from_pitch, width, rows, stream());
  }

  // The CPU has no queue, so a copy that touches a GPU must be over before the next step starts.
  for (const device end : {device_of(from, how_), device_of(to, how_)}) {
    if (!end.is_cuda()) continue;
    const gpu::scope on(end);
    gpu::copy_rows(to, to_pitch, from, from_pitch, width, rows, stream());
    return gpu::wait(stream());
  }
  const bool dense = to_pitch == width && from_pitch == width;
  auto* target = static_cast<std::byte*>(to);
  const auto* source = static_cast<const std::byte*>(from);
  in_chunks(threads(), dense ? rows * width : rows, dense ? 1 : width,
            [&](std::size_t begin, std::size_t end) {
              if (dense)
                std::memcpy(target + begin, source + begin, end - begin);
              else
                for (std::size_t row = begin; row < end; ++row)
                  std::memcpy(target + row * to_pitch, source + row * from_pitch, width);
            });
}

void queue::wait() const {
  if (on_poll_)
    poll_until([&] {
      const bool idle = !where().is_cuda() || gpu::idle(stream());
      on_poll_();  // this comes last, because work that failed also leaves the stream idle
      return idle;
    });
  else if (where().is_cuda())
    gpu::wait(stream());
}

}  // namespace tessera
