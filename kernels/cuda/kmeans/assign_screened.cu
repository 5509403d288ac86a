// Labels rows by the tensor-core screen. A row's two lowest scores prove its label or send it to the recheck.
#include <cfloat>

#include <tessera/error.hpp>

#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/recheck.cuh"
#include "kernels/cuda/kmeans/screen_guard.cuh"
#include "kernels/cuda/kmeans/skipping.cuh"

namespace tessera::kernels::cuda {
namespace {

/// Returns the highest score that a candidate for the row can have. `best` is the best center's place.
__device__ float score_limit(const product_operands& operands, const center_extremes& extremes, bool bounded,
                             int place, const two_lowest& found, int best) {
  const screen_bound bound{extremes.residual, score_error(operands, extremes, place), bounded};
  const float residual = operands.rows.residuals[place];
  const auto limit_with = [&](float best_residual) {
    return fminf(bound.limit(__int_as_float(found.best), residual, best_residual), FLT_MAX);  // below padding
  };
  // The widest residual proves most rows, and spares them a scattered read.
  const float loose = limit_with(extremes.upper_residual);
  if (__int_as_float(found.second) > loose || found.best == found.second) return loose;
  return limit_with(operands.centers.residuals[best]);
}

// A thread takes one row. A row whose band was scored against no center keeps its label.
__global__ void __launch_bounds__(tuning::certify_threads)
    certify_kernel(product_operands operands, int rows, screen_results results, pass_layout layout,
                   pass_counters* counters, bool bounded, labeller out, undecided_row* undecided) {
  __shared__ center_extremes extremes;
  if (threadIdx.x == 0) extremes = counters->extremes;
  __syncthreads();

  const auto place = static_cast<int>(grid_thread());
  const tile_lower_bounds& bounds = layout.bounds;
  const int band = bounds.skips() ? place / bounds.band_rows : 0;
  const bool scored = place < rows && (!bounds.skips() || bounds.lengths[band] > 0);
  label_t proved = no_label;
  float limit = 0;
  if (scored) {
    const two_lowest found = results.among_all(place);
    const int best = tile_list{bounds.skips() ? bounds.list(band) : nullptr}.place(found.where);
    limit = score_limit(operands, extremes, bounded, place, found, best);
    if (!bounded || __int_as_float(found.second) > limit) proved = layout.centers[best];
  }
  out.relabel(proved != no_label ? layout.rows[place] : 0, proved);
  block_append(undecided, &counters->undecided, scored && proved == no_label, undecided_row{place, limit});
}

class screened_assigner final : public assigner {
 public:
  screened_assigner(const queue& on, const assign_plan& plan, guarded_screen& fastest)
      : on_(on),
        plan_(plan),
        fastest_(fastest),
        problem_(tuning::problem_on(on.where().ordinal, plan.k, plan.columns)),
        wanted_(tuning::choose_screen_row(plan.gpu_tuning, problem_)),
        tuned_(trusted_row()),
        skipping_(tuning::choose_skipping(plan.gpu_tuning)),
        center_memory_(on.allocate<std::byte>(rounded_vectors::bytes_for(plan.k, plan.columns))),
        counters_(on.zeros<pass_counters>(1)),
        updater_(on) {}

  void assign(const point_rows& rows, const rounded_batch& rounded, const center_table& centers,
              label_t* labels, const cluster_sums& sums, bool first_pass) override {
    const product_operands operands{{rounded.copy, rows.count, rows.columns},
                                    {center_memory_.data(), plan_.k, plan_.columns},
                                    plan_.columns <= tuned_.resident_columns};
    auto* counters = counters_.as<pass_counters>();
    const skip_state::pass now{on_,
                               rows,
                               rounded,
                               centers,
                               labels,
                               operands,
                               counters,
                               band_rows_of(tuned_.kernel),
                               plan_.most_passes,
                               skipping_};
    skip_state* cache = skip_state::of(now);
    if (cache != nullptr && first_pass) cache->restart();
    const pass_layout layout = cache != nullptr ? cache->begin(now) : pass_layout{};
    round_centers(on_, centers, layout.centers, rounded.quantizer, operands.centers, counters);
    if (cache != nullptr) cache->plan(now, layout);
    const screen_results results = screen(operands, layout.bounds);

    on_.reserve<undecided_row>(undecided_, rows.count);
    auto* undecided = undecided_.as<undecided_row>();
    updater_.label_and_update(rows, labels, sums, first_pass, &counters->moves, [&](const labeller& out) {
      launch(on_, {ceil_div(rows.count, tuning::certify_threads), tuning::certify_threads}, certify_kernel,
             operands, rows.count, results, layout, counters, plan_.bound, out, undecided);
      recheck(on_, tuned_, {rows, centers, operands, layout, undecided, counters, sums.rechecked()}, out);
    });
  }

  std::string kernel_name() const override {
    std::string name(tuned_.name);
    if (!uses_wgmma()) name += " (mma.sync)";
    if (&tuned_ != &wanted_) name += ", since wgmma failed a test on this GPU";
    return name;
  }

  bool wants_spot_check() const override { return uses_wgmma() && plan_.bound; }
  bool spot_check(const point_rows& rows, const center_table& centers, const label_t* labels) override {
    return fastest_.spot_check(on_, rows, centers, labels);
  }

 private:
  bool uses_wgmma() const { return tuned_.kernel == tuning::screen_kernel::wgmma; }

  const tuning::screen_row& trusted_row() const {
    if (wanted_.kernel != tuning::screen_kernel::wgmma || fastest_.trusted(on_, wanted_, plan_.columns))
      return wanted_;
    if (!tuning::row_name_in(plan_.gpu_tuning).empty())
      throw device_error(
          "TESSERA_GPU_TUNING: wgmma failed a test on this GPU, or the build has no code for 90a");
    return tuning::plain_screen_row(problem_);
  }

  screen_results screen(const product_operands& operands, const tile_lower_bounds& bounds) {
    const int parts = std::min(
        {ceil_div(plan_.columns, tuning::columns_per_part), tuned_.max_parts, operands.centers.tiles()});
    on_.reserve<int>(results_, index_t{operands.rows.count} * parts * screen_results::fields);
    const screen_results results{results_.as<int>(), operands.rows.count, parts};
    (uses_wgmma() ? fastest_.kernel() : screen_with_mma)(on_, tuned_, {operands, plan_.k, bounds, results});
    return results;
  }

  const queue& on_;
  assign_plan plan_;
  guarded_screen& fastest_;
  tuning::screen_problem problem_;
  const tuning::screen_row& wanted_;
  const tuning::screen_row& tuned_;
  tuning::skipping skipping_;

  buffer center_memory_;
  buffer counters_;
  buffer results_;
  buffer undecided_;
  sum_updater updater_;
};

}  // namespace

std::unique_ptr<assigner> make_screened_with(const queue& on, const assign_plan& plan,
                                             guarded_screen& fastest) {
  return std::make_unique<screened_assigner>(on, plan, fastest);
}

std::unique_ptr<assigner> make_screened(const queue& on, const assign_plan& plan) {
  static guarded_screen wgmma(screen_with_wgmma);
  return make_screened_with(on, plan, wgmma);
}

}  // namespace tessera::kernels::cuda
