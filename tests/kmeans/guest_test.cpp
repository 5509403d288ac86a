// The library as a guest: on the caller's device memory and stream, leaving the current GPU as it was.
#include <thread>

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "host/runtime/queue.hpp"
#include "tests/kmeans/oracle.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

class Guest : public on_each_device {
 protected:
  void SetUp() override {
    TESSERA_NEEDS_GPU();
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), cudaSuccess);
  }
  void TearDown() override {
    if (stream_ != nullptr) cudaStreamDestroy(stream_);
  }
  cudaStream_t stream() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};
TESSERA_ON_EACH_DEVICE(Guest);

TEST_P(Guest, EveryArgumentMayBeDeviceMemoryThatTheStreamHasYetToFill) {
  const matrix wide = make_blobs({300, 21});
  const std::vector<double> weights(300, 0.3);
  const kmeans_model expected = kmeans(
      {wide.data(), dtype::float32, 300, 20, 21},
      {.initial_centers = {wide.data(), dtype::float32, 9, 20, 21}, .weights = weights}, {device::cpu()});

  const queue gpu({device::cuda(), 1, stream()});
  const buffer points = gpu.upload(std::vector(wide.values<float>().begin(), wide.values<float>().end()));
  const buffer device_weights = gpu.upload(weights);
  const buffer labels = gpu.allocate<label_t>(300);
  const buffer distances = gpu.allocate<double>(300);
  const matrix_view rows(points.as<float>(), 300, 20, 21);
  const execution on_stream{.device = GetParam(), .stream = stream()};

  kmeans_model model = kmeans(rows,
                              {.initial_centers = rows.slice(0, 9),
                               .weights = {device_weights.as<double>(), 300},
                               .labels_out = {labels.as<label_t>(), 300}},
                              on_stream);
  EXPECT_TRUE(model.labels.empty());
  model.labels = gpu.download(labels.as<label_t>(), 300);
  expect_same_bits(model, expected);

  predict(rows, rows, {labels.as<label_t>(), 300}, {.distances_out = {distances.as<double>(), 300}},
          on_stream);
  EXPECT_EQ(gpu.download(labels.as<label_t>(), 300).back(), 299);
  EXPECT_THAT(gpu.download(distances.as<double>(), 300), ::testing::Each(0));
}

TEST(GuestOnCuda, AnArrayIsClusteredAfterTheWorkOnItsStream) {
  TESSERA_NEEDS_GPU();
  const matrix points = make_blobs({600, 3});
  const kmeans_model expected = kmeans(points, {.k = 3}, on_cpu);
  const std::shared_ptr<CUstream_st> stream = gpu::make_stream();
  const auto by_column = array<float>::wrap(points.values<float>().data(), {600, 3})
                             .transpose()
                             .to({.device = device::cuda(), .stream = stream.get()})
                             .contiguous();
  expect_same_bits(kmeans(by_column.transpose().contiguous(), {.k = 3}), expected);
  expect_same_bits(kmeans(by_column.transpose().contiguous().as_matrix(), {.k = 3}), expected);
}

TEST(GuestOnCuda, RunsWhereTheDataIsAndLeavesTheCurrentGpu) {
  TESSERA_NEEDS_GPU();
  const device last = device::cuda(list_gpus().back().ordinal);
  const matrix points = make_blobs({100, 12});
  const buffer there(sizeof(float) * 1200, last);
  queue({device::cpu(), 1}).copy(there.data(), points.data(), there.size());

  const kmeans_model model = kmeans({there.as<float>(), 100, 12}, {.k = 3});
  EXPECT_EQ(model.device, last);
  EXPECT_EQ(gpu::current(), 0);
  expect_same_bits(kmeans({there.as<float>(), 100, 12}, {.k = 3}, {device::cuda(0)}), model);
  expect_exact(points, model);
}

TEST(GuestOnCuda, MakesNoContextOnAGpuThatItDoesNotUse) {
  TESSERA_NEEDS_GPU();
  if (list_gpus().size() < 2) GTEST_SKIP() << "needs two GPUs";
  void* address = nullptr;
  ASSERT_EQ(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &address, 12000, 0, nullptr), cudaSuccess);
  const auto context_after_a_fit = [address] {
    kmeans(make_blobs({100, 12}), {.k = 3}, {device::cuda(1)});
    CUcontext context = nullptr;
    reinterpret_cast<decltype(&cuCtxGetCurrent)>(address)(&context);
    return context;
  };
  std::jthread([&] {
    EXPECT_EQ(context_after_a_fit(), nullptr);
    EXPECT_EQ(gpu::current(), 0);
    ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
    EXPECT_NE(context_after_a_fit(), nullptr);
    EXPECT_EQ(gpu::current(), 0);
  });
}

TEST(GuestOnCuda, WorksAfterTheCallerResetsTheGpu) {
  TESSERA_NEEDS_GPU();
  const matrix points = make_blobs({150, 12});
  const kmeans_options options{.initial_centers = points.view().slice(0, 70), .max_iterations = 1};
  const execution last{device::cuda(list_gpus().back().ordinal)};
  const kmeans_model before = kmeans(points, options, last);
  ASSERT_EQ(cudaSetDevice(last.device.ordinal), cudaSuccess);
  ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
  ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
  expect_same_bits(kmeans(points, options, last), before);
}

}  // namespace
}  // namespace tessera::testing
