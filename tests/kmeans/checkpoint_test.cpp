#include "tests/io/scratch.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

class Checkpoints : public with_scratch {
 protected:
  kmeans_options saving(bool resume) const {
    return {.k = 6,
            .refine = false,
            .seed = 4,
            .tolerance = 0.02,
            .restarts = 3,
            .checkpoint = {path("state"), resume, 1e9}};
  }

  /// Runs until the callback has been called `reports` times. Returns false if it ended sooner.
  bool cancel_after(int reports, kmeans_options options, const execution& how = {device::cpu()}) const {
    options.on_progress = [&](const kmeans_progress&) { return --reports > 0; };
    try {
      kmeans(points_, options, how);
      return false;
    } catch (const cancelled&) {
      return true;
    }
  }

  kmeans_model resume(const matrix& points, const execution& how = {device::cpu()}) const {
    return kmeans(points, saving(true), how);
  }
  const matrix& points() const { return points_; }

 private:
  matrix points_ = make_blobs({900, 10});
};

TEST_F(Checkpoints, ARunCancelledAtAnyReportResumesToTheSameBits) {
  std::vector<kmeans_options> variants(4, saving(false));
  variants[1].metric = metric::cosine;
  variants[2].method = method::minibatch;
  variants[2].max_iterations = 7;
  variants[3].method = method::bisecting;
  variants[3].standardize = true;
  for (const kmeans_options& options : variants) {
    const kmeans_model expected = kmeans(points(), options, {device::cpu()});
    EXPECT_TRUE(listing().empty());
    int reports = 1;
    for (; cancel_after(reports, options); ++reports) {
      kmeans_options resuming = options;
      resuming.checkpoint.resume = true;
      expect_same_bits(kmeans(points(), resuming, {.device = device::cpu(), .memory = 80'000}), expected);
      EXPECT_THAT(listing(), ::testing::ElementsAre("state"));
    }
    EXPECT_GT(reports, 10);
    std::filesystem::remove(path("state"));
  }
}

TEST_F(Checkpoints, ResumingRepeatsNoIteration) {
  ASSERT_TRUE(cancel_after(4, saving(false)));
  kmeans_options options = saving(true);
  std::vector<index_t> done;
  options.on_progress = [&](const kmeans_progress& progress) { return done.push_back(progress.done), true; };
  kmeans(points(), options, {device::cpu()});
  EXPECT_EQ(done.front(), 4);
}

TEST_F(Checkpoints, FitAnyDeviceAndAnySource) {
  TESSERA_NEEDS_GPU();
  const kmeans_model expected = resume(points());  // there is no file yet
  ASSERT_TRUE(cancel_after(20, saving(false), {device::cuda()}));
  memory_source rows(points());
  callback_source source(rows.shape(), [&](auto... wanted) { rows.read(wanted...); });
  for (const std::size_t memory : {0, 40'000})
    expect_same_bits(kmeans(source, saving(true), {.device = device::cpu(), .memory = memory}), expected);
  expect_same_bits(kmeans(source, saving(true), {device::cuda()}), expected);
}

TEST_F(Checkpoints, OtherDataAndOtherOptionsAreRefused) {
  ASSERT_TRUE(cancel_after(4, saving(false)));
  const std::string saved = content("state");
  const matrix swapped = make_rows(dtype::float32, 900, 10,
                                   [&](index_t i, index_t j) { return points()(i < 2 ? 1 - i : i, j); });
  expect_refusal([&] { resume(swapped); }, "belongs to other data");

  const std::vector<double> weights(900, 2);
  kmeans_options options = saving(true);
  options.weights = weights;
  expect_refusal([&] { kmeans(points(), options, {device::cpu()}); }, "belongs to other data");
  options = saving(true);
  options.seed = 5;
  expect_refusal([&] { kmeans(points(), options, {device::cpu()}); }, "other options");
  EXPECT_EQ(content("state"), saved);
}

TEST_F(Checkpoints, EveryCutAndEveryChangedByteIsRefused) {
  ASSERT_TRUE(cancel_after(4, saving(false)));
  const std::string saved = content("state");
  for (std::size_t at = 0; at < saved.size(); ++at) {
    save("state", saved.substr(0, at));
    EXPECT_THROW(resume(points()), file_error) << at;
    std::string changed = saved;
    changed[at] ^= 1;
    save("state", changed);
    EXPECT_THROW(resume(points()), file_error) << at;
  }
}

}  // namespace
}  // namespace tessera::testing
