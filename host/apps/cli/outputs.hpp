#pragma once
#include <tessera/output.hpp>

#include "host/apps/cli/interrupt.hpp"
#include "host/apps/cli/launch.hpp"

namespace tessera::cli {

/// The files that a command writes. Only the first rank writes, and an interrupt removes what is unfinished.
struct outputs : output_files {
  outputs(const std::vector<std::filesystem::path>& targets, std::span<const std::string> inputs,
          const std::filesystem::path& folder = {})
      : output_files(is_first_rank() ? targets : std::vector<std::filesystem::path>(), inputs,
                     is_first_rank() ? folder : "", &cleanup_on_interrupt()) {}
};

}  // namespace tessera::cli
