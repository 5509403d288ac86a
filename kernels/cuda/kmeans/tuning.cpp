#include "kernels/cuda/kmeans/tuning.hpp"

#include <string>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"
#include "host/runtime/gpu_launch.hpp"

namespace tessera::kernels::cuda::tuning {

screen_problem problem_on(int gpu, int k, int columns) {
  return {gpu::compute_capability(gpu), gpu::shared_bytes_per_multiprocessor(gpu) >> 10, k, columns};
}

const screen_row& plain_screen_row(const screen_problem& problem) {
  return *std::ranges::find_if(screen_rows, [&](const screen_row& row) {
    return row.suits(problem) && row.kernel != screen_kernel::wgmma;
  });
}

const screen_row& choose_screen_row(std::string_view tuning, const screen_problem& problem) {
  const std::string_view name = row_name_in(tuning);
  std::string names;
  for (const screen_row& row : screen_rows) {
    if (!row.runs_on(problem.sm)) continue;
    if (name.empty() ? row.suits(problem) : row.name == name) return row;
    names += formatted("{}{}", names.empty() ? "" : ", ", row.name);
  }
  throw input_error(
      formatted("TESSERA_GPU_TUNING: sm_{} has no tuning '{}'; it has {}", problem.sm, name, names));
}

skipping choose_skipping(std::string_view tuning) {
  const std::size_t colon = tuning.find(':');
  if (colon == std::string_view::npos) return skipping::automatic;
  const std::string_view word = tuning.substr(colon + 1);
  if (word == "eager") return skipping::eager;
  if (word == "never") return skipping::never;
  throw input_error(formatted("TESSERA_GPU_TUNING: skipping is 'eager' or 'never', not '{}'", word));
}

}  // namespace tessera::kernels::cuda::tuning
