// Matrices in files: NPY, delimited text, fvecs, fbin, IDX and their kin, each also gzipped, and HDF5.
#pragma once
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tessera/device.hpp>
#include <tessera/matrix.hpp>
#include <tessera/source.hpp>

namespace tessera {

class output_files;

/// How a text table is written.
struct text_dialect {
  char delimiter = ',';  ///< ' ' stands for any run of spaces and tabs
  char decimal = '.';
  index_t header_line = 0;    ///< from 1; 0 if there is no header
  bool escapes = false;       ///< a backslash takes the meaning from the next byte, as in MySQL's exports
  index_t skipped_lines = 0;  ///< those that `read_options::skip_lines` asked for
};

/// Which of a file's columns make up a matrix.
struct column_choice {
  index_t count = 0;               ///< columns in the file
  std::vector<std::string> names;  ///< one for each, in the file's own encoding; empty without a header
  std::vector<index_t> used;       ///< for each column of the matrix, the file's column, from 0
  /// Only a text has one. It settles what a file that is read `like` this one leaves open.
  std::optional<text_dialect> dialect = {};
};

struct read_options {
  /// Names, numbers from 0, or ranges such as "2-5". By default every column of numbers but row ids.
  std::vector<std::string> columns = {};
  /// Unless `columns` is given, takes the columns that another file gave: by name if both have a header.
  std::optional<column_choice> like = {};
  /// Treats row ids as any other column of numbers.
  bool keep_ids = false;
  /// Leaves out each row with a missing cell or a NaN, and lists it as dropped; so too a text's empty rows.
  /// Otherwise a missing cell is refused, and an empty row is skipped with a note.
  bool drop_missing = false;
  /// Leaves out each row that is all zeros, which has no direction for the cosine metric.
  bool drop_zero_rows = false;
  /// Reads an NPY array of more than two axes as one row for each index of its first axis.
  bool flatten = false;
  /// Converts the elements, refusing any that the type cannot hold. By default text is float64, and other
  /// files keep their type. Only a float type given here lets a large integer be rounded.
  std::optional<dtype> type = {};

  /// These four are for text, and are refused without any. What is left open is inferred.
  std::optional<char> delimiter = {};
  std::optional<char> decimal = {};
  std::optional<bool> header = {};
  index_t skip_lines = 0;

  /// 0 is OpenMP's default.
  int threads = 0;
};

/// Splits a list such as `age,"a, b",5-8` as a line of CSV is split, for `read_options::columns`.
std::vector<std::string> split_list(std::string_view list);

/// Remarks for the user. The strings name options as C++ does, and `messages` lets an interface respell them.
class note_list : public std::vector<std::string> {
 public:
  void add(const message& note) { push_back(messages_.emplace_back(note).text()); }
  const std::vector<message>& messages() const { return messages_; }

 private:
  std::vector<message> messages_;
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
  note_list notes;                    ///< what was left out or assumed, to be shown to the user
};

/// Reads a file or a pipe. The name tells the format; failing that, the first bytes do.
/// Where it can, the matrix maps the file, which must then not shrink; writing to it never changes the file.
/// Throws `file_error` for a file that is unreadable or ambiguous, and `input_error` if it does not suit
/// `options`. Both name the file and the place.
table read_table(const std::filesystem::path& path, const read_options& options = {});

/// Where a row or an element of `contents.values` lies in the file. It keeps the code and the argument of
/// `refused`, and names just the file if that has no row.
error_place locate(const table& contents, const error_fields& refused);

/// Which of several processes this is, when each reads its own consecutive part of the rows.
struct process_share {
  int rank = 0;
  int size = 1;
  /// Returns the values of all processes, joined in the order of their ranks. Needed if there are several.
  std::function<std::vector<double>(const std::vector<double>&)> gather = {};
};

struct file_source_options {
  /// The first file chooses the columns, and the others are matched to it.
  read_options reading = {};
  /// A file of one column, with a weight for each row of the files, dropped rows included.
  std::filesystem::path weights = {};
  /// The budget of the job, as in `execution`. The source takes at most half of it, for parsed input.
  std::size_t memory = 0;
  /// The folder for parsed input that does not fit, as in `execution`.
  std::string scratch = {};
  process_share share = {};
  /// Leaves a type that all files have as it is, even if k-means does not take it.
  bool keep_type = false;
};

/// The narrowest type that k-means takes and that holds values of `type`.
dtype point_type_for(dtype type);

/// The rows of files of any size, joined in order. A folder stands for its files in the natural order of
/// their names, 2 before 10, less those that begin with "_" or "." or end in ".crc". Only a few are open at a
/// time. Integers that k-means does not take become floats.
///
/// Plain binary files are read anew for each pass. Text, compressed files and pipes are decoded once, by the
/// constructor. It throws as `read_table` does, and so does `read`.
class file_source final : public row_source {
 public:
  explicit file_source(const std::vector<std::filesystem::path>& paths,
                       const file_source_options& options = {});
  ~file_source() override;

  source_shape shape() const override;
  void read(index_t first, index_t count, void* points, double* weights) override;
  std::optional<row_batch> in_memory() const override;
  /// Gives the file with its own row and column. Without a row, it names all files, or that of the weights.
  std::optional<error_place> locate(const error_fields& refused) const override;

  /// How each file was understood. These tables hold neither values nor dropped rows.
  std::vector<const table*> files() const;
  /// How the file of weights was understood. It is null if there is none.
  const table* weights_file() const;
  /// The memory that it holds, which a job's budget has to leave room for.
  std::size_t resident_bytes() const;
  /// Returns `how` with a budget that leaves that room.
  execution beside(const execution& how) const;

  /// Counts this process's rows of the files, dropped ones included.
  index_t file_rows() const;
  /// Turns a row of the source into one of those. `shape().rows` gives `file_rows()`.
  index_t file_row(index_t row) const;
  /// The dropped rows among `count` rows of the files from `first` on, ascending.
  std::vector<index_t> dropped_rows(index_t first, index_t count) const;

  /// Where a row or an element came from, as "x.csv: row 7, column 2 ('age')".
  std::string describe_place(index_t row, std::optional<index_t> column = {}) const;
  std::string describe_weight(index_t row) const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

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

/// Converts a table of any size, a few rows at a time. `path` becomes one of `files`, which the caller
/// commits. The columns keep their names, and a value that does not fit is refused with its place in the
/// input.
void write_table(output_files& files, const std::filesystem::path& path, file_source& rows, int threads = 0);

/// The type in which a file of this name holds elements of `type`. Throws `file_error` if the name tells no
/// format that is written.
dtype stored_type(const std::filesystem::path& path, dtype type);

}  // namespace tessera
