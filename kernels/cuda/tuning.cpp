#include "kernels/cuda/tuning.hpp"

#include <string>

#include <fmt/core.h>
#include <tessera/error.hpp>

namespace tessera::kernels::cuda::tuning {

const screen_row& choose_screen_row(std::string_view name, int sm, int k) {
  std::string names;
  for (const screen_row& row : screen_rows) {
    if (!row.runs_on(sm)) continue;
    if (name.empty() ? row.automatic && k <= row.max_k : row.name == name) return row;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", row.name);
  }
  throw input_error(fmt::format("TESSERA_GPU_TUNING: sm_{} has no tuning '{}'; it has {}", sm, name, names));
}

}  // namespace tessera::kernels::cuda::tuning
