// The arguments of the k-means steps. Every pointer is to the memory of the device that runs the step.
#pragma once
#include <type_traits>

#include <tessera/kmeans.hpp>

#include "kernels/common/kmeans/exact_sum.hpp"
#include "kernels/common/kmeans/formula.hpp"

namespace tessera::kernels {

/// The label of a row before its first pass.
inline constexpr label_t no_label = -1;

/// Returns whether the kernels are compiled for an element type.
constexpr bool is_point_type(dtype type) { return type <= dtype::int8; }

/// Works as `visit`, over those types alone.
template <class F>
inline __attribute__((always_inline)) void visit_point_type(dtype type, F&& f) {
  visit(type, [&]<class T>(T zero) {
    if constexpr (is_point_type(dtype_of<T>)) f(zero);
  });
}

/// One batch of rows. A point is a row widened to float64 and, under cosine, divided by its norm.
struct point_rows {
  const void* data;
  dtype type;
  int count;
  int columns;
  index_t stride;
  index_t first = 0;                ///< the number of row 0 among all batches and ranks
  const double* weights = nullptr;  ///< null if all weights are 1
  const double* norms = nullptr;    ///< null unless the metric is cosine

  template <class T>
  TESSERA_INLINE const T* row(int index) const {
    return static_cast<const T*>(data) + index * stride;
  }
  TESSERA_INLINE double weight(int index) const { return weights != nullptr ? weights[index] : 1; }
};

/// For each i below `count`, row `from_rows[i]` of `from` goes to row `to_rows[i]` of `to`. A null list is 0,
/// 1, 2 and so on. Sizes are in bytes, and the rows of `to` are dense.
struct row_moves {
  const void* from;
  index_t from_pitch;
  const int* from_rows;
  void* to;
  const int* to_rows;
  int width;
  int count;

  TESSERA_INLINE const std::byte* source(int i) const {
    return static_cast<const std::byte*>(from) + (from_rows != nullptr ? from_rows[i] : i) * from_pitch;
  }
  TESSERA_INLINE std::byte* target(int i) const {
    return static_cast<std::byte*>(to) + index_t{to_rows != nullptr ? to_rows[i] : i} * width;
  }
};

/// The centers as the reference distance sees them: `k` padded rows of float64.
struct center_table {
  double* values;
  int k;
  int columns;
  kernels::formula formula = kernels::formula::squares;

  point_rows as_rows() const { return {values, dtype::float64, k, columns, pitch_of(columns)}; }
  TESSERA_INLINE double* operator[](int center) const { return values + index_t{center} * pitch_of(columns); }
};

/// Points in panels of 32, each panel column by column, so that a lane can own a point.
struct point_panels {
  static constexpr int height = 32;

  double* values;
  int columns;

  static constexpr index_t size_for(index_t points, int columns) {
    return round_up(points, height) * columns;
  }
  TESSERA_INLINE double& operator()(index_t point, int column) const {
    return values[(point / height * columns + column) * height + point % height];
  }
};

/// A pass keeps its sums in one array of integers, so that one collective combines them:
///
///   coordinates  [k][limb_rows][pitch]        the weighted sum of each cluster's points; then, if
///                                             `square_grid` has limbs, the plain sum of their squares
///   totals       [k][1 + weight_grid.count]   its number of rows, then its weight if rows are weighted
///   counters     [2]                          rows that changed label, and rows that were rechecked
///
/// A pass that only labels has k = 0.
struct cluster_sums {
  static constexpr int counter_count = 2;

  std::int64_t* cells = nullptr;
  int k = 0;
  int pitch = 0;
  limb_grid grid = {};
  limb_grid weight_grid = {};
  limb_grid square_grid = {};

  TESSERA_INLINE int limb_rows() const { return grid.count + square_grid.count; }
  TESSERA_INLINE index_t coordinate_cells() const { return index_t{limb_rows()} * pitch; }
  TESSERA_INLINE index_t total_cells() const { return 1 + weight_grid.count; }
  TESSERA_INLINE index_t cell_count() const {
    return k * (coordinate_cells() + total_cells()) + counter_count;
  }

  TESSERA_INLINE std::int64_t* coordinates(int cluster) const { return cells + cluster * coordinate_cells(); }
  TESSERA_INLINE std::int64_t* squares(int cluster) const {
    return coordinates(cluster) + index_t{grid.count} * pitch;
  }
  TESSERA_INLINE std::int64_t* totals(int cluster) const { return coordinates(k) + cluster * total_cells(); }
  TESSERA_INLINE std::int64_t* moved() const { return totals(k); }
  TESSERA_INLINE std::int64_t* rechecked() const { return totals(k) + 1; }

  TESSERA_INLINE double_double weight(int cluster) const {
    return weight_grid.count > 0 ? weight_grid.total(totals(cluster) + 1)
                                 : limb_grid{.count = 1}.total(totals(cluster));
  }
};

/// The row of a cluster that lies farthest from its center. A tie goes to the first row.
struct far_row {
  double distance = 0;
  index_t row = INT64_MAX;

  TESSERA_INLINE bool beats(const far_row& other) const {
    return distance > other.distance || (distance == other.distance && row < other.row);
  }
};

}  // namespace tessera::kernels
