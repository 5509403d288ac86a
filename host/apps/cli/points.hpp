// The input files as the source that the library takes, and what there is to say about them.
#pragma once
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tessera/device.hpp>
#include <tessera/error.hpp>
#include <tessera/io.hpp>

namespace tessera::cli {

/// Reads with the threads, the memory and the scratch folder of `how`.
file_source open_points(std::span<const std::string> paths, file_source_options options,
                        const execution& how);

/// A message about a file of centers or weights. Any option that it suggests does not apply to those.
message about_side_file(const message& text);

table read_centers_file(const std::string& path, const read_options& options);

/// A refusal by k-means in the program's terms. `centers` is the file, if any, behind the argument `name`.
input_error reworded(const input_error& problem, std::string_view name, const table& centers);

/// For a file of centers or weights.
void report_side_notes(const table& contents);
void report_notes(const file_source& points);

}  // namespace tessera::cli
