// The flags of `kmeans` that decide the result.
#pragma once
#include <optional>
#include <string>

#include <tessera/kmeans.hpp>

#include "host/apps/cli/arguments.hpp"

namespace tessera::cli {

struct fit_flags {
  std::optional<index_t> k;
  std::string centers_path;
  kmeans_options options;  ///< but for the two above
};

void declare_fitting(arguments& args, fit_flags& given);

/// Throws `usage_error` for flags that cannot go together, before any input is read.
void check_fitting(const fit_flags& given);

}  // namespace tessera::cli
