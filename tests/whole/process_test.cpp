// The caller's process: its floating-point mode, its forks, its limits, and memory that it changes meanwhile.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <cmath>
#include <fstream>
#include <latch>
#include <random>
#include <thread>

#include "host/runtime/workers.hpp"
#include "tests/kmeans/rows.hpp"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace tessera::testing {
namespace {

const execution two_cpu_threads{.device = device::cpu(), .threads = 2, .host_data = true};

void flush_to_zero() {
#ifdef __SSE__
  _mm_setcsr(_mm_getcsr() | 0x8040);
#else
  __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1 << 24);
#endif
}

bool flushes() {
  const volatile double least = 0x1p-1074;
  return std::bit_cast<std::uint64_t>(least * 2) == 0;
}

template <class T>
void append_bytes(std::string& to, std::span<const T> values) {
  to.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

/// The bytes that one call of each family gives.
class every_family {
 public:
  every_family() { std::ofstream(path_) << "a,b\n0.1,1e-310\n0.7,3e-320\n1e300,0.3\n"; }
  ~every_family() { std::filesystem::remove(path_); }

  std::string run(const execution& how) const {
    std::string bytes;
    const auto add_model = [&](const kmeans_model& model) {
      bytes.append(static_cast<const char*>(model.centers.data()),
                   model.centers.rows() * model.centers.columns() * size_of(model.centers.type()));
      append_bytes(bytes, std::span(model.labels));
      append_bytes(bytes, std::span(&model.inertia, 1));
    };
    add_model(kmeans(blobs_, {.k = 3, .max_iterations = 3, .standardize = true, .weights = weights_}, how));
    add_model(kmeans(tiny_, {.k = 2, .last_k = 3, .max_iterations = 2, .metric = metric::minkowski}, how));
    add_model(kmeans_batched(row_slices(blobs_, 2), {.k = 2, .max_iterations = 2}, how).back());

    const auto image = array<float>::from(pixels_, {3, 4}, how);
    append_bytes<float>(bytes, gaussian_filter(image, 0.7).to_vector());
    append_bytes<float>(bytes, variance(image, {.axes = {0}}).to_vector());
    append_bytes<double>(bytes, image.astype<double>().to_vector());
    const table text = read_table(path_);
    append_bytes(bytes, text.values.values<double>());
    return bytes;
  }

 private:
  matrix blobs_ = make_blobs({300, 3});
  matrix tiny_ = make_blobs({60, 2, dtype::float64, 1, 1e-99});
  std::vector<double> weights_ = [] {
    std::vector<double> some_zero(300, 0.1);
    some_zero[7] = 0;
    return some_zero;
  }();
  std::vector<float> pixels_ = {1e-40F, 2e-41F, 0, 3e-39F, 0.1F, 0.2F, 0.7F, 0, 1e-44F, 5, 3e38F, 1};
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("tessera-modes-" + std::to_string(getpid()) + ".csv");
};

class CallersMode : public on_each_device {};
TESSERA_ON_EACH_DEVICE(CallersMode);

TEST_P(CallersMode, ChangesNoBitAndIsRestored) {
  const every_family calls;
  const std::string expected = calls.run(two_cpu_threads);
  std::jthread([&] {
    flush_to_zero();
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_OVERFLOW | FE_DIVBYZERO | FE_INVALID);
    const int traps = fegetexcept();
    const std::string found = calls.run(how());
    EXPECT_EQ(fegetexcept(), traps);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    EXPECT_TRUE(flushes());
    EXPECT_TRUE(found == expected);
    expect_refusal([] { kmeans(column_of({1, 2}), {.k = 2, .tolerance = NAN}, how()); }, "tolerance");
    EXPECT_TRUE(flushes());
  });
}

TEST(CallersProcess, ACallbackThatSetsAModeChangesNoBit) {
  const matrix points = column_of({0, 1, 10, 11, 99});
  const std::vector<double> weights = {1, 1, 1, 1, 0};
  kmeans_options options{.k = 2, .weights = weights};
  const kmeans_model expected = kmeans(points, options, on_cpu);
  options.on_progress = [](const kmeans_progress&) { return flush_to_zero(), true; };
  expect_same_bits(kmeans(points, options, on_cpu), expected);
  EXPECT_FALSE(flushes());
}

/// Whether `work` returns true in a forked child, and soon.
bool holds_in_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(work() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

/// It returns only if `threads` threads run at once.
bool threads_meet(int threads) {
  std::latch all(threads);
  run_workers(threads, threads, 1, [&](work_share& work) {
    while (work.claim()) all.arrive_and_wait();
  });
  return true;
}

TEST(CallersProcess, AForkedChildHasThreadsOfItsOwn) {
  const matrix points = make_blobs({20'000, 8});
  const kmeans_options options{.k = 8, .max_iterations = 2};
  const kmeans_model parents = kmeans(points, options, two_cpu_threads);
  ASSERT_TRUE(threads_meet(3));
  EXPECT_TRUE(holds_in_child(
      [&] { return threads_meet(3) && kmeans(points, options, two_cpu_threads).labels == parents.labels; }));
  EXPECT_TRUE(threads_meet(3));
}

TEST(CallersProcessOnCuda, AChildForkedAfterCudaUsesTheCpu) {
  TESSERA_NEEDS_GPU();
  const matrix points = make_blobs({100, 4});
  const kmeans_model parents = kmeans(points, {.k = 3}, {device::cuda()});
  EXPECT_TRUE(holds_in_child([&] {
    expect_refusal<device_error>([&] { kmeans(points, {.k = 3}, {device::cuda()}); }, "fork");
    const kmeans_model own = kmeans(points, {.k = 3});
    return own.device == device::cpu() && own.labels == parents.labels && !HasFailure();
  }));
}

TEST(CallersProcess, ThreadsThatCannotStartAreDoneWithout) {
  const matrix points = make_blobs({20'000, 8});
  const kmeans_options options{.k = 8, .max_iterations = 2};
  const kmeans_model expected = kmeans(points, options, two_cpu_threads);
  EXPECT_TRUE(holds_in_child([&] {
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, std::size_t{1} << 62);
    pthread_setattr_default_np(&impossible);

    memory_source rows(points);
    callback_source streamed(rows.shape(), [&](auto... wanted) { rows.read(wanted...); });
    const execution many{.device = device::cpu(), .threads = 64, .memory = 600'000, .host_data = true};
    return kmeans(streamed, options, many).labels == expected.labels;
  }));
}

TEST(CallersProcess, ManyCallersShareThePool) {
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers)
    caller = std::jthread([] {
      for (index_t count = 0; count < 500; ++count) {
        std::atomic<index_t> total = 0;
        run_workers(3, count, 7, [&](work_share& work) {
          while (const auto chunk = work.claim())
            for (index_t i = chunk.begin; i < chunk.end; ++i) total += i;
        });
        ASSERT_EQ(total, count * (count - 1) / 2);
      }
    });
}

TEST(CallersProcess, RowsThatChangeDuringAFitAreAnError) {
  // All but the first two overflow integer sums that are then thrown away, and that would stop UBSan.
  constexpr std::array spoilers = {0.5, 0.0, HUGE_VAL, -HUGE_VAL, double{NAN}, -double{NAN}, 1e38, -7.0};
  std::mt19937 dice(1);
  for (int trial = 0; trial < 300; ++trial) {
    matrix points = make_blobs({index_t{200} << dice() % 5, 1 + 7 * (trial % 4), dtype::float32, 5, 1, 3});
    std::vector<double> weights(trial % 2 * points.rows(), 1);
    const double spoiler = spoilers[dice() % (full_size ? spoilers.size() : 2)];
    const std::size_t step = std::array{1, 7, 100'000}[dice() % 3];
    const bool in_weights = !weights.empty() && dice() % 2 == 0;
    int reports_left = static_cast<int>(dice() % 4);
    const auto spoil = [&](const kmeans_progress&) {
      if (reports_left-- != 0) return true;
      for (std::size_t i = 0; in_weights && i < weights.size(); i += step) weights[i] = spoiler;
      for (std::size_t i = 0; !in_weights && i < points.values<float>().size(); i += step)
        points.values<float>()[i] = static_cast<float>(spoiler);
      return true;
    };
    const index_t k = 2 + static_cast<index_t>(dice() % 40);
    const kmeans_options options{
        .k = k,
        .last_k = trial % 11 == 0 ? k + 1 : 0,
        .method = static_cast<method>(dice() % 3),
        .init = static_cast<seeding>(dice() % 3),
        .max_iterations = 5,
        .metric = trial % 5 == 0 && points.columns() > 1 ? metric::cosine : metric::euclidean,
        .standardize = trial % 7 == 0,
        .weights = weights,
        .on_progress = spoil};
    try {
      kmeans(points, options, two_cpu_threads);
      EXPECT_GE(reports_left, 0) << "trial " << trial;
    } catch (const input_error& refusal) {
      EXPECT_LT(reports_left, 0) << "trial " << trial << ": " << refusal.what();
    }
  }
}

}  // namespace
}  // namespace tessera::testing
