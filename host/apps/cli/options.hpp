// Options that several commands share.
#pragma once
#include <optional>
#include <string_view>

#include <tessera/io.hpp>
#include <tessera/kmeans.hpp>

#include "host/apps/cli/arguments.hpp"

namespace tessera::cli {

std::string lower_case(std::string text);

/// --columns, --drop-missing, --dtype, and what can be said about a text.
void declare_reading(arguments& args, read_options& reading);

void declare_threads(arguments& args, int& threads);

/// --memory and --scratch.
void declare_storage(arguments& args, execution& how);

/// --device, --threads, --memory and --scratch.
void declare_execution(arguments& args, execution& how);

}  // namespace tessera::cli
