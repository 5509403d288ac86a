// Labels rows by the tensor-core screen: the two lowest scores of a row either prove its label or send it
// to the recheck.
#include <cfloat>

#include "kernels/backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/recheck.cuh"
#include "kernels/cuda/screen.cuh"

namespace tessera::kernels::cuda {
namespace {

/// Everything that a call starts at zero, side by side for one memset.
struct tallies {
  center_extremes extremes;
  int undecided;
  int moves;
};

/// The highest score that a rival of the row's best center can have.
__device__ float score_limit(const product_operands& operands, const center_extremes& extremes, bool bounded,
                             int row, const two_lowest& found) {
  // No partial sum exceeds `span`. Tensor cores truncate, so each addition gets four times float32's unit
  // roundoff; the eight extra additions stand for the norms and this function's own arithmetic.
  const float root = sqrtf(operands.rows.half_norms[row]) + sqrtf(extremes.half_norm);
  const float span = root * root;
  const screen_bound bound{extremes.residual, static_cast<float>(operands.rows.pitch() + 8) * 0x1p-22F * span,
                           bounded};

  const float best_residual =
      found.best < found.second ? operands.centers.residuals[found.where] : extremes.upper_residual;
  const float limit = bound.limit(__int_as_float(found.best), operands.rows.residuals[row], best_residual);
  return fminf(limit, FLT_MAX);  // below the padding centers
}

// A thread for each row.
__global__ void __launch_bounds__(tuning::block_threads)
    certify_kernel(product_operands operands, int rows, screen_findings findings,
                   const center_extremes* extremes, bool bounded, labeller out, undecided_list undecided) {
  const auto row = static_cast<int>(grid_thread());
  label_t proved = no_label;
  float limit = 0;
  if (row < rows) {
    const two_lowest found = findings.among_all(row);
    limit = score_limit(operands, *extremes, bounded, row, found);
    if (!bounded || __int_as_float(found.second) > limit) proved = found.where;
  }
  out.relabel(row, proved);
  block_append(undecided.rows, undecided.count, row < rows && proved == no_label, undecided_row{row, limit});
}

class screened_assigner final : public assigner {
 public:
  screened_assigner(const queue& on, const assign_plan& plan)
      : on_(on),
        plan_(plan),
        tuned_(tuning::choose_screen_row(plan.gpu_tuning, compute_capability(on), plan.k)),
        center_memory_(on.allocate<std::byte>(rounded_vectors::bytes_for(plan.k, plan.columns))),
        tallies_(on.allocate<tallies>(1)),
        keeper_(on) {}

  void assign(const point_rows& rows, const rounded_batch& rounded, const center_table& centers,
              label_t* labels, const cluster_sums& sums, bool first_pass) override {
    const product_operands operands{{rounded.copy, rows.count, rows.columns},
                                    {center_memory_.data(), plan_.k, plan_.columns},
                                    plan_.columns <= tuned_.resident_columns};
    auto* counts = tallies_.as<tallies>();
    on_.fill(counts, 0, sizeof(tallies));
    round_centers(on_, centers, rounded.frame, operands.centers, &counts->extremes);
    const screen_findings findings = screen(operands);

    on_.reserve<undecided_row>(undecided_, rows.count);
    const undecided_list undecided{undecided_.as<undecided_row>(), &counts->undecided};
    keeper_.keep_in_step(rows, labels, sums, first_pass, &counts->moves, [&](const labeller& out) {
      launch(on_, {ceil_div(rows.count, tuning::block_threads)}, certify_kernel, operands, rows.count,
             findings, &counts->extremes, plan_.bound, out, undecided);
      recheck(on_, rows, centers, operands, undecided, out, sums.rechecked());
    });
  }

 private:
  screen_findings screen(const product_operands& operands) {
    const int parts = std::min(
        {ceil_div(plan_.columns, tuning::columns_per_part), tuned_.max_parts, operands.centers.tiles()});
    on_.reserve<int>(findings_, index_t{operands.rows.count} * parts * screen_findings::fields);
    const screen_findings findings{findings_.as<int>(), operands.rows.count, parts};
    if (tuned_.kernel == tuning::screen_kernel::wgmma)
      screen_with_wgmma(on_, tuned_, operands, findings);
    else
      screen_with_mma(on_, tuned_, operands, plan_.k, findings);
    return findings;
  }

  const queue& on_;
  assign_plan plan_;
  const tuning::screen_row& tuned_;

  buffer center_memory_;
  buffer tallies_;
  buffer findings_;
  buffer undecided_;
  sum_keeper keeper_;
};

}  // namespace

std::unique_ptr<assigner> make_screened(const queue& on, const assign_plan& plan) {
  return std::make_unique<screened_assigner>(on, plan);
}

}  // namespace tessera::kernels::cuda
