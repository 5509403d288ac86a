// The seam between the k-means loop and a device: the steps that kernels/cpu and kernels/cuda both supply.
// A step runs in the order of its queue, on that device's memory, and gives the same bits on either.
#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "host/runtime/queue.hpp"
#include "kernels/common/kmeans/merge.hpp"
#include "kernels/common/kmeans/move_center.hpp"
#include "kernels/common/kmeans/sample.hpp"
#include "kernels/common/kmeans/screen.hpp"
#include "kernels/common/kmeans/seed.hpp"
#include "kernels/common/kmeans/validate.hpp"
#include "kernels/common/kmeans/views.hpp"

namespace tessera::kernels {

struct assign_plan {
  int k;
  int columns;
  index_t rows;
  kernels::formula formula;
  int most_passes;                   ///< how often a 16-bit copy, or an order of the rows, could be used
  bool bound = true;                 ///< see `screen_bound::enabled`
  std::string_view gpu_tuning = {};  ///< a row of kernels/cuda/kmeans/tuning.hpp to use, whatever the shape
};

/// A back end keeps its state for a batch, such as distance bounds, in here from one pass to the next.
struct batch_cache {
  virtual ~batch_cache() = default;
};

/// A batch's 16-bit copy, and the quantizer that made it.
struct rounded_batch {
  void* copy = nullptr;
  kernels::quantizer quantizer = {};
  std::unique_ptr<batch_cache>* cache = nullptr;  ///< null unless the copy is kept between passes
  index_t cache_bytes_per_row = 0;                ///< what the memory budget leaves for the cache
};

/// Finds each row's nearest center, and keeps the clusters' sums in step with the labels.
class assigner {
 public:
  virtual ~assigner() = default;

  /// Overwrites `labels`, and moves each row whose label changes from one sum to the other.
  /// `first_pass` says that every label is `no_label`.
  virtual void assign(const point_rows& rows, const rounded_batch& rounded, const center_table& centers,
                      label_t* labels, const cluster_sums& sums, bool first_pass) = 0;

  /// Names the kernel in use, where a back end has several.
  virtual std::string kernel_name() const { return {}; }

  /// Returns whether a fit should verify a sample of this kernel's labels before it returns them.
  virtual bool wants_spot_check() const { return false; }
  /// Verifies a sample of the labels. After a failure, later assigners on this device use a plainer kernel.
  virtual bool spot_check(const point_rows&, const center_table&, const label_t* /*labels*/) { return true; }
};

/// Returns whether reference distances to every center are faster than the screen.
using prefers_direct_step = bool(const assign_plan&);
using make_assigner_step = std::unique_ptr<assigner>(const queue&, const assign_plan&);

/// Returns the size of a 16-bit copy in bytes.
using copy_bytes_step = index_t(int rows, int columns);
using round_rows_step = void(const queue&, const point_rows&, const rounded_batch& out);

/// Writes the `usable_norm` of each row.
using compute_norms_step = void(const queue&, const point_rows&, double* norms);

/// Merges the statistics of the points' values into `found`.
using validate_step = void(const queue&, const point_rows&, value_limits, value_stats* found);

/// Copies row `wanted[i]` to point i of `out`, for i from `begin` to `end`. Those rows are all in the batch.
using gather_step = void(const queue&, const point_rows&, const index_t* wanted, int begin, int end,
                         point_panels out);

/// Copies whole rows of any type from one place to another.
using copy_rows_step = void(const queue&, const row_moves&);

/// Finds, for each query center, the other center that it costs least to merge with.
using find_partners_step = void(const queue&, const partner_search&, merge_partner* partners);

/// Runs `move_center` for each cluster of the range, and writes how far each lowered the inertia.
using move_centers_step = void(const queue&, const center_range&, const center_state&, double* gains);

/// Writes each row's reference distance to its own center, times `factor`.
using compute_distances_step = void(const queue&, const point_rows&, const label_t* labels,
                                    const center_table&, double factor, double* distances);

/// Adds weight * distance of each row to the exact sum in `limbs`.
using add_distances_step = void(const queue&, const point_rows&, const double* distances, limb_grid,
                                std::int64_t* limbs);

/// Writes each cluster's farthest row of positive weight. `farthest` must start as `far_row{}`.
using find_farthest_step = void(const queue&, const point_rows&, const label_t* labels,
                                const double* distances, int k, far_row* farthest);

/// Counts the priorities above zero into `priority_bins` bins. `distances` may be null.
using count_priorities_step = void(const queue&, const point_rows&, const double* distances, random_stream,
                                   std::int64_t* bins);

/// Appends the rows that the rule takes to `out`, in any order. `count` counts them, even past `capacity`.
using collect_sample_step = void(const queue&, const point_rows&, const double* distances, const sample_rule&,
                                 sampled_row* out, index_t capacity, std::int64_t* count);

/// Chooses seed number `step` from the candidates, and draws the next ones.
using choose_seed_step = void(const queue&, const greedy_state&, int step);

struct backend {
  prefers_direct_step* prefers_direct;
  make_assigner_step* make_direct;
  make_assigner_step* make_screened;
  copy_bytes_step* copy_bytes;
  round_rows_step* round_rows;
  compute_norms_step* compute_norms;
  validate_step* validate;
  gather_step* gather;
  copy_rows_step* copy_rows;
  find_partners_step* find_partners;
  move_centers_step* move_centers;
  compute_distances_step* compute_distances;
  add_distances_step* add_distances;
  find_farthest_step* find_farthest;
  count_priorities_step* count_priorities;
  collect_sample_step* collect_sample;
  choose_seed_step* choose_seed;

  bool screens(const assign_plan& plan) const {
    return plan.formula == formula::squares && !prefers_direct(plan);
  }
};

const backend& backend_for(device where);

/// Runs `task(i)` for each i below `count`, `at_once` at a time, as jobs that share their launches on a GPU.
void run_batched(const queue& on, index_t count, int at_once, const std::function<void(index_t)>& task);

/// Declares the steps in the current namespace, and `steps`, the table of them.
#define TESSERA_DECLARE_BACKEND                                                                          \
  prefers_direct_step prefers_direct;                                                                    \
  make_assigner_step make_direct;                                                                        \
  make_assigner_step make_screened;                                                                      \
  copy_bytes_step copy_bytes;                                                                            \
  round_rows_step round_rows;                                                                            \
  compute_norms_step compute_norms;                                                                      \
  validate_step validate;                                                                                \
  gather_step gather;                                                                                    \
  copy_rows_step copy_rows;                                                                              \
  find_partners_step find_partners;                                                                      \
  move_centers_step move_centers;                                                                        \
  compute_distances_step compute_distances;                                                              \
  add_distances_step add_distances;                                                                      \
  find_farthest_step find_farthest;                                                                      \
  count_priorities_step count_priorities;                                                                \
  collect_sample_step collect_sample;                                                                    \
  choose_seed_step choose_seed;                                                                          \
  inline constexpr backend steps {                                                                       \
    prefers_direct, make_direct, make_screened, copy_bytes, round_rows, compute_norms, validate, gather, \
        copy_rows, find_partners, move_centers, compute_distances, add_distances, find_farthest,         \
        count_priorities, collect_sample, choose_seed                                                    \
  }

namespace cpu {
TESSERA_DECLARE_BACKEND;
}
namespace cuda {
TESSERA_DECLARE_BACKEND;
}

#undef TESSERA_DECLARE_BACKEND

}  // namespace tessera::kernels
