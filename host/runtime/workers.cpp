#include "host/runtime/workers.hpp"

#include <exception>

namespace tessera {

void run_workers(int threads, index_t count, index_t chunk_size,
                 const std::function<void(work_share&)>& worker) {
  work_share work(count, chunk_size);
  const auto team = static_cast<int>(std::min<index_t>(threads, work.chunks()));
  if (team <= 1) return worker(work);

  std::exception_ptr failure;
#pragma omp parallel num_threads(team)
  try {
    worker(work);
  } catch (...) {
#pragma omp critical(tessera_worker_failure)
    if (!failure) failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tessera
