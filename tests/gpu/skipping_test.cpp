// The GPU skips whole products where rows are clustered, and no label shows it.
#include <random>
#include <ranges>

#include "host/kmeans/clustering.hpp"
#include "kernels/cuda/kmeans/skip_cache.hpp"
#include "tests/gpu/tuned.hpp"
#include "tests/kmeans/oracle.hpp"

namespace tessera::testing {
namespace {

/// Steps through passes on the GPU, and checks the labels of each against the oracle.
class stepper {
 public:
  stepper(const std::string& tuning, const matrix& points, int k, std::size_t memory = 0)
      : points_(points),
        work_(tuned_job(tuning, ranks_, memory)),
        source_(points),
        data_(*work_, source_, shape_of_job(*work_, source_),
              assigner::plan(*work_, shape_of_job(*work_, source_), {.k = k})) {
    data_.validate_all();
    start(k);
  }

  /// From the first rows.
  void start(int k) {
    clusters_.emplace(
        data_,
        checked_centers(work_->queue, "", points_.view().slice(0, k), dtype::float32, metric::euclidean),
        dtype::float32);
    assign();
  }

  /// Returns the fraction of the products that the pass skipped, if skipping is on.
  std::optional<double> assign() {
    clusters_->assign();
    const matrix centers = clusters_->centers().download().to_matrix(dtype::float32);
    EXPECT_EQ(labels(), oracle::label(points_, centers).labels);
    std::optional<double> skipped;
    data_.for_each({}, [&](const kernels::point_rows& rows) {
      const kernels::rounded_batch narrow = clusters_->assigner().narrow_copy(rows);
      if (narrow.cache != nullptr && *narrow.cache)
        skipped = static_cast<kernels::cuda::skip_cache&>(**narrow.cache).skipped_fraction(work_->queue);
    });
    return skipped;
  }

  std::optional<double> iterate(int times) {
    std::optional<double> skipped;
    for (int i = 0; i < times; ++i) {
      clusters_->move_centers();
      skipped = assign();
    }
    return skipped;
  }

  std::vector<double> center(int index) {
    return std::ranges::to<std::vector>(clusters_->centers().download()[index]);
  }
  void put(int index, const std::vector<double>& center) {
    center_matrix one(0, data_.shape().columns);
    one.append(center);
    clusters_->centers().set(index, one);
  }

  /// After this, any score would be wrong.
  void erase_copy() {
    data_.for_each({}, [&](const kernels::point_rows& rows) {
      const kernels::rounded_batch narrow = clusters_->assigner().narrow_copy(rows);
      work_->queue.fill(narrow.copy, 0, work_->backend.copy_bytes(rows.count, rows.columns));
    });
  }

 private:
  std::vector<label_t> labels() {
    std::vector<label_t> all;
    clusters_->labels().read({.points = false}, [&](const kernels::point_rows& rows, const label_t* own) {
      std::ranges::copy(work_->queue.download(own, rows.count), std::back_inserter(all));
    });
    return all;
  }

  const matrix& points_;
  alone ranks_;
  std::unique_ptr<job> work_;
  memory_source source_;
  dataset data_;
  std::optional<clustering> clusters_;
};

/// Rows near a line, in no order. Its pieces are far apart, and their neighbours compete.
matrix along_a_line(index_t rows, index_t columns, unsigned seed = 1) {
  const matrix noise = make_blobs({.rows = rows, .columns = columns, .seed = seed});
  return make_rows(dtype::float32, rows, columns, [&](index_t i, index_t j) {
    return std::fmod(static_cast<double>(i) * 0.618034, 1) * static_cast<double>(20 + j % 5) +
           0.3 * noise(i, j);
  });
}

/// One row of the tuning table for each kernel that this GPU runs.
std::vector<std::string> eager_tunings() {
  std::vector<std::string> names{":eager", "narrow:eager"};
  if (list_gpus().front().compute_capability == 90) names.emplace_back("wgmma:eager");
  return names;
}

TEST(GpuSkipping, SurvivesCentersThatLeapTieOrLeaveTheBall) {
  TESSERA_NEEDS_GPU();
  const matrix points = along_a_line(1100, 12);
  for (const std::string& tuning : eager_tunings()) {
    SCOPED_TRACE(tuning);
    stepper run(tuning, points, 420);
    EXPECT_GT(run.iterate(3), 0.3);

    // Each leaps into a tile that was skipped, and ties there with a center of higher or lower index.
    run.put(0, run.center(401));
    run.put(419, run.center(7));
    run.assign();
    std::vector<double> far = run.center(5);
    far[0] = 1e30;
    run.put(5, far);
    run.assign();
    run.put(5, run.center(6));
    run.assign();
    EXPECT_GT(run.iterate(2), 0.3);
  }
}

// No single move uses up the lower bound, so the small drifts must add up.
TEST(GpuSkipping, NoticesACenterThatCreeps) {
  TESSERA_NEEDS_GPU();
  const matrix points = along_a_line(800, 12);
  stepper run(":eager", points, 390);
  run.iterate(2);
  std::vector<double> center = run.center(0);
  for (int step = 0; step < 12; ++step) {
    for (int j = 0; j < 12; ++j) center[j] += (20 + j % 5) / 12.5;
    run.put(0, center);
    EXPECT_GT(run.assign(), 0.2);
  }
}

TEST(GpuSkipping, TakesNoScoreWhereNoCenterMoved) {
  TESSERA_NEEDS_GPU();
  const matrix points = along_a_line(600, 12);
  for (const std::string& tuning : eager_tunings()) {
    stepper run(tuning, points, 260);
    EXPECT_EQ(run.iterate(1), 0);
    run.erase_copy();
    EXPECT_EQ(run.assign(), 1) << tuning;
  }
}

TEST(GpuSkipping, KeepsItsOrderForAnotherK) {
  TESSERA_NEEDS_GPU();
  const matrix points = along_a_line(900, 12);
  stepper run(":eager", points, 400);
  EXPECT_GT(run.iterate(2), 0.2);
  run.start(20);
  EXPECT_EQ(run.iterate(1), std::nullopt);
  run.start(390);
  EXPECT_GT(run.iterate(2), 0.2);
}

TEST(GpuSkipping, StaysOffWhereItCannotPayOrFit) {
  TESSERA_NEEDS_GPU();
  const matrix structureless = make_blobs({1500, 48});
  EXPECT_EQ(stepper(":eager", structureless, 130).iterate(1), std::nullopt);

  const matrix line = along_a_line(600, 12);
  EXPECT_EQ(stepper("", line, 130).iterate(1), std::nullopt);
  EXPECT_EQ(stepper(":never", line, 130).iterate(1), std::nullopt);
  // A row takes 172 bytes with its copy, label and scratch, and its part of the cache 70 more.
  EXPECT_EQ(stepper(":eager", line, 130, 600 * 200).iterate(1), std::nullopt);
  EXPECT_NE(stepper(":eager", line, 130, 600 * 260).iterate(1), std::nullopt);
}

// Every row is near its center, but a cluster is too small to fill a band, and as far from one as from any.
TEST(GpuSkipping, GivesUpAfterATrialThatSavesNothing) {
  TESSERA_NEEDS_GPU();
  const matrix points = make_blobs({512, 40, dtype::float32, 256, 0.05, 1});
  stepper run("narrow:eager", points, 256);
  std::mt19937 random(1);
  std::optional<double> skipped;
  for (int pass = 1; pass <= 3; ++pass) {
    for (int index = 0; index < 256; index += 8) run.put(index, run.center(static_cast<int>(random() % 256)));
    skipped = run.assign();
    EXPECT_EQ(skipped.has_value(), pass < 3);
  }
}

// Rows of one stage and of several, resident and streamed, with parts of the list that are empty.
TEST(GpuSkipping, GivesTheCpusBitsForEveryShapeOfStage) {
  TESSERA_NEEDS_GPU();
  for (const auto& [columns, distance] :
       {std::pair{9, metric::cosine}, {130, metric::euclidean}, {260, metric::euclidean}}) {
    matrix points = along_a_line(columns < 100 ? 900 : 390, columns, columns);
    points.values<float>()[index_t{3} * columns] = 1e30F;
    points.values<float>()[index_t{300} * columns + 1] = 900;
    const kmeans_options options{.initial_centers = points.view().slice(0, 257),
                                 .max_iterations = columns < 100 ? 6 : 3,
                                 .tolerance = 0,
                                 .metric = distance};
    const kmeans_model expected = kmeans(points, options, {device::cpu()});
    expect_exact(points, expected);
    for (const std::string& tuning : eager_tunings())
      if (columns < 100 || tuning != "narrow:eager")
        expect_same_bits(fit_with(tuning, points, options), expected);
  }
}

}  // namespace
}  // namespace tessera::testing
