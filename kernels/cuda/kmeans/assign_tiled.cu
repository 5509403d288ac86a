#include "kernels/cuda/kmeans/accumulate.cuh"
#include "kernels/cuda/kmeans/assign_tiled.cuh"
#include "kernels/cuda/kmeans/launch.cuh"

namespace tessera::kernels::cuda {
namespace {

constexpr int threads = 256;
constexpr int side = 16;  // the threads form a square: `side` of them share a row
constexpr int rows_each = 4;
constexpr int block_rows = side * rows_each;
constexpr int slab_width = 32;

/// A slab is padded by one, so that the centers which a warp reads together lie in different banks.
template <int Vectors>
using value_slab = double[Vectors][slab_width + 1];

/// The last vector stands in for those past the end. Columns past the end are zero.
template <int Vectors>
__device__ void load_slab(value_slab<Vectors>& slab, const point_rows& vectors, int first, int column) {
  constexpr int packets = slab_width / partial_sums;
  for (int i = threadIdx.x; i < Vectors * packets; i += threads) {
    double values[partial_sums];
    visit_point(vectors, min(first + i / packets, vectors.count - 1),
                [&](const auto& x) { x.load(column + i % packets * partial_sums, values); });
#pragma unroll
    for (int s = 0; s < partial_sums; ++s) slab[i / packets][i % packets * partial_sums + s] = values[s];
  }
}

__global__ void squared_norms_kernel(point_rows vectors, double* norms) {
  const distance_team team;
  team.for_items(vectors.count, [&](int i) {
    visit_point(vectors, i, [&](const auto& x) {
      const double norm = sum_of_squares(team, vectors.columns, [&](int j) { return x[j]; });
      if (team.lane() == 0) norms[i] = norm;
    });
  });
}

// One block labels 64 rows, against 32 centers and 32 columns at a time.
//
//   registers   sums[4][2][8]             a thread's rows and centers lie 16 apart
//   shared      x[64][32], c[32][32]      widened to float64
template <class Rule>
__global__ void __launch_bounds__(threads, 1)
    assign_tiled_kernel(point_rows rows, point_rows centers, const double* row_norms,
                        const double* center_norms, labeller out) {
  // On Blackwell, two centers' maxima would spill registers.
  constexpr int centers_each = tuning::on_blackwell && Rule::kind == formula::largest ? 1 : 2;
  constexpr int block_centers = side * centers_each;
  __shared__ value_slab<block_rows> x;
  __shared__ value_slab<block_centers> c;
  const lane_team sharing{side};
  const int first_row = blockIdx.x * block_rows;
  const auto row_of = [&](int r) { return static_cast<int>(r * side + threadIdx.x / side); };
  const auto center_of = [&](int i) { return i * side + sharing.lane(); };

  double best[rows_each];
  label_t nearest[rows_each] = {};
#pragma unroll
  for (double& distance : best) distance = HUGE_VAL;

  for (int first_center = 0; first_center < centers.count; first_center += block_centers) {
    double sums[rows_each][centers_each][partial_sums] = {};
    for (int column = 0; column < rows.columns; column += slab_width) {
      __syncthreads();  // every warp has finished with the last slabs
      load_slab(x, rows, first_row, column);
      load_slab(c, centers, first_center, column);
      __syncthreads();
#pragma unroll 1
      for (int j = 0; j < min(slab_width, rows.columns - column); j += partial_sums)
#pragma unroll
        for (int s = 0; s < partial_sums; ++s) {
          if (s == partial_sums / 2) __syncwarp();  // otherwise ptxas hoists loads until it spills
#pragma unroll
          for (int r = 0; r < rows_each; ++r)
#pragma unroll
            for (int i = 0; i < centers_each; ++i)
              sums[r][i][s] = Rule::step(sums[r][i][s], x[row_of(r)][j + s], c[center_of(i)][j + s]);
        }
    }

    double folded[rows_each][centers_each];
#pragma unroll
    for (int r = 0; r < rows_each; ++r)
#pragma unroll
      for (int i = 0; i < centers_each; ++i)
        folded[r][i] = fold<partial_sums>(sums[r][i], [](double a, double b) { return Rule::join(a, b); });
#pragma unroll
    for (int r = 0; r < rows_each; ++r)
#pragma unroll
      for (int i = 0; i < centers_each; ++i) {
        const int center = first_center + center_of(i);
        if (center >= centers.count) continue;
        double distance = folded[r][i];
        if constexpr (Rule::from_dot)
          distance = Rule::finish(distance, row_norms[min(first_row + row_of(r), rows.count - 1)],
                                  center_norms[center]);
        if (distance < best[r]) best[r] = distance, nearest[r] = center;
      }
  }

#pragma unroll
  for (int r = 0; r < rows_each; ++r) {
    const double lowest = sharing.min(best[r]);
    const label_t label = sharing.min(best[r] == lowest ? nearest[r] : INT32_MAX);
    const int row = first_row + row_of(r);
    out.relabel(row, sharing.lane() == 0 && row < rows.count ? label : no_label);
  }
}

class tiled_assigner final : public assigner {
 public:
  explicit tiled_assigner(const queue& on) : on_(on), updater_(on), move_count_(on.allocate<int>(1)) {}

  void assign(const point_rows& rows, const rounded_batch&, const center_table& table, label_t* labels,
              const cluster_sums& sums, bool first_pass) override {
    const point_rows centers = table.as_rows();
    on_.fill(move_count_.data(), 0, move_count_.size());
    visit_formula(table.formula, [&]<class Rule>(Rule) {
      if constexpr (Rule::from_dot) {
        compute_squared_norms(rows, row_norms_);
        compute_squared_norms(centers, center_norms_);
      }
      if constexpr (Rule::kind != formula::squares)
        updater_.label_and_update(
            rows, labels, sums, first_pass, move_count_.as<int>(), [&](const labeller& out) {
              launch(on_, {ceil_div(rows.count, block_rows), threads}, assign_tiled_kernel<Rule>, rows,
                     centers, row_norms_.as<const double>(), center_norms_.as<const double>(), out);
            });
    });
  }

 private:
  void compute_squared_norms(const point_rows& vectors, buffer& norms) const {
    on_.reserve<double>(norms, vectors.count);
    launch(on_, striding(index_t{vectors.count} * partial_sums), squared_norms_kernel, vectors,
           norms.as<double>());
  }

  const queue& on_;
  sum_updater updater_;
  buffer move_count_;
  buffer row_norms_;
  buffer center_norms_;
};

}  // namespace

std::unique_ptr<assigner> make_tiled(const queue& on) { return std::make_unique<tiled_assigner>(on); }

}  // namespace tessera::kernels::cuda
