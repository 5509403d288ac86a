#pragma once
#include <cuda_runtime_api.h>

namespace tessera::gpu {

/// Throws `device_error`, naming what was being done, unless `status` is success.
void check(cudaError_t status, const char* doing);

}  // namespace tessera::gpu
