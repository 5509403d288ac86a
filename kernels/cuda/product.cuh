// The float16 product of a block's 128 rows with every center, one tile of `Width` centers at a time.
//
//   registers   scores[2][Width / 8][4]        a warp owns 32 rows, and a lane 4 x Width / 4 of their scores
//   shared      centers[stages][Width][32]     a ring that cp.async fills two slabs ahead
//               half_norms[stages][Width]      where the scores start; they come with a tile's first slab
//               rows[slots][128][32]           a ring too, or every slab, loaded once, if the rows are narrow
//
// A slab's row is four 16-byte chunks. Chunks are swizzled, so neither cp.async nor ldmatrix has a bank
// conflict.
#pragma once
#include "kernels/cuda/ptx.cuh"
#include "kernels/cuda/round.cuh"
#include "kernels/cuda/warp.cuh"

namespace tessera::kernels::cuda {

inline constexpr int product_threads = tile_rows;
inline constexpr int stages = 3;
inline constexpr int rows_per_lane = 4;

template <int Width>
struct tile_scores {
  static constexpr int per_row = Width / 4;

  float fragments[2][Width / 8][4];

  /// Score i of this lane's row r.
  __device__ float operator()(int r, int i) const { return fragments[r / 2][i / 2][r % 2 * 2 + i % 2]; }
};

/// Where a lane's row r lies among its warp's, and its score i among the centers from a tile's first on.
__device__ inline int warp_row_of(int r) { return r * 8 + lane_id() / 4; }
__device__ inline int center_of(int i) { return i / 2 * 8 + lane_id() % 4 * 2 + i % 2; }

template <int Vectors>
struct slab {
  static constexpr int chunks = 4;
  static_assert(chunks * 16 == slab_columns * sizeof(__half));

  uint4 data[Vectors][chunks];

  __device__ static unsigned offset(unsigned vector, unsigned chunk) {
    return (vector * chunks + (chunk ^ (vector / 2 % chunks))) * 16;
  }
};

struct product_operands {
  rounded_vectors rows;
  rounded_vectors centers;
  bool rows_resident;

  TESSERA_HOST_DEVICE int slabs() const { return rows.pitch / slab_columns; }
};

template <int Width>
class product {
  struct storage {
    slab<Width> centers[stages];
    float half_norms[stages][Width];
    slab<tile_rows> rows[1];  // and as many more as the launch made room for
  };

  // A thread copies one chunk of every 32nd vector.
  static constexpr int copy_stride = product_threads / slab<Width>::chunks;
  static constexpr int row_copies = tile_rows / copy_stride;

 public:
  static std::size_t shared_bytes(const product_operands& operands) {
    return sizeof(storage) +
           ((operands.rows_resident ? operands.slabs() : stages) - 1) * sizeof(slab<tile_rows>);
  }

  /// The block's row i is `operands.rows[row_at(i)]`.
  template <class RowAt>
  __device__ product(void* shared, const product_operands& operands, RowAt row_at)
      : shared_(*static_cast<storage*>(shared)), operands_(operands) {
#pragma unroll
    for (int i = 0; i < row_copies; ++i) copied_rows_[i] = row_at(threadIdx.x / 4 + i * copy_stride);
  }

  /// Calls `take(scores, first_center)` for each tile, in ascending order. The whole block calls this.
  template <class Take>
  __device__ void sweep(Take take) {
#pragma unroll
    for (int ahead = 1; ahead < stages; ++ahead) fetch_slab();
    for (int first = 0; first < operands_.centers.count; first += Width) {
      tile_scores<Width> scores;
      multiply_slab<true>(0, scores);
      for (int slab = 1; slab < operands_.slabs(); ++slab) multiply_slab<false>(slab, scores);
      take(scores, first);
    }
  }

 private:
  __device__ static int following(int stage) { return stage + 1 == stages ? 0 : stage + 1; }

  __device__ ptx::shared_address row_slab(int slab_index, int stage) const {
    return ptx::address_of(shared_.rows) +
           (operands_.rows_resident ? slab_index : stage) * sizeof(slab<tile_rows>);
  }

  /// Starts to copy the next slab, if one is left.
  __device__ void fetch_slab() {
    if (next_.center < operands_.centers.count) {
      const unsigned place = slab<Width>::offset(threadIdx.x / 4, threadIdx.x % 4);
      constexpr unsigned spacing = copy_stride * slab_columns * sizeof(__half);
      const auto source = [&](const rounded_vectors& vectors, int vector) {
        return vectors.values + index_t{vector} * operands_.rows.pitch +
               (next_.slab * slab_columns + threadIdx.x % 4 * 8);
      };
#pragma unroll
      for (int i = 0; i < Width / copy_stride; ++i)
        ptx::copy_async(ptx::address_of(shared_.centers + next_.stage) + place + i * spacing,
                        source(operands_.centers, next_.center + threadIdx.x / 4) +
                            i * copy_stride * operands_.rows.pitch);
      if (next_.center == 0 || !operands_.rows_resident) {
#pragma unroll
        for (int i = 0; i < row_copies; ++i)
          ptx::copy_async(row_slab(next_.slab, next_.stage) + place + i * spacing,
                          source(operands_.rows, copied_rows_[i]));
      }
      if (next_.slab == 0 && threadIdx.x < Width / 4)
        ptx::copy_async(ptx::address_of(shared_.half_norms[next_.stage] + threadIdx.x * 4),
                        operands_.centers.half_norms + next_.center + threadIdx.x * 4);

      next_.stage = following(next_.stage);
      if (++next_.slab == operands_.slabs()) {
        next_.slab = 0;
        next_.center += Width;
      }
    }
    ptx::commit_copies();
  }

  __device__ void start_from_norms(tile_scores<Width>& scores, int n) const {
    const float2 norms = *reinterpret_cast<const float2*>(shared_.half_norms[stage_] + center_of(2 * n));
#pragma unroll
    for (auto& fragments : scores.fragments) {
      fragments[n][0] = fragments[n][2] = norms.x;
      fragments[n][1] = fragments[n][3] = norms.y;
    }
  }

  template <bool StartsTile>
  __device__ void multiply_slab(int slab_index, tile_scores<Width>& scores) {
    ptx::wait_for_copies<stages - 2>();
    __syncthreads();  // this slab has arrived, and every warp has finished with the one that is refilled next
    fetch_slab();

    const unsigned lane = lane_id();
    const ptx::shared_address rows = row_slab(slab_index, stage_);
    const ptx::shared_address centers = ptx::address_of(shared_.centers + stage_);
    constexpr unsigned vector_bytes = slab_columns * sizeof(__half);

#pragma unroll
    for (int k = 0; k < 2; ++k) {  // 16 columns each
      std::uint32_t a[2][4];
#pragma unroll
      for (int m = 0; m < 2; ++m)
        ptx::load_matrices(a[m],
                           rows + slab<tile_rows>::offset(threadIdx.x - lane + lane % 16, 2 * k + lane / 16) +
                               m * 16 * vector_bytes);
#pragma unroll
      for (int pair = 0; pair < Width / 16; ++pair) {
        std::uint32_t b[4];  // two fragments of 8 centers
        ptx::load_matrices(b, centers + slab<Width>::offset(lane / 16 * 8 + lane % 8, 2 * k + lane / 8 % 2) +
                                  pair * 16 * vector_bytes);
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          const int n = 2 * pair + half;
          if (StartsTile && k == 0) start_from_norms(scores, n);
#pragma unroll
          for (int m = 0; m < 2; ++m)
            ptx::multiply_add(scores.fragments[m][n], a[m], b[2 * half], b[2 * half + 1]);
        }
      }
    }
    stage_ = following(stage_);
  }

  storage& shared_;
  const product_operands& operands_;
  int copied_rows_[row_copies];
  int stage_ = 0;
  struct {
    int center = 0;
    int slab = 0;
    int stage = 0;
  } next_;
};

}  // namespace tessera::kernels::cuda
