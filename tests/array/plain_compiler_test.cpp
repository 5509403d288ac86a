// Users' functions in a file that nvcc does not compile.
#include <stdexcept>

#include "tests/array/support.hpp"

namespace tessera::testing {
namespace {

using WithoutNvcc = array_test;
TESSERA_ON_EACH_DEVICE(WithoutNvcc);

TEST_P(WithoutNvcc, LambdasRunOnTheCpuAndAreRefusedOnAGpu) {
  const auto squares = [] { return map(counting({3}), [](index_t x) { return x * x; }).to_vector(); };
  if (on_gpu())
    EXPECT_TRUE(refuses<device_error>(squares, {"cuda:0", "nvcc"}));
  else
    EXPECT_EQ(squares(), (numbers{0, 1, 4}));
}

TEST(CpuMap, PassesOnAnException) {
  const auto fail = [](int) -> int { throw std::domain_error("no"); };
  EXPECT_THROW(map(array<int>::zeros({1 << 20}), fail), std::domain_error);
}

}  // namespace
}  // namespace tessera::testing
