// The compiled steps behind arrays. Those outside `cpu` and `cuda` have one source for both back ends.
#pragma once
#include <cstdint>

#include <tessera/array/fold.hpp>

#include "kernels/common/array/filter_jobs.hpp"

namespace tessera::kernels::tiled {

using detail::chunking;
using detail::fold_plan;
using detail::strided;
using detail::tile_job;

/// Returns the size of the largest word, of up to 16 bytes, that divides `offsets`.
inline int widest_word(std::uintptr_t offsets) { return 1 << __builtin_ctzll(offsets | 16); }

/// `job` has tiles of three axes, in words of `word` bytes.
void copy_words(const tile_job& job, int word);

/// Sets out(i, j, k) = in(i, indices[j], k), for contiguous arrays.
void gather(const strided& in, const index_t* indices, const strided& out);

/// `flags[i]` says whether place i of `order` has another key or block than place i - 1. An item's block is
/// its index / `block_length`. There is one more flag than keys, and both ends are true.
strided run_boundaries(const array<index_t>& keys, const array<index_t>& order, index_t block_length);

/// Converts and clips contiguous arrays. The bounds are host elements of type `from`, or null.
void convert(const strided& in, dtype from, const strided& out, dtype to, const void* low, const void* high);

/// The sums have 64 bits and wrap, so they serve signed and unsigned types alike.
strided integer_sums(const fold_plan& plan, dtype type);
array<double> float_sums(const fold_plan& plan, dtype type);
array<double> squared_deviations(const fold_plan& plan, dtype type, const double* means);
/// The result has the input's type, or float32 for the 16-bit floats.
any_array extremes(const fold_plan& plan, dtype type, bool largest);

enum class then { nothing, square_root };
array<double> divide(const array<double>& totals, index_t count, then last = then::nothing);

namespace cpu {
/// Returns the positions of the true entries in a contiguous, non-empty vector of bool.
array<index_t> true_indices(const strided& flags);
/// Returns the stable argsort of a contiguous vector of `index_t`.
array<index_t> stable_order(const strided& keys);
/// `job` has tiles of two axes. The input is contiguous along the first, and the output along the second.
void transpose(tile_job job, int word);
/// `in` and `out` have the image's rows and columns as their value axes.
void median(const chunking& in, const strided& out, dtype type, const median_job& job);
void run_passes(const tile_job& tiles, dtype type, const pass_job& job);
}  // namespace cpu

#ifdef TESSERA_HAS_CUDA
namespace cuda {
array<index_t> true_indices(const strided& flags);
array<index_t> stable_order(const strided& keys);
void transpose(tile_job job, int word);
void median(const chunking& in, const strided& out, dtype type, const median_job& job);
void run_passes(const tile_job& tiles, dtype type, const pass_job& job);
}  // namespace cuda
#else
namespace cuda = cpu;  // no array can lie on a GPU
#endif

/// Picks the step for the device of an array or a job.
template <class Step>
Step* on_device_of(const auto& work, Step* on_cpu, Step* on_gpu) {
  return work.how.device.is_cuda() ? on_gpu : on_cpu;
}

inline array<index_t> true_indices(const strided& flags) {
  return on_device_of(flags, cpu::true_indices, cuda::true_indices)(flags);
}
inline array<index_t> stable_order(const strided& keys) {
  return on_device_of(keys, cpu::stable_order, cuda::stable_order)(keys);
}

}  // namespace tessera::kernels::tiled
