#pragma once
#include <random>

#include <tessera/matrix.hpp>

#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera {

inline matrix gaussian_rows(dtype type, index_t rows, index_t columns) {
  matrix points(type, rows, columns);
  visit(type, [&]<class T>(T) {
    run_workers(resolve_threads(0), rows * columns, 1 << 20, [values = points.values<T>()](work_share& work) {
      while (const auto chunk = work.claim()) {
        std::mt19937_64 random(chunk.begin);
        std::normal_distribution<double> normal;
        for (index_t i = chunk.begin; i < chunk.end; ++i) {
          if constexpr (std::is_class_v<T>)
            values[i] = T::nearest(normal(random));
          else
            values[i] = static_cast<T>(normal(random));
        }
      }
    });
  });
  return points;
}

}  // namespace tessera
