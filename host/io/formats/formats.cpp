#include "host/io/formats/formats.hpp"

#include <algorithm>

#include "host/io/file_name.hpp"
#include "host/io/formats/foreign.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/io/formats/image/image.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {

namespace {

using enum dtype;

template <dtype Type>
dtype always(dtype /*given*/) {
  return Type;
}

dtype as_given(dtype given) { return given; }
dtype widen_bfloat16(dtype given) { return given == bfloat16 ? float32 : given; }

template <char Delimiter>
array_writer create_with(output_file& file, const array_shape& shape, const write_options& options) {
  return create_text(file, shape, Delimiter, options);
}

opened_array refuse_zarr(const input& store, const open_request& /*request*/, table& /*about*/) {
  throw file_error(in_file(store.path), "this is a Zarr store, which tessera does not read");
}

// The first row also serves files whose name and content tell nothing. Signatures are tried in this order.
constexpr auto formats = std::to_array<format>({
    {"text", {".csv"}, content::table, open_text, create_with<','>, as_given},
    {"text", {".tsv", ".tab"}, content::table, open_text, create_with<'\t'>, as_given},
    {"text", {".txt", ".dat", ".data"}, content::table, open_text, create_with<' '>, as_given},
    {"hdf5", {".h5", ".hdf5"}, content::array, open_hdf5, create_hdf5, as_given, is_hdf5},
    {"npy", {".npy"}, content::array, open_npy, create_npy, widen_bfloat16, is_npy},
    {"fvecs", {".fvecs"}, content::table, open_vecs, create_vecs, always<float32>},
    {"bvecs", {".bvecs"}, content::table, open_vecs, create_vecs, always<uint8>},
    {"ivecs", {".ivecs"}, content::table, open_vecs, create_vecs, always<int32>},
    {"fbin", {".fbin"}, content::table, open_bin, create_bin, always<float32>},
    {"u8bin", {".u8bin"}, content::table, open_bin, create_bin, always<uint8>},
    {"i8bin", {".i8bin"}, content::table, open_bin, create_bin, always<int8>},
    {"sequence", {".seq"}, content::table, open_sequence, create_sequence, always<float64>, is_sequence},
    {"idx", {".idx"}, content::samples, open_idx, create_idx, idx_stored_type, is_idx},
    {"idx", {"-ubyte"}, content::samples, open_idx, create_idx, always<uint8>},
    {"png", {".png"}, content::image, open_image, create_png, as_given, is_png},
    {"jpeg", {".jpg", ".jpeg"}, content::image, open_image, nullptr, as_given, is_jpeg},
    {"zarr",
     {},
     content::array,
     refuse_zarr,
     nullptr,
     as_given,
     nullptr,
     {"zarr.json", ".zarray", ".zgroup"}},
});

const format* find_by_name(const std::filesystem::path& path) {
  const std::string name = is_hdf5_name(path) ? ".h5" : plain_name(path);
  for (const format& candidate : formats)
    for (const std::string_view ending : candidate.endings)
      if (!ending.empty() && name.ends_with(ending)) return &candidate;
  return nullptr;
}

const format& format_of_file(input_stream& file) {
  const format* const named = find_by_name(file.name());
  // A binary format without a signature begins with counts, which can look like anything.
  if (named != nullptr && named->recognises == nullptr && named->open != open_text) return *named;
  for (const format& candidate : formats)
    if (candidate.recognises != nullptr && candidate.recognises(file)) return candidate;
  refuse_foreign_binary(file);
  return named != nullptr ? *named : formats.front();
}

}  // namespace

const format* format_of_folder(const std::filesystem::path& path) {
  std::error_code absent;
  if (!is_directory(path, absent)) return nullptr;
  for (const format& candidate : formats)
    for (const std::string_view mark : candidate.folder_marks)
      if (!mark.empty() && exists(path / mark, absent)) return &candidate;
  return nullptr;
}

input identify(const std::filesystem::path& path) {
  if (const format* store = format_of_folder(path)) return {*store, path, nullptr};
  const auto file = std::make_shared<input_stream>(path);
  return {format_of_file(*file), path, file};
}

const format& format_to_write(const std::filesystem::path& path, bool allow_images) {
  const auto serves = [&](const format& candidate) {
    return candidate.create != nullptr && (allow_images || candidate.holds != content::image);
  };
  if (const format* named = find_by_name(path); named != nullptr && serves(*named)) return *named;
  if (is_stream(path)) return formats.front();
  std::string endings;
  for (const format& candidate : formats)
    if (serves(candidate)) endings += formatted(" {}", candidate.endings.front());
  throw file_error(in_file(path),
                   "the name tells no format to write; end it in one of" + endings + ", with or without .gz");
}

}  // namespace tessera::io
