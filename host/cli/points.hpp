// The input files as the source that the library takes, and the way back from it to the files.
#pragma once
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tessera/device.hpp>
#include <tessera/error.hpp>
#include <tessera/io.hpp>

namespace tessera::cli {

/// Each part file stays open, and the usual soft limit is 1,024.
void allow_many_files();

/// Takes `label` and the number after it from the front of `text`.
std::optional<index_t> take_number(std::string_view& text, std::string_view label);

/// The files that the arguments stand for, with folders replaced by their parts.
std::vector<std::string> input_files(std::span<const std::string> arguments);

/// Reads with the threads, the memory and the scratch folder of `how`.
file_source open_points(std::span<const std::string> paths, file_source_options options,
                        const execution& how);

/// `how`, with the memory that a source has left for the library.
execution beside(std::size_t resident_bytes, const execution& how);
inline execution beside(const file_source& points, const execution& how) {
  return beside(points.resident_bytes(), how);
}

/// A message about a file of centers or weights. Any option that it suggests does not apply to those.
std::string about_side_file(std::string message);

table read_centers_file(const std::string& path, const read_options& options);

void report_notes(const table& contents);
/// For a file of centers or weights.
void report_side_notes(const table& contents);
void report_notes(const file_source& points);

/// The library blames an argument, with the rows and columns that it was given. This blames the file in its
/// place. `centers` is the table behind the argument that the library calls `centers_name`, and `first_row`
/// the number in the whole job of the first row of `points`.
input_error blame_file(const input_error& problem, const file_source& points, index_t first_row,
                       std::string_view centers_name, const table& centers);

}  // namespace tessera::cli
