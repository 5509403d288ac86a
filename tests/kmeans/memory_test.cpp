// Memory is the input, one 16-bit copy of it, and O(N + KD) more.
#include <malloc.h>

#include <fstream>

#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

index_t status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != field;) {
  }
  index_t kilobytes = 0;
  status >> kilobytes;
  return kilobytes << 10;
}

/// How far a fit on the CPU raises the peak of resident memory.
index_t peak_growth(const matrix& points, const kmeans_options& options) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // resets the peak
  const index_t before = status_bytes("VmRSS:");
  kmeans(points, options, {device::cpu(), 2});
  return status_bytes("VmHWM:") - before;
}

TEST(Memory, IsOneSixteenBitCopyAndLittleMore) {
  if (!full_size) GTEST_SKIP() << "a sanitizer keeps freed memory";
  const matrix points = make_blobs({400'000, 128});
  const index_t copy = points.rows() * points.columns() * 2;
  EXPECT_LT(peak_growth(points, {.k = 50, .max_iterations = 2}), copy + 40 * points.rows() + (32 << 20));
}

TEST(Memory, SeedingThousandsOfCentersNeedsNoTableOfRowsByK) {
  if (!full_size) GTEST_SKIP() << "a sanitizer keeps freed memory";
  const matrix points = make_blobs({100'000, 64});
  for (const seeding method : {seeding::random, seeding::parallel, seeding::greedy}) {
    const kmeans_options options{.k = 10'000, .init = method, .refine = false, .max_iterations = 1};
    EXPECT_LT(peak_growth(points, options), 200 << 20);
  }
}

}  // namespace
}  // namespace tessera::testing
