// Matrices in files: NPY, delimited text, fvecs, fbin, IDX and their kin, each also gzipped.
#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tessera/matrix.hpp>

namespace tessera {

/// How a text table is written.
struct text_dialect {
  char delimiter = ',';  ///< ' ' stands for any run of spaces and tabs
  char decimal = '.';
  index_t header_line = 0;  ///< from 1; 0 if there is no header
};

/// Which of a file's columns make up a matrix.
struct column_choice {
  index_t count = 0;               ///< columns in the file
  std::vector<std::string> names;  ///< one for each, in the file's own encoding; empty without a header
  std::vector<index_t> used;       ///< for each column of the matrix, the file's column, from 0
};

struct read_options {
  /// Names, numbers from 0, or ranges such as "2-5". By default every column of numbers but row ids.
  std::vector<std::string> columns = {};
  /// Unless `columns` is given, takes the columns that another file gave: by name if both have a header.
  std::optional<column_choice> like = {};
  /// Treats row ids as any other column of numbers.
  bool keep_ids = false;
  /// Leaves out each row with a missing cell or a NaN. Otherwise a missing cell is refused.
  bool drop_missing = false;
  /// Reads an NPY array of more than two axes as one row for each index of its first axis.
  bool flatten = false;
  /// Converts the elements, refusing any that the type cannot hold. By default text is float64, and other
  /// files keep their type.
  std::optional<dtype> type = {};

  /// For text. What is left open is inferred.
  std::optional<char> delimiter = {};
  std::optional<char> decimal = {};
  std::optional<bool> header = {};
  index_t skip_lines = 0;

  /// 0 is OpenMP's default.
  int threads = 0;
};

/// A file's numbers, and how the file was understood.
struct table {
  matrix values;
  std::filesystem::path path;
  std::string format;                   ///< "npy", "text", "fvecs" and so on
  std::vector<index_t> shape;           ///< as stored, before any row or column was left out
  std::optional<text_dialect> dialect;  ///< for text
  column_choice columns;
  std::vector<index_t> dropped_rows;  ///< ascending, from 0
  std::vector<std::string> notes;     ///< what was left out or assumed, to be shown to the user
};

/// Reads a file or a pipe. The name tells the format; failing that, the first bytes do.
/// Where it can, the matrix maps the file, which must then not shrink; writing to it never changes the file.
/// Throws `file_error` for a file that is unreadable or ambiguous, and `input_error` if it does not suit
/// `options`. Both name the file and the place.
table read_table(const std::filesystem::path& path, const read_options& options = {});

struct write_options {
  /// A header for text. Other formats have no names.
  std::vector<std::string> column_names = {};
  /// Gives a single column one axis in place of two, in formats that have axes.
  bool as_vector = false;
  /// 0 is OpenMP's default.
  int threads = 0;
};

/// Writes host memory in the format that the name tells, converting to a type that the format has.
/// Throws `input_error` for a value which that type cannot hold, and `file_error` if writing fails; either
/// leaves an earlier file of that name as it was.
void write_table(const std::filesystem::path& path, matrix_view values, const write_options& options = {});

}  // namespace tessera
