#include "kernels/backend.hpp"

#include "kernels/cuda/kmeans/pooled.hpp"

namespace tessera::kernels {

const backend& backend_for([[maybe_unused]] device where) {
#ifdef TESSERA_HAS_CUDA
  if (where.is_cuda()) return launch_pool::current() != nullptr ? cuda::pooled_steps() : cuda::steps;
#endif
  return cpu::steps;
}

void run_pooled([[maybe_unused]] const queue& on, [[maybe_unused]] index_t count,
                [[maybe_unused]] int at_once, [[maybe_unused]] const std::function<void(index_t)>& task) {
#ifdef TESSERA_HAS_CUDA
  launch_pool(on, cuda::fill_together, cuda::download_together).run(count, at_once, task);
#endif
}

}  // namespace tessera::kernels
