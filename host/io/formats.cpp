#include "host/io/formats.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <tessera/error.hpp>

#include "host/io/bin.hpp"
#include "host/io/file_name.hpp"
#include "host/io/idx.hpp"
#include "host/io/npy.hpp"
#include "host/io/table.hpp"
#include "host/io/text/text.hpp"
#include "host/io/vecs.hpp"

namespace tessera::io {
namespace {

using enum dtype;

template <dtype Type>
dtype always(dtype /*given*/) {
  return Type;
}

dtype as_given(dtype given) { return given; }

/// A reader for a format that has no element type of its own in the file.
template <nd_array (*Read)(const input_file&, dtype, int), dtype Type>
void read_as(const input_file& file, const read_options& options, table& result) {
  fill_from_array(result, Read(file, Type, options.threads), options);
}

template <char Delimiter>
void write_with(output_file& file, matrix_view values, const write_options& options) {
  write_text(file, values, Delimiter, options);
}

// The first row also serves files whose name and content tell nothing.
constexpr auto formats = std::to_array<format>({
    {"text", {".csv"}, read_text, write_with<','>, as_given},
    {"text", {".tsv", ".tab"}, read_text, write_with<'\t'>, as_given},
    {"text", {".txt", ".dat", ".data"}, read_text, write_with<' '>, as_given},
    {"npy", {".npy"}, read_npy_table, write_npy_table, npy_stored_type, is_npy},
    {"fvecs", {".fvecs"}, read_as<read_vecs, float32>, write_vecs, always<float32>},
    {"bvecs", {".bvecs"}, read_as<read_vecs, uint8>, write_vecs, always<uint8>},
    {"ivecs", {".ivecs"}, read_as<read_vecs, int32>, write_vecs, always<int32>},
    {"fbin", {".fbin"}, read_as<read_bin, float32>, write_bin, always<float32>},
    {"u8bin", {".u8bin"}, read_as<read_bin, uint8>, write_bin, always<uint8>},
    {"i8bin", {".i8bin"}, read_as<read_bin, int8>, write_bin, always<int8>},
    {"idx", {".idx"}, read_idx, write_idx, idx_stored_type, is_idx},
    {"idx", {"-ubyte"}, read_idx, write_idx, always<uint8>},
});

const format* find_by_name(const std::filesystem::path& path) {
  const std::string name = plain_name(path);
  for (const format& candidate : formats)
    for (const std::string_view ending : candidate.endings)
      if (!ending.empty() && name.ends_with(ending)) return &candidate;
  return nullptr;
}

}  // namespace

const format& format_to_read(const std::filesystem::path& path, std::string_view bytes) {
  if (const format* named = find_by_name(path)) return *named;
  for (const format& candidate : formats)
    if (candidate.recognises != nullptr && candidate.recognises(bytes)) return candidate;
  return formats.front();
}

const format& format_to_write(const std::filesystem::path& path) {
  if (const format* named = find_by_name(path)) return *named;
  if (is_stream(path)) return formats.front();
  std::array<std::string_view, formats.size()> endings;
  std::ranges::transform(formats, endings.begin(), [](const format& known) { return known.endings.front(); });
  throw file_error(fmt::format("{}: the name tells no format; end it in one of {}, with or without .gz",
                               path.string(), fmt::join(endings, " ")));
}

}  // namespace tessera::io
