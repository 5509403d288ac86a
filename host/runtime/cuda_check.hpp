#pragma once
#include <cuda_runtime_api.h>

namespace tessera::gpu {

/// Throws `device_error`, naming what was being done, unless `status` is success.
void check(cudaError_t status, const char* doing);

/// For a failure that cannot be reported, and that the caller's next check must not find.
void ignore(cudaError_t status);

int attribute_of(int ordinal, cudaDeviceAttr attribute);

}  // namespace tessera::gpu
