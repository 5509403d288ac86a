// The names and files that the manual's examples take for granted.
#pragma once
#include <cmath>
#include <functional>

#include <tessera/sharded.hpp>
#include <tessera/tessera.hpp>

#include "tests/io/scratch.hpp"

std::vector<float> random_values(tessera::index_t size);

struct givens {
  const tessera::index_t rows = 200;
  const tessera::index_t count = rows;
  const tessera::index_t columns = 4;
  std::vector<float> values = random_values(rows * columns);
  float* data = values.data();
  const float* own_rows = data;
  const float* x = data;
  const float* c = data + columns;
  const tessera::matrix_view points{data, rows, columns};
  const tessera::matrix_view new_points = points;
  const tessera::matrix_view on_gpu = points;

  const std::vector<float> wide_values = random_values(300 * 128);
  const tessera::matrix_view vectors{wide_values, 128};
  const tessera::index_t heads = 2;
  const tessera::index_t tokens = rows / heads;
  const tessera::index_t width = columns;

  std::vector<tessera::label_t> device_labels = std::vector<tessera::label_t>(rows);
  std::vector<double> device_distances = std::vector<double>(rows);
  const tessera::label_sink take_labels = [](tessera::index_t, auto) {};
  const std::size_t budget = 64 << 20;
  const int gpu = 0;
  CUstream_st* stream = nullptr;

  const tessera::array<float> whole = tessera::array<float>::from(values, {rows, columns});
  const tessera::array<std::uint8_t> photo = whole.reshape_values({2, 2}).astype<std::uint8_t>();
};

class Manual : public tessera::testing::with_scratch {
 protected:
  /// Runs a page in a new folder with the files that givens.cpp writes. It skips if it lacks a GPU or HDF5.
  void run(bool needs_gpu, const std::function<void()>& page) const;
};
