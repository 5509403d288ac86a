// Runs a function for every tile or index, on the device of a job.
#pragma once
#include <cstddef>

#include <tessera/array/tile_job.hpp>
#include <tessera/array/vectorised.hpp>

// Under nvcc these templates can also reach a GPU, so they must not share their symbols with the others.
#ifdef __CUDACC__
#define TESSERA_COMPILER_NAMESPACE with_cuda
#else
#define TESSERA_COMPILER_NAMESPACE host_only
#endif

namespace tessera::detail {

/// A reference to a callable, for the length of one call.
template <class Result, class... Arguments>
class callback {
 public:
  template <class F>
  callback(const F& f)
      : target_(&f), call_([](const void* target, Arguments... arguments) -> Result {
          return (*static_cast<const F*>(target))(arguments...);
        }) {}
  Result operator()(Arguments... arguments) const { return call_(target_, arguments...); }

 private:
  const void* target_;
  Result (*call_)(const void*, Arguments...);
};

/// Shares [0, count) among the threads, as calls `work(first, last, scratch)`. Passes on an exception.
void share_among_threads(const execution& how, index_t count, std::size_t scratch_bytes,
                         callback<void, index_t, index_t, std::byte*> work);

/// Calls `launch` with the GPU of `how` current. It returns null, or CUDA's words for its failure.
void with_gpu(const execution& how, callback<const char*> launch);

/// Waits for every stream of the GPU, as memory must that another library has used on streams of its own.
void wait_for_gpu(device where);

[[noreturn]] void refuse_without_nvcc(const execution& how);

/// Scratch of up to 48 KiB fits every GPU's shared memory, and needs no second kernel for global memory.
enum class scratch_use { small, any };

template <class In, int Rank, class Out, int OutRank, class F>
void run_tiles_on_cpu(const tile_job& job, const F& f) {
  share_among_threads(job.how, job.count, job.scratch_bytes,
                      [&](index_t first, index_t last, std::byte* scratch) {
                        call_vectorised([&] {
                          for (index_t number = first; number < last; ++number)
                            run_tile<In, Rank, Out, OutRank>(job, number, scratch, f);
                        });
                      });
}

template <class F>
void run_indices_on_cpu(const execution& how, index_t count, const F& f) {
  share_among_threads(how, count, 0, [&](index_t first, index_t last, std::byte*) {
    call_vectorised([&] {
      for (index_t index = first; index < last; ++index) f(index);
    });
  });
}

}  // namespace tessera::detail

#ifdef __CUDACC__
#include <tessera/array/launch.cuh>
#endif

namespace tessera::detail {
inline namespace TESSERA_COMPILER_NAMESPACE {

#ifndef __CUDACC__
template <class In, int Rank, class Out, int OutRank, scratch_use = scratch_use::any, class F>
void run_tiles_on_gpu(const tile_job& job, const F&) {
  refuse_without_nvcc(job.how);
}

template <class F>
void run_indices_on_gpu(const execution& how, index_t, const F&) {
  refuse_without_nvcc(how);
}
#endif

template <class In, int Rank, class Out, int OutRank, scratch_use Scratch = scratch_use::any, class F>
void run_tiles(const tile_job& job, const F& f) {
  if (job.how.device.is_cuda())
    run_tiles_on_gpu<In, Rank, Out, OutRank, Scratch>(job, f);
  else
    run_tiles_on_cpu<In, Rank, Out, OutRank>(job, f);
}

template <class F>
void run_for_each(const strided& out, const F& f) {
  if (out.size() == 0) return;
  if (out.how.device.is_cuda())
    run_indices_on_gpu(out.how, out.size(), f);
  else
    run_indices_on_cpu(out.how, out.size(), f);
}

}  // namespace TESSERA_COMPILER_NAMESPACE
}  // namespace tessera::detail
