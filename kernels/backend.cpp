#include "kernels/backend.hpp"

namespace tessera::kernels {

const backend& backend_for([[maybe_unused]] device where) {
#ifdef TESSERA_HAS_CUDA
  if (where.is_cuda()) return cuda::steps;
#endif
  return cpu::steps;
}

}  // namespace tessera::kernels
