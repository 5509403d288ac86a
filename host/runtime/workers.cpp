#include "host/runtime/workers.hpp"

#include <exception>
#include <mutex>

#include "host/runtime/float_mode.hpp"
#include "host/runtime/thread_pool.hpp"

namespace tessera {

void run_workers(int threads, index_t count, index_t chunk_size,
                 const std::function<void(work_share&)>& worker) {
  alignas(64) std::atomic<index_t> next = 0;
  chunk_size = std::max<index_t>(chunk_size, 1);
  const auto team = static_cast<int>(std::min<index_t>(threads, (count + chunk_size - 1) / chunk_size));

  std::mutex failing;
  std::exception_ptr failure;
  index_t failed_at = 0;
  const auto take_part = [&] {
    const default_float_mode mode;
    work_share work(next, count, chunk_size);
    try {
      worker(work);
    } catch (...) {
      if (team <= 1) throw;
      next = count;
      const std::scoped_lock one_at_a_time(failing);
      if (!failure || work.latest() < failed_at)
        failure = std::current_exception(), failed_at = work.latest();
    }
  };
  if (team <= 1) return take_part();
  run_team(team - 1, std::cref(take_part));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tessera
