#include "kernels/backend.hpp"

#include "kernels/cuda/kmeans/batched_steps.hpp"

namespace tessera::kernels {

const backend& backend_for([[maybe_unused]] device where) {
#ifdef TESSERA_HAS_CUDA
  if (where.is_cuda()) return batched_launch::current() != nullptr ? cuda::batched_steps() : cuda::steps;
#endif
  return cpu::steps;
}

void run_batched([[maybe_unused]] const queue& on, [[maybe_unused]] index_t count,
                 [[maybe_unused]] int at_once, [[maybe_unused]] const std::function<void(index_t)>& task) {
#ifdef TESSERA_HAS_CUDA
  batched_launch(on, cuda::fill_batched, cuda::download_batched).run(count, at_once, task);
#endif
}

}  // namespace tessera::kernels
