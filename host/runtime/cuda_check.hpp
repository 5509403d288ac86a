#pragma once
#include <cuda_runtime_api.h>

namespace tessera::gpu {

/// Throws `device_error`, naming what was being done, unless `status` is success.
void check(cudaError_t status, const char* doing);

/// Clears a failure that cannot be reported, so that the caller's next check does not find it.
void ignore(cudaError_t status);

int attribute_of(int ordinal, cudaDeviceAttr attribute);

}  // namespace tessera::gpu
