// Allocations that fail, cancelling, and calls at the same time: no leak, no hang and no cross-talk.
#include <future>

#include "host/runtime/gpu.hpp"
#include "tests/kmeans/rows.hpp"
#include "tests/whole/failing_heap.hpp"

namespace tessera::testing {
namespace {

struct task {
  matrix points;
  kmeans_options options;
  bool streamed = false;

  kmeans_model run(execution how, const std::function<bool(const kmeans_progress&)>& watch = {}) const {
    kmeans_options own = options;
    own.on_progress = watch;
    if (!streamed) return kmeans(points, own, how);
    memory_source rows(points);
    callback_source source(rows.shape(), [&](auto... wanted) { rows.read(wanted...); });
    how.memory = how.device.is_cuda() ? 370'000 : 50'000;
    return kmeans(source, own, how);
  }
};

/// Between them, these pass through every phase.
std::vector<task> tasks() {
  const matrix points = make_blobs({800, 12, dtype::float32, 3, 1, 4});
  return {
      {points, {.k = 3, .max_iterations = 2}},
      {points,
       {.k = 4, .method = method::minibatch, .init = seeding::random, .refine = false, .max_iterations = 2},
       true},
      {points, {.k = 3, .method = method::bisecting, .max_iterations = 1, .standardize = true}},
      {make_blobs({60, 2}),
       {.k = 2,
        .last_k = 3,
        .init = seeding::parallel,
        .refine = false,
        .max_iterations = 1,
        .metric = metric::cosine}}};
}

const execution on_two_threads{.device = device::cpu(), .threads = 2, .host_data = true};

TEST(Mishaps, AnyAllocationOnTheHostMayFail) {
  for (const task& each : tasks()) {
    const kmeans_model expected = each.run(on_two_threads);
    const long before = failing_heap::live_blocks();
    long successes = 0;
    for (bool failed = true; failed; ++successes) {
      std::optional<kmeans_model> model;
      {
        const failing_heap heap(successes);
        try {
          model = each.run(on_two_threads);
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): no model is the expected outcome
        } catch (const memory_error&) {    // NOLINT(bugprone-empty-catch)
        }
        failed = failing_heap::has_failed();
      }
      ASSERT_TRUE(failed || model);
      if (model) expect_same_bits(*model, expected);
      model.reset();
      ASSERT_EQ(failing_heap::live_blocks(), before) << "after allocation " << successes << " failed";
    }
    EXPECT_GT(successes, 100);
  }
}

class counting_allocator final : public device_allocator {
 public:
  explicit counting_allocator(long successes = -1) : successes_(successes) {}

  void* allocate(std::size_t bytes, CUstream_st* stream) override {
    if (successes_-- == 0) return nullptr;
    held_ += bytes;
    return gpu::allocate(bytes, 0, stream);
  }
  void deallocate(void* memory, std::size_t bytes, CUstream_st* stream) noexcept override {
    held_ -= bytes;
    gpu::release(memory, 0, stream);
  }
  std::size_t held() const { return held_; }

 private:
  long successes_;
  std::size_t held_ = 0;
};

class MishapsOnEachDevice : public on_each_device {};
TESSERA_ON_EACH_DEVICE(MishapsOnEachDevice);

TEST_P(MishapsOnEachDevice, AFitMayBeCancelledAtEveryReport) {
  for (const task& each : tasks()) {
    int reports = 0;
    each.run(how(), [&](const kmeans_progress&) { return ++reports > 0; });
    ASSERT_GE(reports, 2);
    for (int allowed = 0; allowed < reports; ++allowed) {
      counting_allocator counter;
      int left = allowed;
      try {
        each.run({.device = GetParam(), .allocator = &counter},
                 [&](const kmeans_progress&) { return left-- > 0; });
        EXPECT_GE(left, 0);  // only a slow pass repeats a report
      } catch (const cancelled&) {
        EXPECT_EQ(left, -1);
      }
      EXPECT_EQ(counter.held(), 0U);
    }
  }
}

TEST_P(MishapsOnEachDevice, FitsOnTwoThreadsAndStreamsDoNotDisturbEachOther) {
  const std::vector<task> all = tasks();
  const auto run_all = [&](std::size_t first) {
    const std::shared_ptr<CUstream_st> stream = on_gpu() ? gpu::make_stream() : nullptr;
    for (std::size_t i = first; i < first + all.size(); ++i) {
      const task& each = all[i % all.size()];
      expect_same_bits(each.run({.device = GetParam(), .stream = stream.get()}), each.run(on_two_threads));
    }
  };
  std::future<void> other = std::async(std::launch::async, run_all, 1);
  run_all(0);
  other.get();
}

#ifdef TESSERA_HAS_CUDA
TEST(MishapsOnCuda, AnyAllocationOnTheGpuMayFail) {
  TESSERA_NEEDS_GPU();
  for (const task& each : tasks()) {
    std::optional<kmeans_model> model;
    long successes = 0;
    for (; !model; ++successes) {
      counting_allocator counter(successes);
      try {
        model = each.run({.device = device::cuda(), .allocator = &counter});
      } catch (const memory_error& failure) {
        ASSERT_THAT(failure.what(), ::testing::HasSubstr("more bytes"));
      }
      ASSERT_EQ(counter.held(), 0U) << "after allocation " << successes << " failed";
    }
    EXPECT_GT(successes, 10);
    expect_same_bits(*model, each.run(on_two_threads));
  }
}
#endif

}  // namespace
}  // namespace tessera::testing
