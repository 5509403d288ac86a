// Other libraries' containers, and the caller's allocator.
#include <map>
#include <random>

#include <cuda_fp16.h>
#include <thrust/device_vector.h>
#include <cuda/std/mdspan>
#include <tessera/tessera.hpp>

#include "tests/support/environment.hpp"

namespace tessera {
namespace {

using extents = cuda::std::dextents<int, 2>;

std::vector<float> random_values(int count) {
  std::mt19937 random(1);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 256);
  return values;
}

/// A pool that never reuses memory, and checks what comes back.
class arena final : public device_allocator {
 public:
  arena(std::size_t bytes, std::size_t offset = 0) : room_(bytes, device::cuda()), used_(offset) {}

  void* allocate(std::size_t bytes, CUstream_st*) override {
    if (used_ + bytes > room_.size()) throw std::bad_alloc();
    void* memory = room_.as<std::byte>() + used_;
    used_ += (bytes + 255) / 256 * 256;
    lent[memory] = bytes;
    return memory;
  }
  void deallocate(void* memory, std::size_t bytes, CUstream_st*) noexcept override {
    EXPECT_EQ(lent[memory], bytes);
    lent.erase(memory);
  }
  std::size_t used() const { return used_; }

  std::map<void*, std::size_t> lent;

 private:
  buffer room_;
  std::size_t used_;
};

TEST(Ecosystem, AnMdspanKeepsItsAddressTypeAndRowStride) {
  __half values[12] = {};
  const matrix_view padded =
      cuda::std::mdspan(values, cuda::std::layout_stride::mapping(extents(3, 2), cuda::std::array{4, 1}));
  EXPECT_EQ(padded.data(), values);
  EXPECT_EQ(padded.type(), dtype::float16);
  EXPECT_EQ(padded.rows(), 3);
  EXPECT_EQ(padded.stride(), 4);

  using column_major = cuda::std::mdspan<__half, extents, cuda::std::layout_left>;
  EXPECT_THROW(matrix_view(column_major(values, 3, 4)), input_error);
  EXPECT_EQ(matrix_view(column_major(values, 12, 1)).stride(), 1);
}

TEST(Ecosystem, ThrustVectorsAreUsedWhereTheyLie) {
  TESSERA_NEEDS_GPU();
  const std::vector<float> values = random_values(300);
  const thrust::device_vector<float> points = values;
  thrust::device_vector<label_t> labels(100);
  EXPECT_EQ(matrix_view(points, 3).data(), points.data().get());

  kmeans({points, 3}, {.k = 4, .labels_out = as_span(labels)});
  std::vector<label_t> found(100);
  thrust::copy(labels.begin(), labels.end(), found.begin());
  EXPECT_EQ(found, kmeans({values, 3}, {.k = 4}, {.device = device::cpu(), .host_data = true}).labels);
}

TEST(Ecosystem, TheCallersAllocatorGivesTheMemoryAndGetsItBack) {
  TESSERA_NEEDS_GPU();
  const std::vector<float> values = random_values(2000);
  arena pool(64 << 20);
  const execution how{.device = device::cuda(), .allocator = &pool};
  EXPECT_EQ(kmeans({values, 20}, {.k = 3}, how).labels,
            kmeans({values, 20}, {.k = 3}, {device::cpu()}).labels);
  EXPECT_GT(pool.used(), sizeof(float) * values.size());
  EXPECT_TRUE(pool.lent.empty());

  const array<float> mean = mean_filter(array<float>::from(values, {100, 20}, how), footprint::box(3));
  EXPECT_EQ(pool.lent.at(mean.data()), sizeof(float) * values.size());
}

TEST(Ecosystem, AFullOrMisalignedAllocatorIsRefused) {
  TESSERA_NEEDS_GPU();
  arena pool(1024, 8);
  const execution how{.device = device::cuda(), .allocator = &pool};
  EXPECT_THROW(buffer(2048, how), memory_error);
  EXPECT_THROW(buffer(16, how), input_error);
  EXPECT_TRUE(pool.lent.empty());
}

}  // namespace
}  // namespace tessera
