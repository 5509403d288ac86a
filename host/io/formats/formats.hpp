// The one table of formats, for tables and arrays alike. A new format is one file that defines an
// `open_function` and a `create_function`, their names at the end of this header, and a row in formats.cpp.
#pragma once
#include <array>
#include <filesystem>
#include <string_view>

#include <tessera/io.hpp>

#include "host/io/formats/array_io.hpp"
#include "host/io/input_stream.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

/// What falls to this process of a file: from `begin / whole` of it up to `end / whole`.
struct file_fraction {
  index_t begin = 0;
  index_t end = 1;
  index_t whole = 1;

  /// That fraction of `count` rows or bytes. The next process begins where this one ends.
  index_range of(index_t count) const {
    const auto at = [&](index_t point) { return static_cast<index_t>(__int128_t{count} * point / whole); };
    return {at(begin), at(end) - at(begin)};
  }
};

struct open_request {
  /// It tells which columns are wanted; see `requested_columns`.
  const read_options& options;
  /// It takes what is slow to decode, and so is decoded once.
  std::shared_ptr<spill_space> space = std::make_shared<spill_space>();
  file_fraction fraction = {};
  /// Every process opens every file, so a format may call `processes.gather` while it opens one.
  process_share processes = {};
  /// If set, the array is read block by block. A format that is stored in chunks then decodes them on demand,
  /// within so many bytes.
  std::optional<index_t> chunk_memory = {};
};

struct opened_array {
  std::unique_ptr<array_reader> reader;
  /// Whether the format has chosen the columns, and filled in `table::columns`. If not, the caller does.
  bool chose_columns = false;
  /// Which of the reader's columns make up the table. Empty stands for all.
  std::vector<index_t> picked = {};
  /// If the reader holds only this process's rows, this is the file's row with which it begins, and the
  /// format has filled in `table::shape`.
  std::optional<index_t> first_row = {};
  /// Whether NaN stands for a value that the file marks as missing.
  bool marks_missing = false;
};

struct format;

/// A file or a folder whose format is known.
struct input {
  const io::format& format;
  std::filesystem::path path;
  /// It is null for a folder. A pipe cannot be opened twice, so this is the stream that told the format.
  std::shared_ptr<input_stream> file;
};

/// `about` takes any notes, and whatever else the format knows beyond its array.
using open_function = opened_array(const input&, const open_request&, table& about);
/// Begins a file. The type is one that `stored_type` returns.
using create_function = array_writer(output_file&, const array_shape&, const write_options&);
using signature_test = bool(input_stream&);

enum class content : std::uint8_t {
  table,    ///< at most two axes
  array,    ///< any axes; more than two make a table only with `read_options::flatten`
  samples,  ///< any axes, of which those after the first are a table's columns
  image,    ///< rows, columns and perhaps channels; never a table
};

struct format {
  std::string_view name;
  /// How its files' names end, before any ".gz".
  std::array<std::string_view, 3> endings;
  content holds;
  open_function* open;
  /// It is null for a format that is only read.
  create_function* create;
  /// The type in which it stores elements of a given type.
  dtype (*stored_type)(dtype);
  /// Whether a file has this format's signature, if there is one.
  signature_test* recognises = nullptr;
  /// A folder of this format holds at least one of these names.
  std::array<std::string_view, 3> folder_marks = {};

  /// The element type of a format that has just one.
  dtype only_type() const { return stored_type(dtype::float64); }
};

/// Tells the format by the signature, failing that by the name, and failing that takes it for text. Refuses a
/// binary format that is not read.
input identify(const std::filesystem::path& path);

/// The format of a folder that is one array. It is null for any other path.
const format* format_of_folder(const std::filesystem::path& path);

/// Goes by the name, and takes CSV for a pipe whose name tells nothing. Throws `file_error` with the endings.
const format& format_to_write(const std::filesystem::path& path, bool allow_images = false);

open_function open_bin, open_hdf5, open_idx, open_image, open_npy, open_sequence, open_text, open_vecs;
create_function create_bin, create_hdf5, create_idx, create_npy, create_png, create_sequence, create_vecs;
array_writer create_text(output_file& file, const array_shape& shape, char delimiter,
                         const write_options& options);
signature_test is_idx, is_npy, is_sequence;
dtype idx_stored_type(dtype given);

}  // namespace tessera::io
