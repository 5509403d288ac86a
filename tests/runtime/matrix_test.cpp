#include <mdspan>

#include <gtest/gtest.h>
#include <tessera/tessera.hpp>

namespace tessera {
namespace {

TEST(MatrixView, RefusesImpossibleShapes) {
  const float values[6] = {};
  EXPECT_THROW(matrix_view(values, -1, 3), input_error);
  EXPECT_THROW(matrix_view(values, 2, 3, 2), input_error);
  EXPECT_THROW(matrix_view(values, index_t{1} << 62, 3), input_error);
  EXPECT_THROW(matrix_view(nullptr, dtype::float32, 2, 3), input_error);
  EXPECT_THROW(matrix_view(reinterpret_cast<const char*>(values) + 1, dtype::float32, 1, 3), input_error);
  EXPECT_THROW(matrix_view(values, 2, 3).slice(1, 2), input_error);
}

TEST(MatrixView, SlicesKeepTheStride) {
  const float values[6] = {};
  const matrix_view last = matrix_view(values, 2, 2, 3).slice(1, 1);
  EXPECT_EQ(last.data(), values + 3);
  EXPECT_EQ(last.stride(), 3);
}

TEST(MatrixView, LetsKmeansTakeAnMdspan) {
  const float values[] = {0, 0, -1, 0, 2, -1, 9, 9, -1, 9, 11, -1};
  const std::layout_stride::mapping two_of_three(std::dextents<std::size_t, 2>(4, 2), std::array{3, 1});
  const execution how{device::cpu()};
  EXPECT_EQ(kmeans(std::mdspan(values, two_of_three), {.k = 2}, how).inertia, 4);
  EXPECT_EQ(kmeans(std::mdspan(values, std::extents<int, 4, 3>()), {.k = 2}, how).centers.columns(), 3);
}

TEST(MatrixView, TakesContainersOfWholeRows) {
  const std::vector<double> values(6);
  for (const matrix_view view : {matrix_view(values, 2), matrix_view(std::span(values), 2)}) {
    EXPECT_EQ(view.data(), values.data());
    EXPECT_EQ(view.type(), dtype::float64);
    EXPECT_EQ(view.rows(), 3);
  }
  EXPECT_THROW(matrix_view(values, 4), input_error);
  EXPECT_THROW(matrix_view(values, 0), input_error);
}

TEST(Matrix, GivesValuesOfItsOwnTypeOnly) {
  matrix numbers(dtype::int8, 2, 2);
  numbers.values<std::int8_t>()[2] = -7;
  EXPECT_EQ(numbers(1, 0), -7);
  EXPECT_THROW(numbers.values<float>(), input_error);
}

TEST(Device, NamesParseBack) {
  for (const device where :
       {device{}, device::cpu(), device::cuda(3), device::all_gpus(), device::gpus({5, 1, 63})})
    EXPECT_EQ(parse_device(to_string(where)), where);
  for (const char* name : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:0,", "cuda:1,1", "cuda:0,64"})
    EXPECT_THROW(parse_device(name), input_error);
}

}  // namespace
}  // namespace tessera
