// The library blames an argument, with the rows and columns that it was given. The program blames the file.
#pragma once
#include <optional>
#include <string_view>

#include <tessera/error.hpp>
#include <tessera/io.hpp>

namespace tessera::cli {

/// The parts of a message such as "points: row 7, column 2: nan is not a finite number".
struct refusal {
  std::string_view argument;
  std::optional<index_t> row;
  std::optional<index_t> column;
  std::string_view rest;  ///< what follows the place

  explicit refusal(const input_error& problem);

  /// With `place` for the argument, the row and the column.
  input_error at(std::string_view place) const;
};

/// `centers` is the table behind the argument that the library calls `centers_name`, and `first_row` the
/// number in the whole job of the first row of `points`.
input_error blame_file(const input_error& problem, const file_source& points, index_t first_row,
                       std::string_view centers_name, const table& centers);

}  // namespace tessera::cli
