// Runs on the GPU with a tuning as TESSERA_GPU_TUNING would name it.
#pragma once
#include "host/kmeans/fit.hpp"
#include "host/runtime/resolve.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {

inline std::unique_ptr<job> tuned_job(std::string_view tuning, communicator& ranks, std::size_t memory = 0) {
  auto work = std::make_unique<job>(resolve({.device = device::cuda(), .memory = memory}, nullptr), ranks);
  work->gpu_tuning = tuning;
  return work;
}

inline kmeans_model fit_with(std::string_view tuning, const matrix& points, const kmeans_options& options) {
  alone ranks;
  memory_source source(points);
  return fit(*tuned_job(tuning, ranks), source, options);
}

}  // namespace tessera::testing
