// The PTX that the product needs, with Turing's stand-ins for what Ampere added.
#pragma once
#include <cstdint>

namespace tessera::kernels::cuda::ptx {

/// A byte address in shared memory.
using shared_address = std::uint32_t;

__device__ inline shared_address address_of(const void* shared) {
  return static_cast<shared_address>(__cvta_generic_to_shared(shared));
}

#if __CUDA_ARCH__ >= 800
inline constexpr bool has_async_copies = true;
#else
inline constexpr bool has_async_copies = false;
#endif

/// Starts to copy 16 bytes.
__device__ inline void copy_async(shared_address to, const void* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
#else
  *static_cast<uint4*>(__cvta_shared_to_generic(to)) = *static_cast<const uint4*>(from);
#endif
}

__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until at most `Pending` of this thread's committed groups are unfinished.
template <int Pending>
__device__ void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

/// The whole warp calls this.
__device__ inline int warp_minimum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(~0U, value);
#else
  for (int step = 16; step > 0; step /= 2) value = min(value, __shfl_xor_sync(~0U, value, step));
  return value;
#endif
}

/// Takes a square root in one instruction, with a relative error of at most 2^-22.
__device__ inline float approximate_sqrt(float value) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

/// Loads four 8 x 8 matrices of 16-bit values. Lane l gives the address of row l % 8 of matrix l / 8.
__device__ inline void load_matrices(std::uint32_t (&out)[4], shared_address row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
               : "r"(row)
               : "memory");
}

/// d += a * b, for 16 x 16 and 16 x 8 float16 values and float32 sums.
__device__ inline void multiply_add(float (&d)[4], const std::uint32_t (&a)[4], std::uint32_t b0,
                                    std::uint32_t b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, "
      "%1, %2, %3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#else
  const auto eight_columns = [&](std::uint32_t a0, std::uint32_t a1, std::uint32_t b) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a0), "r"(a1), "r"(b));
  };
  eight_columns(a[0], a[1], b0);
  eight_columns(a[2], a[3], b1);
#endif
}

}  // namespace tessera::kernels::cuda::ptx
