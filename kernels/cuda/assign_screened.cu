// Labels rows by the tensor-core screen: the two lowest scores of a row either prove its label or send it
// to the recheck. Scores live in registers only.
#include <cfloat>

#include "kernels/backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/recheck.cuh"
#include "kernels/cuda/two_lowest.cuh"

namespace tessera::kernels::cuda {
namespace {

/// The highest score that a rival of the row's best center can have.
__device__ float score_limit(const product_operands& operands, const center_extremes& extremes, bool bounded,
                             int row, const two_lowest& found) {
  const float half_norm = operands.rows.half_norms[row];
  // No partial sum exceeds `span`. Tensor cores truncate, so each addition gets four times float32's unit
  // roundoff; the eight extra additions stand for the norms and this function's own arithmetic.
  const float root = sqrtf(half_norm) + sqrtf(extremes.half_norm);
  const float span = root * root;
  const screen_bound bound{extremes.residual, static_cast<float>(operands.rows.pitch + 8) * 0x1p-22F * span,
                           bounded};

  const float best_residual =
      found.best < found.second ? operands.centers.residuals[found.where] : extremes.upper_residual;
  const float limit = bound.limit(half_norm + found.best, operands.rows.residuals[row], best_residual);
  return fminf(fmaxf(limit - half_norm, found.best), FLT_MAX);  // below the padding centers
}

// One block labels 128 consecutive rows.
template <int Width>
__global__ void __launch_bounds__(product_threads, 2)
    screen_kernel(product_operands operands, int rows, const center_extremes* extremes, bool bounded,
                  labeller out, undecided_list undecided) {
  extern __shared__ uint4 product_storage[];
  const int first = blockIdx.x * tile_rows;

  score_tracker trackers[rows_per_lane];
  product<Width>(product_storage, operands, [&](int i) {
    return first + i;
  }).sweep([&](const tile_scores<Width>& scores, int first_center) {
#pragma unroll
    for (int r = 0; r < rows_per_lane; ++r) trackers[r].take(scores, r, first_center);
  });

  // Four lanes share four rows, so each certifies one.
  const int own = lane_id() % rows_per_lane;
  two_lowest found;
#pragma unroll
  for (int r = 0; r < rows_per_lane; ++r) {
    const two_lowest finished = trackers[r].finish();
    if (r == own) found = finished;
  }

  const int row = first + threadIdx.x - lane_id() + warp_row_of(own);
  const bool exists = row < rows;
  const float limit = exists ? score_limit(operands, *extremes, bounded, row, found) : 0;
  const bool proved = found.second > limit;
  out.relabel(row, exists && proved ? found.where : no_label);
  warp_append(undecided.rows, undecided.count, exists && !proved, undecided_row{row, limit});
}

class screened_assigner final : public assigner {
 public:
  screened_assigner(const queue& on, const assign_plan& plan)
      : on_(on),
        plan_(plan),

        width_(tuning::tile_centers(compute_capability(on), plan.k)),
        rows_resident_(plan.columns <= tuning::resident_columns(compute_capability(on))),
        center_memory_(on.allocate<std::byte>(rounded_vectors::bytes_for(plan.k, width_, plan.columns))),
        extremes_(on.allocate<center_extremes>(1)),
        undecided_count_(on.allocate<int>(1)),
        keeper_(on) {}

  void assign(const point_rows& rows, const rounded_batch& rounded, const center_table& centers,
              label_t* labels, const cluster_sums& sums, bool first_pass) override {
    const product_operands operands{
        {rounded.copy, rows.count, tile_rows, rows.columns}, rounded_centers(), rows_resident_};
    round_centers(on_, centers, rounded.frame, operands.centers, extremes_.as<center_extremes>());
    on_.reserve<undecided_row>(undecided_, rows.count);
    on_.fill(undecided_count_.data(), 0, undecided_count_.size());
    const undecided_list undecided{undecided_.as<undecided_row>(), undecided_count_.as<int>()};

    keeper_.keep_in_step(rows, labels, sums, first_pass, [&](const labeller& out) {
      if (width_ == 64)
        screen<64>(operands, rows.count, out, undecided);
      else
        screen<128>(operands, rows.count, out, undecided);
      recheck(on_, rows, centers, operands, undecided, out, sums.rechecked());
    });
  }

 private:
  rounded_vectors rounded_centers() const { return {center_memory_.data(), plan_.k, width_, plan_.columns}; }

  template <int Width>
  void screen(const product_operands& operands, int rows, const labeller& out,
              undecided_list undecided) const {
    launch(on_, {operands.rows.count / tile_rows, product_threads, product<Width>::shared_bytes(operands)},
           screen_kernel<Width>, operands, rows, extremes_.as<const center_extremes>(), plan_.bound, out,
           undecided);
  }

  const queue& on_;
  assign_plan plan_;

  int width_;
  bool rows_resident_;

  buffer center_memory_;
  buffer extremes_;
  buffer undecided_count_;
  buffer undecided_;
  sum_keeper keeper_;
};

}  // namespace

std::unique_ptr<assigner> make_screened(const queue& on, const assign_plan& plan) {
  return std::make_unique<screened_assigner>(on, plan);
}

}  // namespace tessera::kernels::cuda
