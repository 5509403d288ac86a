// Every row of the GPU's tuning table gives the oracle's labels, whichever shapes it is meant for.
#include "kernels/cuda/tuning.hpp"

#include <cuda_runtime_api.h>

#include "tests/gpu/tuned.hpp"

namespace tessera::testing {
namespace {

namespace tuning = kernels::cuda::tuning;

/// With each row that this GPU can run.
void expect_exact_labels(const matrix& points, const matrix& centers, bool persistent_grids_only = false) {
  for (const tuning::screen_row& row : tuning::screen_rows) {
    if (!row.runs_on(list_gpus().front().compute_capability)) continue;
    if (persistent_grids_only && row.kernel != tuning::screen_kernel::wgmma) continue;
    SCOPED_TRACE(::testing::Message() << row.name << ", " << points.rows() << " x " << points.columns()
                                      << ", k " << centers.rows());
    expect_exact(points, fit_with(row.name, points, {.initial_centers = centers, .max_iterations = 0}));
  }
}

// Stages of every length, whole and ragged; rows resident and streamed; even and uneven parts of the centers.
TEST(GpuTuning, EveryShapeOfStage) {
  TESSERA_NEEDS_GPU();
  for (const auto& [columns, k] :
       {std::pair{20, 260}, {64, 260}, {96, 130}, {128, 130}, {150, 130}, {220, 130}, {270, 260}})
    expect_exact_labels(make_blobs({k + 1, columns}), make_blobs({.rows = k, .columns = columns, .seed = 2}));
}

// Enough rows that every block of a persistent grid takes several items, and so laps its rings.
TEST(GpuTuning, MoreRowsThanTheGridHolds) {
  TESSERA_NEEDS_GPU();
  int multiprocessors = 0;
  ASSERT_EQ(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0), cudaSuccess);
  for (const auto& [columns, items, k] : {std::array{10, 5, 130}, {130, 1, 130}, {260, 1, 9}})
    expect_exact_labels(make_blobs({(multiprocessors * items + 1) * 256 - 130, columns}),
                        make_blobs({.rows = k, .columns = columns, .seed = 2}), true);
}

// Scores that should be zero come out on either side of it, where their bits order in reverse.
TEST(GpuTuning, RowsThatAlmostEqualSeveralCenters) {
  TESSERA_NEEDS_GPU();
  const blobs shape{200, 40, dtype::float64, 60, 1e-4, 1};
  const matrix points = make_blobs(shape);
  expect_exact_labels(
      points, make_rows(shape.type, 150, shape.columns, [&](index_t i, index_t j) { return points(i, j); }));
}

TEST(GpuTuningTable, HasAnAutomaticRowForEveryGpu) {
  for (const int sm : {75, 80, 86, 89, 90, 100, 120})
    for (const int k : {1, 64, 65, 1 << 20}) {
      const tuning::screen_row& row = tuning::choose_screen_row("", sm, k);
      EXPECT_TRUE(row.automatic && row.runs_on(sm) && k <= row.max_k) << row.name;
    }
}

TEST(GpuTuningTable, RefusesARowThatTheGpuCannotRun) {
  expect_refusal([] { tuning::choose_screen_row("wgmma", 80, 9); },
                 "sm_80 has no tuning 'wgmma'; it has narrow");
  expect_refusal([] { tuning::choose_skipping("wide:always"); }, "'eager' or 'never', not 'always'");
  TESSERA_NEEDS_GPU();
  expect_refusal([] { fit_with("fastest", make_blobs({50, 20}), {.k = 2}); }, "no tuning 'fastest'");
}

}  // namespace
}  // namespace tessera::testing
