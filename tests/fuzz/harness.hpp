// What the fuzz targets share. A target defines `fuzz`, which may throw tessera's errors and nothing else.
#pragma once
#include <filesystem>
#include <source_location>
#include <string_view>

#include <tessera/io.hpp>

namespace tessera::fuzzing {

void fuzz(std::string_view bytes);

/// Ends the run with a finding unless `holds`.
void require(bool holds, std::source_location at = std::source_location::current());

/// The last byte, which chooses how the others are read. It is removed.
unsigned take_choice(std::string_view& bytes);

/// A file in memory whose name has that ending. It lasts until the next call.
std::filesystem::path file_with(std::string_view bytes, std::string_view ending);

/// Reads the bytes as a table. With `streamed`, requires the same table, or a refusal too, from their gzip.
/// Bytes that are gzip themselves are read as that.
void check_table(std::string_view bytes, std::string_view ending, const read_options& options, bool streamed);

/// The same for a binary format, with the options that the bits of `choice` stand for.
void check_binary_table(std::string_view bytes, std::string_view ending, unsigned choice);

}  // namespace tessera::fuzzing
