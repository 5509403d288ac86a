#include "host/io/formats/formats.hpp"

#include <algorithm>

#include <tessera/error.hpp>

#include "host/io/file_name.hpp"
#include "host/io/formats/bin.hpp"
#include "host/io/formats/foreign.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/io/formats/idx.hpp"
#include "host/io/formats/npy.hpp"
#include "host/io/formats/sequence/table.hpp"
#include "host/io/formats/text/text.hpp"
#include "host/io/formats/vecs.hpp"
#include "host/io/messages.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

using enum dtype;

template <dtype Type>
dtype always(dtype /*given*/) {
  return Type;
}

dtype as_given(dtype given) { return given; }

/// For a binary format. `Type` is given if the file does not name its element type.
template <auto Read, auto AsTable, dtype... Type>
opened_rows open_binary(const std::shared_ptr<input_stream>& file, const open_request& request,
                        table& result) {
  return AsTable(Read(file, Type..., request.space, request.options.threads), request.options, result);
}

template <char Delimiter>
std::unique_ptr<row_writer> create_with(output_file& file, const array_shape& shape,
                                        const write_options& options) {
  return create_text(file, shape, Delimiter, options);
}

// The first row also serves files whose name and content tell nothing.
constexpr auto formats = std::to_array<format>({
    {"text", {".csv"}, open_text, create_with<','>, as_given},
    {"text", {".tsv", ".tab"}, open_text, create_with<'\t'>, as_given},
    {"text", {".txt", ".dat", ".data"}, open_text, create_with<' '>, as_given},
    {"npy", {".npy"}, open_binary<open_npy, as_flat_table>, create_npy, npy_stored_type, is_npy},
    {"hdf5", {".h5", ".hdf5"}, open_hdf5_table, create_hdf5, as_given},
    {"fvecs", {".fvecs"}, open_binary<read_vecs, as_table, float32>, create_vecs, always<float32>},
    {"bvecs", {".bvecs"}, open_binary<read_vecs, as_table, uint8>, create_vecs, always<uint8>},
    {"ivecs", {".ivecs"}, open_binary<read_vecs, as_table, int32>, create_vecs, always<int32>},
    {"fbin", {".fbin"}, open_binary<read_bin, as_table, float32>, create_bin, always<float32>},
    {"u8bin", {".u8bin"}, open_binary<read_bin, as_table, uint8>, create_bin, always<uint8>},
    {"i8bin", {".i8bin"}, open_binary<read_bin, as_table, int8>, create_bin, always<int8>},
    {"sequence", {".seq"}, open_sequence, create_sequence, always<float64>, is_sequence},
    {"idx", {".idx"}, open_binary<read_idx, as_table>, create_idx, idx_stored_type, is_idx},
    {"idx", {"-ubyte"}, open_binary<read_idx, as_table>, create_idx, always<uint8>},
});

const format* find_by_name(const std::filesystem::path& path) {
  const std::string name = is_hdf5_name(path) ? ".h5" : plain_name(path);
  for (const format& candidate : formats)
    for (const std::string_view ending : candidate.endings)
      if (!ending.empty() && name.ends_with(ending)) return &candidate;
  return nullptr;
}

}  // namespace

const format& format_to_read(input_stream& file) {
  if (holds_hdf5(file)) return *find_by_name("any.h5");
  const format* const named = find_by_name(file.name());
  const bool has_signature = named == nullptr || named->open == open_text || named->recognises != nullptr;
  if (!has_signature) return *named;  // its first bytes are counts, which can look like anything
  const std::string_view bytes = file.head(256);
  for (const format& candidate : formats)
    if (candidate.recognises != nullptr && candidate.recognises(bytes)) return candidate;
  refuse_foreign_binary(file);
  return named != nullptr ? *named : formats.front();
}

const format& format_to_write(const std::filesystem::path& path) {
  if (const format* named = find_by_name(path)) return *named;
  if (is_stream(path)) return formats.front();
  std::array<std::string_view, formats.size()> endings;
  std::ranges::transform(formats, endings.begin(), [](const format& known) { return known.endings.front(); });
  throw file_error(in_file(path),
                   formatted("the name tells no format; end it in one of {}, with or without .gz",
                             join_text(endings, " ")));
}

}  // namespace tessera::io
