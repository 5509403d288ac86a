#include "host/runtime/workers.hpp"

#include <exception>

namespace tessera {

void run_workers(int threads, index_t count, index_t chunk_size,
                 const std::function<void(work_share&)>& worker) {
  alignas(64) std::atomic<index_t> next = 0;
  chunk_size = std::max<index_t>(chunk_size, 1);
  const auto team = static_cast<int>(std::min<index_t>(threads, (count + chunk_size - 1) / chunk_size));
  work_share work(next, count, chunk_size);
  if (team <= 1) return worker(work);

  std::exception_ptr failure;
  index_t failed_at = 0;
#pragma omp parallel num_threads(team) firstprivate(work)
  try {
    worker(work);
  } catch (...) {
    next = count;
#pragma omp critical(tessera_worker_failure)
    if (!failure || work.latest() < failed_at) failure = std::current_exception(), failed_at = work.latest();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tessera
