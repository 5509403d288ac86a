// Every row of the GPU's tuning table gives the oracle's labels, whichever shapes it is meant for.
#include "kernels/cuda/kmeans/tuning.hpp"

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
    // These two differ from others only in which rows stay resident.
    if (row.name.starts_with("ada") && list_gpus().front().compute_capability == 90) continue;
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

// screen_mma.cu asserts that each of these leaves room for two blocks.
TEST(GpuTuningTable, ChoosesByTheSharedMemoryOfEachGpu) {
  struct choices {
    int sm;
    int shared_kib;
    std::string_view few_centers, narrow_rows, wide_rows;
  };
  for (const choices& gpu : {choices{75, 64, "turing", "turing", "turing"},
                             {80, 164, "narrow", "ampere", "ampere"},
                             {86, 100, "narrow", "ada", "ada-narrow"},
                             {89, 100, "narrow", "ada", "ada-narrow"},
                             {90, 228, "narrow", "wgmma", "wgmma"},
                             {100, 228, "narrow", "wide", "wide"},
                             {120, 100, "narrow", "ada", "ada-narrow"}}) {
    const auto choice = [&](int k, int columns) {
      return tuning::choose_screen_row("", {gpu.sm, gpu.shared_kib, k, columns}).name;
    };
    EXPECT_EQ(choice(64, 4096), gpu.few_centers) << gpu.sm;
    EXPECT_EQ(choice(65, 64), gpu.narrow_rows) << gpu.sm;
    EXPECT_EQ(choice(1 << 20, 65), gpu.wide_rows) << gpu.sm;
  }
}

TEST(GpuTuningTable, RefusesARowThatTheGpuCannotRun) {
  expect_refusal([] { tuning::choose_screen_row("wgmma", {80, 164, 9, 9}); },
                 "sm_80 has no tuning 'wgmma'; it has narrow");
  expect_refusal([] { tuning::choose_skipping("wide:always"); }, "'eager' or 'never', not 'always'");
  TESSERA_NEEDS_GPU();
  expect_refusal([] { fit_with("fastest", make_blobs({50, 20}), {.k = 2}); }, "no tuning 'fastest'");
}

}  // namespace
}  // namespace tessera::testing
