// Facts about kernels and GPUs that launches need, and that are slow to ask for.
#pragma once
#include <cstddef>

namespace tessera::gpu {

/// Lets a kernel have this much dynamic shared memory on the current GPU, which is number `ordinal`, and
/// returns how many such blocks the GPU holds at once. The thread remembers the answer.
int prepare_kernel(int ordinal, const void* kernel, int threads, std::size_t shared_bytes);

/// Each call of the library starts with this, since its caller may have reset a GPU after the last one.
void forget_kernels();

/// Returns 90 for sm_90, and so on.
int compute_capability(int ordinal);

int shared_bytes_per_multiprocessor(int ordinal);

}  // namespace tessera::gpu
