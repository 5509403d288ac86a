// The screen for Hopper. One block a multiprocessor strides over items: a band of 256 rows and a part of the
// centers that it has to meet.
//
//   warpgroups 0, 1   consumers: each scores 128 of the rows, in registers, against 128 centers at a time
//   warpgroup 2       the producer: one thread has the copy engine fill two rings in shared memory
//
//   shared   rows[stages][2][slabs]      a stage is a few slabs; resident rows stay for their whole item
//            centers[stages][slabs]      both consumers read the same ones
//            half_norms[stages][128]     they come with a tile's first stage
//
// The consumers take turns at the tensor cores, a stage at a time, so one's epilogue runs beside the other's
// product.
#include <array>

#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/ptx_hopper.cuh"
#include "kernels/cuda/kmeans/screen.cuh"

namespace tessera::kernels::cuda {

// In an unnamed namespace, nvcc would report these functions as unused where the kernel compiles away.
namespace hopper {

constexpr int consumers = 2;
static_assert(consumers * tile_rows == band_rows_of(tuning::screen_kernel::wgmma));
constexpr int consumer_threads = consumers * ptx::warpgroup_threads;
constexpr int threads = consumer_threads + ptx::warpgroup_threads;

// The block starts with 168 registers a thread, and may only share those out anew.
constexpr int consumer_registers = 240;
constexpr int producer_registers = 24;
static_assert(consumers * consumer_registers + producer_registers <= (consumers + 1) * 168);

constexpr int max_stages = 4;

/// A stage is full once its copies have landed, and empty once every consumer warp has finished with it.
struct ring_barriers {
  ptx::mbarrier full[max_stages];
  ptx::mbarrier empty[max_stages];

  __device__ void init() {
    for (ptx::mbarrier& barrier : full) barrier.init(1);
    for (ptx::mbarrier& barrier : empty) barrier.init(consumer_threads / warp_lanes);
  }
};

struct ring_position {
  int stage = 0;
  unsigned lap = 0;  ///< the parity of the laps around the ring

  __device__ void advance(int stages) {
    if (++stage == stages) stage = 0, lap ^= 1;
  }
};

struct storage {
  static constexpr int capacity = 28;

  slab slabs[capacity];  ///< the ring of rows, then the ring of centers
  float half_norms[max_stages][tile_rows];
  ring_barriers rows;
  ring_barriers centers;
};
static_assert(sizeof(storage) <= 227 << 10);

/// How the slabs are divided between the rings. With `OneStage`, a stage holds all of a tile's columns.
template <int StageSlabs, bool OneStage>
struct ring_layout {
  static constexpr bool one_stage = OneStage;
  static constexpr int stage_slabs = StageSlabs;
  static constexpr int row_stages = StageSlabs <= 2 ? max_stages : 2;
  static constexpr int row_slabs = row_stages * consumers * StageSlabs;
  static constexpr int center_stages =
      std::min((storage::capacity - row_slabs) / StageSlabs, int{max_stages});

  // Rows of one stage are always resident. Other resident rows must fit their ring, or the producer
  // deadlocks.
  static_assert(std::ranges::all_of(tuning::screen_rows, [](const tuning::screen_row& row) {
    if (row.kernel != tuning::screen_kernel::wgmma) return true;
    return OneStage ? row.resident_columns >= StageSlabs * slab_columns
                    : row.resident_columns <= row_stages * StageSlabs * slab_columns;
  }));

  __device__ static int of_rows(int stage, int consumer) {
    return (stage * consumers + consumer) * StageSlabs;
  }
  __device__ static int of_centers(int stage) { return row_slabs + stage * StageSlabs; }
  __device__ static int slabs_in_stage(int left) { return OneStage ? StageSlabs : min(left, StageSlabs); }
};

constexpr int count_items(const screen_work& work) {
  return ceil_div(work.operands.rows.tiles(), consumers) * work.found.parts;
}

template <bool Skips>
struct work_item {
  __device__ work_item(const screen_work& work, int index)
      : band(index / work.found.parts),
        part(index % work.found.parts),
        center_tiles(work.found.tiles_of(part, work.bounds.wanted<tile_rows, Skips>(band, work.k))) {}

  /// A consumer past the end repeats the last tile, because it still takes its turns.
  __device__ int row_tile(const rounded_vectors& rows, int consumer) const {
    return min(band * consumers + consumer, rows.tiles() - 1);
  }

  int band;
  int part;
  tile_range center_tiles;
};

template <class Rings, bool Skips>
__device__ void produce(storage& shared, const screen_work& work) {
  const product_operands& operands = work.operands;
  ring_position rows;
  ring_position centers;
  const auto claim = [](ring_barriers& ring, ring_position at, unsigned bytes) -> ptx::mbarrier& {
    ring.empty[at.stage].wait(at.lap ^ 1);  // the lap before; on the first there is no wait
    ring.full[at.stage].arrive_expecting(bytes);
    return ring.full[at.stage];
  };

  for (int index = blockIdx.x; index < count_items(work); index += gridDim.x) {
    const work_item<Skips> item(work, index);
    for (int listed = item.center_tiles.begin; listed < item.center_tiles.end; ++listed) {
      const int tile = item.center_tiles.list.tile(listed);
#pragma unroll 1
      for (int first = 0; first < operands.rows.slabs; first += Rings::stage_slabs) {
        const unsigned bytes = Rings::slabs_in_stage(operands.rows.slabs - first) * sizeof(slab);
        if (listed == item.center_tiles.begin || !operands.rows_resident) {
          ptx::mbarrier& full = claim(shared.rows, rows, consumers * bytes);
          for (int consumer = 0; consumer < consumers; ++consumer)
            full.copy_bulk(shared.slabs + Rings::of_rows(rows.stage, consumer),
                           operands.rows.tile(item.row_tile(operands.rows, consumer)) + first, bytes);
          rows.advance(Rings::row_stages);
        }

        const unsigned norm_bytes = first == 0 ? sizeof(shared.half_norms[0]) : 0;
        ptx::mbarrier& full = claim(shared.centers, centers, bytes + norm_bytes);
        full.copy_bulk(shared.slabs + Rings::of_centers(centers.stage), operands.centers.tile(tile) + first,
                       bytes);
        if (first == 0) {
          ptx::fence_before_copies();  // unlike the slabs, the last norms were read by plain loads
          full.copy_bulk(shared.half_norms[centers.stage], operands.centers.half_norms + tile * tile_rows,
                         norm_bytes);
        }
        centers.advance(Rings::center_stages);
      }
    }
  }
}

template <class Rings, bool Skips>
class consumer {
 public:
  __device__ consumer(storage& shared, const screen_work& work, int number)
      : shared_(shared), slabs_(shared.slabs), work_(work), number_(number) {}

  __device__ void run() {
    if (number_ == 1) pass_turn();
    for (int index = blockIdx.x; index < count_items(work_); index += gridDim.x) screen({work_, index});
    if (number_ == 0) await_turn();  // leaves no barrier half arrived at
  }

 private:
  using scores = tile_scores<tile_rows>;

  __device__ void await_turn() const { ptx::sync_at<consumer_threads>(1 + number_); }
  __device__ void pass_turn() const { ptx::arrive_at<consumer_threads>(2 - number_); }

  /// Returns where a lane's row r lies in the tile. A warp has 16 rows of each wgmma's 64.
  __device__ static int row_of(int r) {
    return r / 2 * 64 + threadIdx.x % ptx::warpgroup_threads / warp_lanes * 16 + r % 2 * 8 + lane_id() / 4;
  }

  __device__ void screen(const work_item<Skips>& item) {
    const rounded_vectors& rows = work_.operands.rows;
    const tile_range& tiles = item.center_tiles;
    const int row_tile = item.row_tile(rows, number_);
    const auto place_of = [&](int r) { return row_tile * tile_rows + row_of(r); };
    const auto store = [&](int r, const two_lowest& found) {
      if (row_tile == item.band * consumers + number_) work_.found.store(place_of(r), item.part, found);
    };
    score_tracker<tile_rows, 2> tracker;
    if (Skips && tiles.begin == tiles.end) return store(tracker.own_row(), {});

    float half_norms[rows_per_lane];
#pragma unroll
    for (int r = 0; r < rows_per_lane; ++r) half_norms[r] = rows.half_norms[place_of(r)];

    if (Rings::one_stage) await(shared_.rows, rows_);
    for (int listed = tiles.begin; listed < tiles.end; ++listed) {
      scores sums;
      multiply_tile(sums, half_norms, work_.operands.rows_resident && listed + 1 < tiles.end);
      const lane_minima lowest = tracker.take(sums, listed * tile_rows);
      if constexpr (Skips) work_.bounds.renew(item.band, tiles.list.tile(listed), lowest, place_of);
    }
    if (Rings::one_stage) leave(shared_.rows, rows_, Rings::row_stages);
    store(tracker.own_row(), tracker.finish());
  }

  /// Rows of one stage are awaited and left once for their item, and not here.
  __device__ void multiply_tile(scores& sums, const float (&half_norms)[rows_per_lane], bool keeps_rows) {
    const int slabs = work_.operands.rows.slabs;
    const ring_position first_rows = rows_;
    await(shared_.centers, centers_);
#pragma unroll
    for (int n = 0; n < tile_rows / 8; ++n) sums.start(n, half_norms, shared_.half_norms[centers_.stage]);
    for (int first = 0;; await(shared_.centers, centers_)) {
      if (!Rings::one_stage) await(shared_.rows, rows_);
      multiply_stage(sums, Rings::slabs_in_stage(slabs - first));
      leave(shared_.centers, centers_, Rings::center_stages);
      if (Rings::one_stage) return;
      leave(shared_.rows, rows_, Rings::row_stages, !keeps_rows);
      first += Rings::stage_slabs;
      if (first >= slabs) break;
    }
    if (keeps_rows) rows_ = first_rows;
  }

  /// Kept rows pass at once: their phase stays the last to have ended until they are released.
  __device__ static void await(ring_barriers& ring, ring_position at) {
    ring.full[at.stage].wait(at.lap);
    __syncwarp();  // lanes may leave a wait apart, and what follows needs them together
  }

  /// Branches to straight code, because in a loop the assembler fences each round of wgmmas anew.
  template <int Slabs = Rings::stage_slabs>
  __device__ void multiply_stage(scores& sums, int slabs) const {
    if constexpr (Slabs > 1)
      if (slabs < Slabs) return multiply_stage<Slabs - 1>(sums, slabs);

    const ptx::swizzled_operand rows = slabs_ + Rings::of_rows(rows_.stage, number_) * sizeof(slab);
    const ptx::swizzled_operand centers = slabs_ + Rings::of_centers(centers_.stage) * sizeof(slab);
    for (ptx::accumulator& half : sums.fragments) ptx::pin(half);
    await_turn();
    ptx::wgmma_fence();
#pragma unroll
    for (int k = 0; k < 2 * Slabs; ++k) {  // 16 columns each
      const unsigned offset = k / 2 * sizeof(slab) + k % 2 * slab::vector_bytes / 2;
#pragma unroll
      for (int m = 0; m < 2; ++m)
        ptx::wgmma(sums.fragments[m], rows + (offset + m * 64 * slab::vector_bytes), centers + offset);
    }
    ptx::wgmma_commit();
    pass_turn();
    ptx::wgmma_wait();
    for (ptx::accumulator& half : sums.fragments) ptx::pin(half);
  }

  /// The warp's wgmmas have finished, and they needed its loads of the norms, so one lane speaks for all.
  __device__ static void leave(ring_barriers& ring, ring_position& at, int stages, bool releases = true) {
    if (releases && lane_id() == 0) ring.empty[at.stage].arrive();
    at.advance(stages);
  }

  storage& shared_;
  ptx::swizzled_operand slabs_;
  const screen_work& work_;
  int number_;
  ring_position rows_;
  ring_position centers_;
};

// In a build without code for sm_90a it does nothing, and so fails its self-test.
template <class Rings, bool Skips>
__global__ void __launch_bounds__(threads, 1) screen_wgmma_kernel(const __grid_constant__ screen_work work) {
  extern __shared__ __align__(1024) uint4 swizzled_shared[];
  if constexpr (ptx::has_wgmma) {
    storage& shared = *reinterpret_cast<storage*>(swizzled_shared);
    if (threadIdx.x == 0) {
      shared.rows.init();
      shared.centers.init();
      ptx::publish_barriers();
    }
    __syncthreads();

    // The shuffle tells the compiler that the warp agrees, so descriptors stay in uniform registers.
    const int warpgroup = __shfl_sync(whole_warp, threadIdx.x / ptx::warpgroup_threads, 0);
    if (warpgroup < consumers) {
      ptx::isa::setmaxnreg_inc<consumer_registers>();
      consumer<Rings, Skips>(shared, work, warpgroup).run();
    } else {
      ptx::isa::setmaxnreg_dec<producer_registers>();
      if (threadIdx.x == consumer_threads) produce<Rings, Skips>(shared, work);
    }
  }
}

template <int StageSlabs, bool OneStage>
auto* kernel_for(bool skips) {
  using rings = ring_layout<StageSlabs, OneStage>;
  return skips ? screen_wgmma_kernel<rings, true> : screen_wgmma_kernel<rings, false>;
}

}  // namespace hopper

void screen_with_wgmma(const queue& on, const tuning::screen_row& tuned, const screen_work& work) {
  using namespace hopper;
  const product_operands& operands = work.operands;
  // Rows that stream take two thirds of every stage, and only short stages leave enough of them in flight.
  const int most = operands.rows_resident ? tuned.stage_columns / slab_columns : 2;
  const int slabs = operands.rows.slabs;
  const std::array in_one_stage{kernel_for<1, true>, kernel_for<2, true>, kernel_for<3, true>,
                                kernel_for<4, true>};
  const auto in_several = most == 2 ? kernel_for<2, false> : kernel_for<4, false>;
  launch(on, {std::min(count_items(work), work.most_blocks), threads, sizeof(storage), true},
         (slabs <= most ? in_one_stage.at(slabs - 1) : in_several)(work.bounds.skips()), work);
}

}  // namespace tessera::kernels::cuda
