// What an iteration asks of the CUDA runtime. This program defines some of its functions, to count the calls
// and pass them on.
#include <dlfcn.h>

#include <map>

#include <cuda_runtime_api.h>

#include "tests/gpu/tuned.hpp"

namespace {

using call_counts = std::map<std::string, int>;
thread_local call_counts* calls = nullptr;
thread_local bool spoils_captures = false;

template <class... Arguments>
cudaError_t pass_on(const char* name, Arguments... arguments) {
  if (calls != nullptr) ++(*calls)[name];
  return reinterpret_cast<cudaError_t (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cudaError_t cudaMallocFromPoolAsync(void** out, size_t bytes, cudaMemPool_t pool, cudaStream_t on) {
  return pass_on(__func__, out, bytes, pool, on);
}
cudaError_t cudaMallocHost(void** out, size_t bytes) { return pass_on(__func__, out, bytes); }
cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t on) {
  return pass_on(__func__, to, byte, bytes, on);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t on) {
  return pass_on(__func__, to, from, bytes, kind, on);
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  return pass_on(__func__, config, kernel, arguments);
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t on) { return pass_on(__func__, graph, on); }
cudaError_t cudaStreamSynchronize(cudaStream_t on) { return pass_on(__func__, on); }
cudaError_t cudaDeviceGetAttribute(int* out, cudaDeviceAttr attribute, int ordinal) {
  return pass_on(__func__, out, attribute, ordinal);
}
cudaError_t cudaStreamEndCapture(cudaStream_t on, cudaGraph_t* out) {
  const cudaError_t status = pass_on(__func__, on, out);
  return spoils_captures ? cudaErrorStreamCaptureInvalidated : status;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace tessera::testing {
namespace {

/// The calls of each iteration of a fit, which must give the CPU's bits.
std::vector<call_counts> calls_by_iteration(const matrix& points, kmeans_options options,
                                            std::string_view tuning = "") {
  options.max_iterations = 8;
  options.tolerance = 0;
  const kmeans_model expected = kmeans(points, options, {device::cpu()});

  std::vector<call_counts> each;
  call_counts counts;
  options.on_progress = [&](const kmeans_progress& progress) {
    if (progress.at == kmeans_progress::stage::iterating) each.push_back(std::exchange(counts, {}));
    return true;
  };
  calls = &counts;
  const kmeans_model model = fit_with(tuning, points, options);
  calls = nullptr;
  expect_same_bits(model, expected);
  return each;
}

call_counts plain_iteration(int kernels) {
  return {{"cudaLaunchKernelExC", kernels},
          {"cudaMemsetAsync", 1},
          {"cudaMemcpyAsync", 1},
          {"cudaStreamSynchronize", 1}};
}

TEST(GpuIteration, IsAFewLaunchesAndThenOneGraphAndOneWait) {
  TESSERA_NEEDS_GPU();
  for (const auto& [columns, kernels] : {std::pair{2, 2}, {20, 6}}) {
    const matrix points = make_blobs({1000, columns});
    const std::vector<call_counts> each =
        calls_by_iteration(points, {.initial_centers = points.view().slice(0, 9)});
    ASSERT_EQ(each.size(), 8);
    EXPECT_EQ(each[3], plain_iteration(kernels));
    for (const int i : {5, 6, 7})
      EXPECT_EQ(each[i], (call_counts{{"cudaGraphLaunch", 1}, {"cudaStreamSynchronize", 1}}));
  }
}

TEST(GpuIteration, GoesOnWithoutAGraphIfTheCaptureIsSpoilt) {
  TESSERA_NEEDS_GPU();
  const matrix points = make_blobs({1000, 2});
  spoils_captures = true;
  const std::vector<call_counts> each =
      calls_by_iteration(points, {.initial_centers = points.view().slice(0, 9)});
  spoils_captures = false;
  EXPECT_EQ(each.at(7), plain_iteration(2));
}

TEST(GpuIteration, SkipsWithTwoMoreLaunchesAndNoAllocation) {
  TESSERA_NEEDS_GPU();
  const matrix points = make_blobs({2000, 5, dtype::float32, 8, 1, 8});
  EXPECT_EQ(calls_by_iteration(points, {.initial_centers = points.view().slice(0, 200)}, ":eager").at(3),
            plain_iteration(8));
}

}  // namespace
}  // namespace tessera::testing
