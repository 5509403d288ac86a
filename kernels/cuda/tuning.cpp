#include "kernels/cuda/tuning.hpp"

#include <string>

#include <fmt/core.h>
#include <tessera/error.hpp>

namespace tessera::kernels::cuda::tuning {

const screen_row& choose_screen_row(std::string_view tuning, int sm, int k) {
  const std::string_view name = tuning.substr(0, tuning.find(':'));
  std::string names;
  for (const screen_row& row : screen_rows) {
    if (!row.runs_on(sm)) continue;
    if (name.empty() ? row.automatic && k <= row.max_k : row.name == name) return row;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", row.name);
  }
  throw input_error(fmt::format("TESSERA_GPU_TUNING: sm_{} has no tuning '{}'; it has {}", sm, name, names));
}

skipping choose_skipping(std::string_view tuning) {
  const std::size_t colon = tuning.find(':');
  if (colon == std::string_view::npos) return skipping::automatic;
  const std::string_view word = tuning.substr(colon + 1);
  if (word == "eager") return skipping::eager;
  if (word == "never") return skipping::never;
  throw input_error(fmt::format("TESSERA_GPU_TUNING: skipping is 'eager' or 'never', not '{}'", word));
}

}  // namespace tessera::kernels::cuda::tuning
