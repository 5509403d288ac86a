// The PTX that only sm_90a has: mbarriers, bulk copies and wgmma. What libcu++ lacks is inline assembly.
#pragma once
#include <cuda/ptx>

#include "kernels/cuda/kmeans/ptx.cuh"

namespace tessera::kernels::cuda::ptx {

namespace isa = ::cuda::ptx;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
inline constexpr bool has_wgmma = true;
#else
inline constexpr bool has_wgmma = false;
#endif

inline constexpr int warpgroup_threads = 128;

/// A phase ends when its arrivals and the bytes that they announced have all come. Arriving releases and
/// waiting acquires, within the block.
class mbarrier {
 public:
  /// Follow with `publish_barriers` and a barrier for the block.
  __device__ void init(unsigned arrivals) { isa::mbarrier_init(&state_, arrivals); }

  __device__ void arrive() { isa::mbarrier_arrive(&state_); }

  __device__ void arrive_expecting(unsigned bytes) {
    isa::mbarrier_arrive_expect_tx(isa::sem_release, isa::scope_cta, isa::space_shared, &state_, bytes);
  }

  /// Waits for the phase of this parity to end. A new barrier counts as just past a phase of parity 1.
  __device__ void wait(unsigned parity) {
    while (!isa::mbarrier_try_wait_parity(&state_, parity)) {
    }
  }

  /// Has the copy engine (TMA) copy a multiple of 16 bytes, and count them off this phase. Whoever then sees
  /// the phase end may read them, by wgmma or by plain loads, with no further fence.
  __device__ void copy_bulk(void* shared, const void* global, unsigned bytes) {
    isa::cp_async_bulk(isa::space_cluster, isa::space_global, shared, global, bytes, &state_);
  }

 private:
  std::uint64_t state_;
};

/// Orders the plain shared-memory accesses that this thread made or waited for before its bulk copies.
__device__ inline void fence_before_copies() { isa::fence_proxy_async(isa::space_shared); }

/// Makes the barriers that this thread initialised visible to the copy engine.
__device__ inline void publish_barriers() {
  isa::fence_mbarrier_init(isa::sem_release, isa::scope_cluster);
  fence_before_copies();
}

/// Waits at a named barrier of `Threads` threads, some of which only arrive. Number 0 is __syncthreads.
template <int Threads>
__device__ void sync_at(int barrier) {
  asm volatile("bar.sync %0, %1;" ::"r"(barrier), "n"(Threads) : "memory");
}
template <int Threads>
__device__ void arrive_at(int barrier) {
  asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "n"(Threads) : "memory");
}

/// A warpgroup's 64 x 128 float32 sums.
using accumulator = float[16][4];

/// Keeps the compiler from moving its own uses of `d` across this point.
__device__ inline void pin(accumulator& d) {
#pragma unroll
  for (int i = 0; i < 64; ++i) asm volatile("" : "+f"(d[i / 4][i % 4])::"memory");
}

/// Orders earlier accesses to accumulators before the wgmmas that follow.
__device__ inline void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
/// After this, committed wgmmas have read their operands and written their sums.
__device__ inline void wgmma_wait() { asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory"); }

/// Vectors of 64 bytes in shared memory, in the 64-byte swizzle, whose pattern starts at a multiple of 512.
class swizzled_operand {
 public:
  /// The whole warp calls this. The shuffle keeps the assembler from deriving the start anew for each wgmma.
  __device__ explicit swizzled_operand(const void* shared)
      : start_(__shfl_sync(~0U, address_of(shared) % (1 << 18) / 16, 0)) {}

  __device__ swizzled_operand operator+(std::size_t bytes) const {
    swizzled_operand moved = *this;
    moved.start_ += bytes / 16;
    return moved;
  }

  /// The offset between chunks (bits 16 to 29) is unused under a swizzle.
  __device__ std::uint64_t descriptor() const {
    constexpr std::uint64_t eight_vectors = 512 / 16;
    constexpr std::uint64_t swizzle_64_bytes = 2;
    return swizzle_64_bytes << 62 | eight_vectors << 32 | start_;
  }

 private:
  std::uint32_t start_;
};

/// Starts d += a * b', for 64 x 16 and 128 x 16 float16 values.
__device__ inline void wgmma(accumulator& d, swizzled_operand a, swizzled_operand b) {
#define TESSERA_FOUR(n) "+f"(d[n][0]), "+f"(d[n][1]), "+f"(d[n][2]), "+f"(d[n][3])
#define TESSERA_SIXTEEN(n) \
  TESSERA_FOUR(n), TESSERA_FOUR((n) + 1), TESSERA_FOUR((n) + 2), TESSERA_FOUR((n) + 3)
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
      "}, %64, %65, 1, 1, 1, 0, 0;"  // add to d; negate neither; transpose neither
      : TESSERA_SIXTEEN(0), TESSERA_SIXTEEN(4), TESSERA_SIXTEEN(8), TESSERA_SIXTEEN(12)
      : "l"(a.descriptor()), "l"(b.descriptor()));
#undef TESSERA_SIXTEEN
#undef TESSERA_FOUR
}

}  // namespace tessera::kernels::cuda::ptx
