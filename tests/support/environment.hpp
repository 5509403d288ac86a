// What a test may find missing on the machine, and how it then skips.
#pragma once
#include <cstdlib>
#include <filesystem>
#include <string>

#include <gtest/gtest.h>
#include <tessera/device.hpp>

namespace tessera::testing {

/// The largest inputs are scaled down where every access is checked.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool full_size = false;
#else
inline constexpr bool full_size = true;
#endif

inline bool gpu_required() {
  const char* value = std::getenv("TESSERA_REQUIRE_GPU");
  return value != nullptr && std::string(value) == "1";
}

/// Whether the GPUs are simulated, and so need small inputs.
inline bool gpus_are_simulated() { return list_gpus().front().name.contains("sim"); }

/// The folder of outside test files; empty if there is none.
inline std::filesystem::path test_data() {
  const char* folder = std::getenv("TESSERA_TEST_DATA");
  return folder != nullptr ? folder : "";
}

}  // namespace tessera::testing

#define TESSERA_NEEDS_GPU()                                                                           \
  if (::tessera::list_gpus().empty()) {                                                               \
    ASSERT_FALSE(::tessera::testing::gpu_required()) << "TESSERA_REQUIRE_GPU=1, but there is no GPU"; \
    GTEST_SKIP() << "no GPU";                                                                         \
  }

#define TESSERA_NEEDS_TEST_DATA() \
  if (::tessera::testing::test_data().empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set"

namespace tessera::testing {

/// A fixture for tests that run on both back ends. Derive from it and call TESSERA_ON_EACH_DEVICE.
class on_each_device : public ::testing::TestWithParam<device> {
 protected:
  void SetUp() override {
    if (on_gpu()) {
      TESSERA_NEEDS_GPU();
    }
  }
  static bool on_gpu() { return GetParam().is_cuda(); }
  static execution how() { return {.device = GetParam()}; }
};

}  // namespace tessera::testing

// In a build without CUDA there is no GPU code to skip.
#ifdef TESSERA_HAS_CUDA
#define TESSERA_TEST_DEVICES ::tessera::device::cpu(), ::tessera::device::cuda()
#else
#define TESSERA_TEST_DEVICES ::tessera::device::cpu()
#endif

#define TESSERA_ON_EACH_DEVICE(suite)                                        \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values(TESSERA_TEST_DEVICES), \
                           [](const auto& test) { return test.param.is_cuda() ? "cuda" : "cpu"; })
