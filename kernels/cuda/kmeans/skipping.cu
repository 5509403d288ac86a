#include <cfloat>

#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/load.cuh"
#include "kernels/cuda/kmeans/order.cuh"
#include "kernels/cuda/kmeans/skipping.cuh"

namespace tessera::kernels::cuda {
namespace {

/// Counts pairs of a band and a tile of centers, in one pass.
struct skip_counts {
  std::int64_t skipped;
  std::int64_t promising;  ///< skipped, or would be if the centers were slower
};

/// How the centers have moved since the last pass.
struct center_motion {
  center_table last;  ///< the last pass's centers, sorted as their copy is
  bool* moved;        ///< for each place
  float* drifts;      ///< the farthest in each tile, rounded up: 0 only if none of them moved
};

// Counts the sampled rows that lie much nearer to their center than to the offset. A team takes a row.
__global__ void count_clustered_kernel(point_rows rows, const label_t* labels, center_table centers,
                                       const double* offset, int* clustered) {
  const distance_team team;
  team.for_items(tuning::probe_rows, [&](int item) {
    const auto row = static_cast<int>(random_stream{}.bits(item) % rows.count);
    const auto distance_to = [&](const double* target) {
      double distance = 0;
      visit_point(rows, row, [&](const auto& x) { distance = x.distance(team, target); });
      return distance;
    };
    const double own = distance_to(centers[labels[row]]);
    if (own <= tuning::clustered_below * distance_to(offset) && team.lane() == 0) atomicAdd(clustered, 1);
  });
}

// A block takes a tile of centers, and a team one of them.
__global__ void __launch_bounds__(tile_rows* partial_sums)
    measure_drift_kernel(center_table centers, permutation order, double scale, center_motion motion,
                         skip_counts* counts) {
  __shared__ int farthest;
  if (threadIdx.x == 0) farthest = 0;
  if (grid_thread() == 0) *counts = {};
  __syncthreads();

  const distance_team team;
  const auto place = static_cast<int>(grid_thread() / partial_sums);
  if (place < centers.k) {
    const double* now = centers[order[place]];
    double* last = motion.last[place];
    bool differs = false;
    const double squared = sum_of_squares(team, centers.columns, [&](int j) {
      const double step = now[j] - last[j];
      differs |= step != 0;
      last[j] = now[j];
      return step * scale;
    });
    const bool moved = __any_sync(team.mask(), differs);
    if (team.lane() == 0) motion.moved[place] = moved;
    if (team.lane() == 0 && moved) atomicMax(&farthest, __float_as_int(residual_from(squared)));
  }
  __syncthreads();
  if (threadIdx.x == 0) motion.drifts[blockIdx.x] = __int_as_float(farthest);
}

/// Returns the distance from this lane's rounded row to a rounded center, rounded up, if the lane `wants` it.
/// Four lanes take their rows in turn, so that they read whole sectors.
__device__ float rounded_distance(const product_operands& operands, int place, int center, bool wants) {
  const lane_team team{slab::chunks};
  float own = 0;
  for (int owner = 0; owner < team.size; ++owner) {
    const int target = __shfl_sync(team.mask(), wants ? center : -1, owner, team.size);
    if (target < 0) continue;
    float squared = 0;
    for (int chunk = team.lane(); chunk < operands.rows.slabs * slab::chunks; chunk += team.size) {
      const eight_floats x = operands.rows.widened(place - team.lane() + owner, chunk);
      const eight_floats negated = operands.centers.widened(target, chunk);
#pragma unroll
      for (int j = 0; j < 8; ++j) {
        const float difference = x.values[j] + negated.values[j];
        squared = __fmaf_ru(difference, difference, squared);
      }
    }
    squared = team.sum(squared);
    if (owner == team.lane()) own = squared;
  }
  return sqrtf(own) * (1 + 0x1p-20F);
}

struct band_work {
  product_operands operands;
  int rows;
  const label_t* labels;
  const int* center_places;
  const center_extremes* extremes;
  center_motion motion;
  float* upper_bounds;
  bool filled;  ///< the upper and lower bounds are those of the last pass
};

/// Updates a row's upper bound and cutoff, and returns by how much the upper bound has grown.
__device__ float update_upper_bound(const band_work& work, const tile_lower_bounds& bounds, int place,
                                    int anchor, bool anchor_moved) {
  const product_operands& operands = work.operands;
  const float distance = rounded_distance(operands, place, anchor, anchor_moved);
  if (place >= work.rows) {
    bounds.cutoffs[place] = 0;
    return -HUGE_VALF;
  }
  const float residual = operands.rows.residuals[place];
  const float before = work.filled ? work.upper_bounds[place] : 0;
  const float upper_bound =
      anchor_moved ? __fadd_ru(__fadd_ru(distance, residual), operands.centers.residuals[anchor]) : before;
  work.upper_bounds[place] = upper_bound;

  // Beyond the cutoff, a score's error shortens a distance by less than it does at the cutoff.
  const float rounded = upper_bound + residual + work.extremes->residual;
  const float cutoff = sqrtf(rounded * rounded + 2 * score_error(operands, *work.extremes, place));
  bounds.cutoffs[place] = fminf(cutoff * (1 + 0x1p-20F), FLT_MAX);
  return upper_bound <= FLT_MAX ? __fsub_ru(upper_bound, before) : HUGE_VALF;
}

// A block takes a band. A thread first takes one of its rows, and then some of the tiles of centers.
//
// A row's anchor is the center that it had after the last pass. A center that has not moved cannot beat an
// anchor that has not moved either, whatever the bound.
__global__ void plan_band_kernel(band_work work, pass_layout layout, skip_counts* counts) {
  __shared__ float growths[warp_lanes];
  __shared__ int length;
  const tile_lower_bounds& bounds = layout.bounds;
  const int band = blockIdx.x;
  float* lower_bounds = bounds.of(band);
  int* list = bounds.list(band);

  const auto place = static_cast<int>(grid_thread());
  const int anchor = work.center_places[work.labels[layout.rows[min(place, work.rows - 1)]]];
  const bool anchor_moved = place < work.rows && (!work.filled || work.motion.moved[anchor]);
  const float own_growth = warp().max(update_upper_bound(work, bounds, place, anchor, anchor_moved));
  if (lane_id() == 0) growths[threadIdx.x / warp_lanes] = own_growth;
  if (threadIdx.x == 0) length = 0;
  const bool any_anchor_moved = __syncthreads_or(anchor_moved);
  const float growth = warp().max(growths[lane_id() % (blockDim.x / warp_lanes)]);

  int promising = 0;
  for (int first = 0; first < bounds.center_tiles; first += blockDim.x) {
    const int tile = first + threadIdx.x;
    bool wanted = false;
    bool promises = false;
    if (tile < bounds.center_tiles) {
      const float drift = work.motion.drifts[tile];
      const float before = work.filled ? lower_bounds[tile] : 0;
      const float shrinks = __fadd_ru(drift, growth);
      const float lower_bound = before > 0 ? __fsub_rd(before, shrinks) : 0;
      wanted = !(lower_bound > 0) && (any_anchor_moved || drift > 0);
      promises = !wanted || (before > 0 && before > tuning::drift_to_come * shrinks);
      lower_bounds[tile] = wanted ? HUGE_VALF : lower_bound;
      if (wanted) list[atomicAdd(&length, 1)] = tile;
    }
    promising += __syncthreads_count(promises);
  }

  // Candidates must be compared with the anchors. An infinite bound marks a tile that is already listed.
  const bool has_candidates = length > 0;
  __syncthreads();
  if (has_candidates && !any_anchor_moved &&
      atomicExch(lower_bounds + anchor / tile_rows, HUGE_VALF) != HUGE_VALF)
    list[atomicAdd(&length, 1)] = anchor / tile_rows;
  __syncthreads();
  if (threadIdx.x != 0) return;
  bounds.lengths[band] = length;
  atomic_add(&counts->skipped, bounds.center_tiles - length);
  atomic_add(&counts->promising, promising);
}

double passes_to_reorder(const skip_state::pass& now) {
  return now.wanted == tuning::skipping::eager
             ? 0
             : tuning::passes_to_reorder(now.rows.count, now.centers.k, now.operands.rows.pitch());
}

bool looks_clustered(const skip_state::pass& now) {
  const buffer clustered = now.on.zeros<int>(1);
  launch(now.on, striding(tuning::probe_rows * partial_sums), count_clustered_kernel, now.rows, now.labels,
         now.centers, now.rounded.quantizer.offset, clustered.as<int>());
  return 2 * now.on.download(clustered.as<int>(), 1).front() > tuning::probe_rows;
}

}  // namespace

skip_state::bounds::bounds(const pass& now, buffer center_order, buffer center_places)
    : center_tiles(now.operands.centers.tiles()),
      band_rows(now.band_rows),
      bands(ceil_div(now.rows.count, band_rows)),
      centers(std::move(center_order)),
      places(std::move(center_places)),
      last_centers(now.on.zeros<double>(index_t{now.centers.k} * pitch_of(now.centers.columns))),
      moved(now.on.allocate<bool>(now.centers.k)),
      drifts(now.on.allocate<float>(center_tiles)),
      upper_bounds(now.on.allocate<float>(now.rows.count)),
      cutoffs(now.on.allocate<float>(index_t{bands} * band_rows)),
      lower_bounds(now.on.allocate<float>(index_t{bands} * center_tiles)),
      lists(now.on.allocate<int>(index_t{bands} * center_tiles)),
      lengths(now.on.allocate<int>(bands)),
      counts(now.on.allocate<skip_counts>(1)) {}

// This includes the order of the rows. Sorting them needs no more than the first pass's sort is allowed.
index_t skip_state::bounds::bytes_for(const pass& now) {
  const index_t bands = ceil_div(now.rows.count, now.band_rows);
  return bands * (12 * now.band_rows + 8 * now.operands.centers.tiles() + 4) +
         index_t{now.operands.centers.count} * (8 * pitch_of(now.centers.columns) + 10);
}

tile_lower_bounds skip_state::bounds::view() const {
  return {lower_bounds.as<float>(), lists.as<int>(), lengths.as<int>(),
          cutoffs.as<float>(),      center_tiles,    band_rows};
}

skip_state* skip_state::of(const pass& now) {
  if (now.rounded.cache == nullptr) return nullptr;
  if (!*now.rounded.cache && could_pay(now)) *now.rounded.cache = std::make_unique<skip_state>();
  return static_cast<skip_state*>(now.rounded.cache->get());
}

bool skip_state::could_pay(const pass& now) {
  return now.wanted != tuning::skipping::never && now.centers.k > tile_rows &&
         now.centers.k <= most_ordered_centers && passes_to_reorder(now) <= tuning::most_passes_to_reorder &&
         ceil_div(bounds::bytes_for(now), now.rows.count) <= now.rounded.cache_bytes_per_row;
}

void skip_state::restart() {
  schedule_ = {};
  bounds_.reset();
}

pass_layout skip_state::begin(const pass& now) {
  if (bounds_) {
    if (schedule_.passes() >= next_review_) review(now);
  } else if (schedule_.passes() > 0 && could_pay(now) &&
             schedule_.probe_due(now.most_passes, passes_to_reorder(now))) {
    probe(now);
  }
  schedule_.count_pass();
  if (!bounds_) return {{row_order_.as<int>()}};
  return {{row_order_.as<int>()}, {bounds_->centers.as<int>()}, bounds_->view()};
}

// A few sampled rows rule out data without clusters. Other data is reordered and given a trial.
void skip_state::probe(const pass& now) {
  schedule_.postpone(false);
  if (!looks_clustered(now)) return;
  round_centers(now.on, now.centers, {}, now.rounded.quantizer, now.operands.centers, now.counters);
  cluster_order order =
      order_by_cluster(now.on, now.labels, now.rows.count, now.operands.centers, now.centers.k);
  row_order_ = std::move(order.rows);
  round_in_order(now.on, now.rows, {row_order_.as<int>()}, now.rounded.quantizer, now.operands.rows);
  bounds_.emplace(now, std::move(order.centers), std::move(order.places));
  next_review_ = schedule_.passes() + 2;  // one pass fills the bounds, and the next tests them
}

void skip_state::review(const pass& now) {
  const skip_counts last = now.on.download(bounds_->counts.as<skip_counts>(), 1).front();
  const double needed =
      tuning::skipping_pays_from(now.wanted == tuning::skipping::eager
                                     ? 0
                                     : tuning::passes_to_list(now.centers.k, now.operands.rows.pitch()));
  const auto pays = [&](std::int64_t pairs) {
    return static_cast<double>(pairs) >= needed * bounds_->bands * bounds_->center_tiles;
  };
  next_review_ = 2 * schedule_.passes();
  if (pays(schedule_.on_trial() ? last.promising : last.skipped)) return;
  bounds_.reset();
  schedule_.postpone(pays(last.promising));
}

void skip_state::plan(const pass& now, const pass_layout& layout) {
  if (!bounds_) return;
  const center_motion motion{{bounds_->last_centers.as<double>(), now.centers.k, now.centers.columns},
                             bounds_->moved.as<bool>(),
                             bounds_->drifts.as<float>()};
  auto* counts = bounds_->counts.as<skip_counts>();
  launch(now.on, {bounds_->center_tiles, tile_rows * partial_sums}, measure_drift_kernel, now.centers,
         layout.centers, now.rounded.quantizer.scale, motion, counts);
  launch(
      now.on, {bounds_->bands, bounds_->band_rows}, plan_band_kernel,
      band_work{now.operands, now.rows.count, now.labels, bounds_->places.as<int>(), &now.counters->extremes,
                motion, bounds_->upper_bounds.as<float>(), std::exchange(bounds_->filled, true)},
      layout, counts);
}

std::optional<double> skip_state::skipped_fraction(const queue& on) const {
  if (!bounds_) return std::nullopt;
  const std::int64_t skipped = on.download(bounds_->counts.as<skip_counts>(), 1).front().skipped;
  return static_cast<double>(skipped) / bounds_->bands / bounds_->center_tiles;
}

}  // namespace tessera::kernels::cuda
