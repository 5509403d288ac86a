// Every distance between some rows and some centers, a panel of rows at a time.
#pragma once
#include <functional>

#include "host/runtime/workers.hpp"
#include "kernels/common/kmeans/views.hpp"

namespace tessera::kernels::cpu {

/// `table[center * point_panels::height + i]` is for row `first + i`. Several threads call it at once.
using table_visitor = std::function<void(int first, int count, const double* table)>;

/// A reference distance d is reported as factor * d, or as the square root of that.
struct distance_form {
  double factor = 1;
  bool root = false;
};

void for_each_distance_table(int threads, const point_rows& rows, const center_table& centers,
                             distance_form form, const table_visitor& visit);

}  // namespace tessera::kernels::cpu
