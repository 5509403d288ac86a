// Ranks within one process.
#include <thread>

#include "tests/kmeans/oracle.hpp"
#include "tests/ranks/job.hpp"

#ifdef TESSERA_HAS_NCCL
#include "tests/ranks/callers_nccl.hpp"
#endif

namespace tessera::testing {
namespace {

std::vector<device> first_gpus(int count) {
  std::vector<device> gpus(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) gpus[ordinal] = device::cuda(ordinal);
  return gpus;
}

std::vector<launcher> launchers() {
  std::vector<launcher> all;
  for (const int ranks : {1, 4})
    all.push_back({"cpu" + std::to_string(ranks), 0,
                   [=](const rank_work& work) { run_on_each(std::vector(ranks, device::cpu()), work); }});
#ifdef TESSERA_HAS_NCCL
  for (const int ranks : {1, 2, 3, 8})
    all.push_back({"cuda" + std::to_string(ranks), ranks,
                   [=](const rank_work& work) { run_on_each(first_gpus(ranks), work); }});
  for (const int ranks : {1, 3})
    all.push_back({"callers_nccl" + std::to_string(ranks), ranks, [=](const rank_work& work) {
                     const ncclUniqueId id = new_nccl_id();
                     run_on_each(first_gpus(ranks), [&](const rank_group& threads) {
                       const callers_nccl own(id, threads.rank(), ranks);
                       work(join_nccl(own.communicator));
                     });
                   }});
#endif
  return all;
}

INSTANTIATE_TEST_SUITE_P(, Job, ::testing::ValuesIn(launchers()), launcher_name);

TEST(RunOnEach, RethrowsTheCallersOwnException) {
  const auto fail = [](const rank_group& ranks) {
    if (ranks.rank() == 1) throw std::domain_error("the caller's own");
  };
  expect_refusal<std::domain_error>([&] { run_on_each(std::vector(3, device::cpu()), fail); },
                                    "the caller's own");
  expect_refusal([&] { run_on_each({}, fail); }, "must be different GPUs, or else all the CPU");
  expect_refusal<device_error>([&] { run_on_each(first_gpus(65), fail); }, "cuda:");
}

#ifdef TESSERA_HAS_NCCL
class SeveralGpus : public Job {
 protected:
  const matrix points = make_blobs({500, 18, dtype::float32, 6, 1, 2});
  const kmeans_options options = {.k = 7, .max_iterations = 3};
  const execution two = {.device = parse_device("cuda:0,2")};
};
INSTANTIATE_TEST_SUITE_P(, SeveralGpus, ::testing::Values(launcher{"cuda3", 3, {}}), launcher_name);

TEST_P(SeveralGpus, ShareAMatrixWhereverItLies) {
  const kmeans_model expected = kmeans(points, options, one_thread);
  expect_same_bits(kmeans(points, options, {.device = device::all_gpus()}), expected);

  const queue holder({.device = device::cuda(2)});
  const buffer copy =
      holder.upload(std::vector(points.values<float>().begin(), points.values<float>().end()));
  const matrix_view on_gpu(copy.as<float>(), points.rows(), points.columns());
  const kmeans_model model = kmeans(on_gpu, options, two);
  expect_same_bits(model, expected);
  EXPECT_EQ(to_string(model.device), "cuda:0,2");
  EXPECT_EQ(gpu::current(), 2);
  EXPECT_EQ(predict(on_gpu, model, two), oracle::label(points, model.centers).labels);

  const auto first_column = [&](const void* data) {
    return matrix_view(data, dtype::float32, points.rows(), 1, points.columns());
  };
  expect_same_bits(kmeans(first_column(copy.data()), {.k = 3}, two),
                   kmeans(first_column(points.data()), {.k = 3}, one_thread));
}

TEST_P(SeveralGpus, ShareASourceAndKeepItsPromises) {
  const std::vector<double> weights = values_of(make_blobs({500, 1, dtype::float64, 1, 1, 0, 9}));
  memory_source stored(points, weights);
  std::atomic<int> readers = 0;
  callback_source source(stored.shape(), [&](auto... arguments) {
    EXPECT_EQ(++readers, 1);
    stored.read(arguments...);
    --readers;
  });
  std::vector<label_t> labels;
  kmeans_options watched = options;
  watched.on_labels = [&](index_t first, std::span<const label_t> more) {
    EXPECT_EQ(first, std::ssize(labels));
    labels.append_range(more);
  };
  watched.on_progress = [caller = std::this_thread::get_id()](auto) {
    return std::this_thread::get_id() == caller;
  };
  kmeans_model model = kmeans(source, watched, {.device = device::gpus({0, 1, 2})});
  model.labels = labels;
  expect_same_bits(model, kmeans(stored, options, one_thread));
}

TEST_P(SeveralGpus, ReleaseTheirMemoryAfterAFailure) {
  const auto free_bytes = [] {
    queue({.device = device::cuda(2)}).wait();
    return gpu::free_bytes(2);
  };
  kmeans(points, options, two);
  const std::size_t before = free_bytes();
  kmeans_options failing = options;
  failing.on_labels = [](auto, auto) {
    throw file_error("the disk is full");
  };  // while rank 1 awaits its turn
  expect_refusal<file_error>([&] { kmeans(points, failing, two); }, "the disk is full (on rank 0 of 2)");
  expect_refusal<memory_error>([&] { kmeans(points, options, {.device = two.device, .memory = 1}); },
                               "needs at least");
  EXPECT_EQ(free_bytes(), before);
}

TEST_P(SeveralGpus, GiveUpOnASilentRankAndLeaveTheCallersCommunicatorAlive) {
  const ncclUniqueId id = new_nccl_id();
  run_on_each(first_gpus(2), [&](const rank_group& threads) {
    const callers_nccl own(id, threads.rank(), 2);
    const rank_group ranks = join_nccl(own.communicator, {}, 1.5);
    if (ranks.rank() == 0)
      expect_refusal<rank_error>([&] { kmeans(ranks, points, options); }, "not answered for 1.5 seconds");
    threads.together([] {});
    EXPECT_EQ(kmeans(join_nccl(own.communicator), points, options).labels.size(), 500);
  });
}
#endif

}  // namespace
}  // namespace tessera::testing
