#include <algorithm>

#include <tessera/array/launch.hpp>
#include <tessera/buffer.hpp>

#include "host/array/checks.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/gpu.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::detail {

void share_among_threads(const execution& how, index_t count, std::size_t scratch_bytes,
                         callback<void, index_t, index_t, std::byte*> work) {
  if (count == 0) return;
  const int threads = std::clamp<index_t>(count, 1, std::max(how.threads, 1));
  // Long runs keep a thread in its own pages; several for each thread even out tiles of unequal cost.
  const index_t run = std::max<index_t>(count / (threads * 8), 1);
  run_workers(threads, count, run, [&](work_share& chunks) {
    const buffer scratch(scratch_bytes);
    while (const work_share::chunk next = chunks.claim()) work(next.begin, next.end, scratch.as<std::byte>());
  });
}

void with_gpu(const execution& how, callback<const char*> launch) {
  const default_float_mode mode;
  const gpu::scope on(how.device);
  if (const char* failure = launch())
    throw device_error(formatted("CUDA failed while launching an array kernel: {}", failure));
}

void wait_for_gpu(device where) { gpu::wait_for_device(where); }

void refuse_without_nvcc(const execution& how) {
  throw device_error(formatted(
      "the array lies on {}, but the function was not compiled by nvcc; call it from a .cu file, or move the "
      "array with to()",
      to_string(how.device)));
}

void refuse_scratch(std::size_t needed, std::size_t declared) {
  refuse("map: the tile function takes {} bytes of scratch, but scratch_bytes is {}", needed, declared);
}

}  // namespace tessera::detail
