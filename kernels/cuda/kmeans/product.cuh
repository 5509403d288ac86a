// The scores of a block's 128 rows by mma.sync, one tile of `Width` centers at a time.
//
//   registers   scores[2][Width / 8][4]        a warp owns 32 rows, and a lane 4 x Width / 4 of their scores
//   shared      centers[stages][Width][32]     a ring that cp.async fills two slabs ahead
//               half_norms[4][Width]           a ring of tiles, filled two ahead
//               rows[slots][128][32]           a ring of slabs too, or all of them if the rows are resident
#pragma once
#include "kernels/cuda/kmeans/ptx.cuh"
#include "kernels/cuda/kmeans/scores.cuh"
#include "kernels/cuda/kmeans/tuning.hpp"

namespace tessera::kernels::cuda {

inline constexpr int product_threads = tile_rows;

/// These return where a lane's row r lies among its warp's rows, and among its block's.
__device__ inline int warp_row_of(int r) { return r * 8 + lane_id() / 4; }
__device__ inline int block_row_of(int r) { return threadIdx.x - lane_id() + warp_row_of(r); }

/// Reads a tile of rows as it lies in memory.
class consecutive_rows {
 public:
  __device__ consecutive_rows(const rounded_vectors& rows, int tile)
      : first_(rows.tile(tile)->data + threadIdx.x), half_norms_(rows.half_norms + tile * tile_rows) {}

  /// Returns the chunk that belongs at place `threadIdx.x + i * product_threads` of the first slab.
  __device__ const uint4* source(int i) const { return first_ + i * product_threads; }
  __device__ float half_norm(int r) const { return half_norms_[block_row_of(r)]; }

 private:
  const uint4* first_;
  const float* half_norms_;
};

/// Reads rows for a block whose row i is `rows[row_at(i)]`.
class listed_rows {
 public:
  template <class RowAt>
  __device__ listed_rows(const rounded_vectors& rows, RowAt row_at) {
#pragma unroll
    for (int i = 0; i < slab::chunks; ++i) {
      const unsigned place = threadIdx.x + i * product_threads;
      const unsigned vector = place / slab::chunks;
      // The swizzle is its own inverse.
      sources_[i] = &rows.chunk(row_at(vector), slab::place(vector, place % slab::chunks) % slab::chunks);
    }
#pragma unroll
    for (int r = 0; r < rows_per_lane; ++r) half_norms_[r] = rows.half_norms[row_at(block_row_of(r))];
  }

  __device__ const uint4* source(int i) const { return sources_[i]; }
  __device__ float half_norm(int r) const { return half_norms_[r]; }

 private:
  const uint4* sources_[slab::chunks];
  float half_norms_[rows_per_lane];
};

template <int Width, bool AsyncCopies = ptx::has_async_copies>
struct product_storage {
  /// Turing's copies are over when they return, so a third stage would only cost it a second block.
  static constexpr int stages = AsyncCopies ? 3 : 2;

  uint4 centers[stages][Width * slab::chunks];
  float half_norms[4][Width];  // a power of two above `stages`
  slab rows[1];                // and as many more as the launch made room for

  static constexpr std::size_t bytes(int slabs, bool resident) {
    return sizeof(product_storage) + ((resident ? slabs : stages) - 1) * sizeof(slab);
  }
  __device__ static product_storage& at(void* shared) { return *static_cast<product_storage*>(shared); }
};

/// Returns a block's dynamic shared memory, on any GPU that runs this row of the tuning table.
template <int Width>
constexpr std::size_t product_bytes(const tuning::screen_row& tuned, int slabs, bool resident) {
  return tuned.max_sm >= 80 ? product_storage<Width, true>::bytes(slabs, resident)
                            : product_storage<Width, false>::bytes(slabs, resident);
}

template <int Width, bool Resident, class Rows>
class product {
  static constexpr int stages = product_storage<Width>::stages;
  static constexpr unsigned spacing = product_threads * sizeof(uint4);  ///< a thread copies every 128th chunk

 public:
  /// `tiles` counts in tiles of `Width` centers, and is not empty.
  __device__ product(product_storage<Width>& shared, const product_operands& operands, const Rows& rows,
                     tile_range tiles)
      : shared_(shared), operands_(operands), rows_(rows), tiles_(tiles), next_{tiles.begin} {
    next_.left = (tiles.end - tiles.begin) * operands.rows.slabs;
    find_next_tile();
#pragma unroll
    for (int r = 0; r < rows_per_lane; ++r) half_norms_[r] = rows.half_norm(r);
  }

  /// Calls `take(scores, first_center)` for each tile, numbered as in the list. The whole block calls this.
  template <class Take>
  __device__ void sweep(Take take) {
    if constexpr (Resident)
      for (int index = 0; index < operands_.rows.slabs; ++index) fetch_rows(index, index);
#pragma unroll
    for (int ahead = 0; ahead < stages - 1; ++ahead) {
      fetch_norms(tiles_.begin + ahead);
      fetch_slab(ahead);
    }
    for (int tile = tiles_.begin; tile < tiles_.end; ++tile) {
      tile_scores<Width> scores;
      multiply_slab<true>(tile, 0, scores);
#pragma unroll 1
      for (int index = 1; index < operands_.rows.slabs; ++index) multiply_slab<false>(tile, index, scores);
      take(scores, tile * Width);
    }
  }

 private:
  __device__ void find_next_tile() {
    const unsigned place = tiles_.list.place(next_.tile * Width);
    next_.centers =
        operands_.centers.tile(place / tile_rows)->data + (place % tile_rows * slab::chunks + threadIdx.x);
  }

  __device__ float* norms_of(unsigned tile) const {
    return shared_.half_norms[tile % std::size(shared_.half_norms)];
  }

  __device__ void fetch_norms(int tile) const {
    if (tile < tiles_.end && threadIdx.x < Width / 4)
      ptx::copy_async(ptx::address_of(norms_of(tile) + threadIdx.x * 4),
                      operands_.centers.half_norms + tiles_.list.place(tile * Width) + threadIdx.x * 4);
  }

  __device__ void fetch_rows(int index, int slot) const {
#pragma unroll
    for (int i = 0; i < slab::chunks; ++i)
      ptx::copy_async(ptx::address_of(shared_.rows[slot].data + threadIdx.x) + i * spacing,
                      rows_.source(i) + index_t{index} * (tile_rows * slab::chunks));
  }

  /// Starts to copy the next slab, if one is left, and closes a group of copies.
  __device__ void fetch_slab(int stage) {
    if (next_.left > 0) {
#pragma unroll
      for (int i = 0; i < Width * slab::chunks / product_threads; ++i)
        ptx::copy_async(ptx::address_of(shared_.centers[stage] + threadIdx.x) + i * spacing,
                        next_.centers + i * product_threads);
      if constexpr (!Resident) fetch_rows(next_.slab, stage);
    }
    ptx::commit_copies();

    --next_.left;
    next_.centers += tile_rows * slab::chunks;
    if (++next_.slab < operands_.rows.slabs) return;
    next_.slab = 0;
    ++next_.tile;
    const bool follows = Width == tile_rows && tiles_.list.tiles == nullptr;
    if (!follows && next_.left > 0) find_next_tile();
  }

  template <bool StartsTile>
  __device__ void multiply_slab(int tile, int index, tile_scores<Width>& scores) {
    ptx::wait_for_copies<stages - 2>();
    __syncthreads();  // this slab has arrived, and every warp has finished with the one that is refilled next
    if (StartsTile) fetch_norms(tile + stages - 1);
    fetch_slab(last_stage_);

    const unsigned lane = lane_id();
    const ptx::shared_address rows = ptx::address_of(shared_.rows + (Resident ? index : stage_));
    const ptx::shared_address centers = ptx::address_of(shared_.centers[stage_]);
    const auto offset = [](unsigned vector, unsigned chunk) { return slab::place(vector, chunk) * 16; };

#pragma unroll
    for (int k = 0; k < 2; ++k) {  // 16 columns each
      std::uint32_t a[2][4];
#pragma unroll
      for (int m = 0; m < 2; ++m)
        ptx::load_matrices(a[m], rows + offset(threadIdx.x - lane + lane % 16, 2 * k + lane / 16) +
                                     m * 16 * slab::vector_bytes);
#pragma unroll
      for (int pair = 0; pair < Width / 16; ++pair) {
        std::uint32_t b[4];  // two fragments of 8 centers
        ptx::load_matrices(b, centers + offset(lane / 16 * 8 + lane % 8, 2 * k + lane / 8 % 2) +
                                  pair * 16 * slab::vector_bytes);
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          const int n = 2 * pair + half;
          if (StartsTile && k == 0) scores.start(n, half_norms_, norms_of(tile));
#pragma unroll
          for (int m = 0; m < 2; ++m)
            ptx::multiply_add(scores.fragments[m][n], a[m], b[2 * half], b[2 * half + 1]);
        }
      }
    }
    last_stage_ = stage_;
    stage_ = stage_ + 1 == stages ? 0 : stage_ + 1;
  }

  product_storage<Width>& shared_;
  const product_operands& operands_;
  Rows rows_;
  tile_range tiles_;
  float half_norms_[rows_per_lane];
  int stage_ = 0;
  int last_stage_ = stages - 1;
  struct {
    int tile;
    const uint4* centers = nullptr;
    int slab = 0;
    int left = 0;  ///< slabs still to fetch, over all tiles
  } next_;
};

}  // namespace tessera::kernels::cuda
