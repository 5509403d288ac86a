#include "kernels/backend.hpp"

#include "kernels/cuda/pooled.hpp"

namespace tessera::kernels {

const backend& backend_for([[maybe_unused]] device where) {
#ifdef TESSERA_HAS_CUDA
  if (where.is_cuda()) return launch_pool::current() != nullptr ? cuda::pooled_steps() : cuda::steps;
#endif
  return cpu::steps;
}

}  // namespace tessera::kernels
