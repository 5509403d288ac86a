#include "host/io/formats/hdf5/library.hpp"

#include <charconv>

#include <tessera/error.hpp>

#include "host/io/file_name.hpp"
#include "host/io/messages.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io::hdf5 {
namespace {

/// A float of 16 bits, of which the library knows none by name.
handle short_float(int exponent_bits) {
  handle type(H5Tcopy(H5T_IEEE_F32LE));
  const int fraction_bits = 15 - exponent_bits;
  H5Tset_fields(type, 15, fraction_bits, exponent_bits, 0, fraction_bits);
  H5Tset_size(type, 2);
  H5Tset_ebias(type, (1 << (exponent_bits - 1)) - 1);
  return type;
}

/// The innermost entry of the error stack, unless a filter is missing: that one then tells of a folder.
std::string last_cause() {
  std::string cause;
  const auto choose = [](unsigned depth, const H5E_error2_t* entry, void* chosen) -> herr_t {
    const std::string_view text = entry->desc != nullptr ? entry->desc : "";
    if (depth == 0) *static_cast<std::string*>(chosen) = text;
    if (text.starts_with("required filter"))
      *static_cast<std::string*>(chosen) =
          formatted("{}; name its plugin's folder in HDF5_PLUGIN_PATH, or save the dataset with gzip", text);
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, choose, &cause);
  return cause;
}

hssize_t count_values(hid_t attribute) {
  return std::max<hssize_t>(H5Sget_simple_extent_npoints(handle(H5Aget_space(attribute))), 0);
}

}  // namespace

quiet::quiet() {
#ifndef H5_NO_DEPRECATED_SYMBOLS
  // The library hands out a handler only through the version of the call that set it.
  unsigned is_new_style = 1;
  H5Eauto_is_v2(H5E_DEFAULT, &is_new_style);
  if (is_new_style == 0) {
    H5Eget_auto1(&old_style_printer_, &argument_);
    if (old_style_printer_ != nullptr) H5Eset_auto1(nullptr, nullptr);
    return;
  }
#endif
  H5Eget_auto2(H5E_DEFAULT, &printer_, &argument_);
  if (printer_ != nullptr) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

quiet::~quiet() {
#ifndef H5_NO_DEPRECATED_SYMBOLS
  if (old_style_printer_ != nullptr) H5Eset_auto1(old_style_printer_, argument_);
#endif
  if (printer_ != nullptr) H5Eset_auto2(H5E_DEFAULT, printer_, argument_);
}

hid_t checked(const std::string& name, hid_t result, std::string_view part) {
  if (result >= 0) return result;
  std::string cause = last_cause();
  // A failed system call is described by a dozen values, of which this one matters.
  constexpr std::string_view label = "error message = '";
  if (const std::size_t at = cause.find(label); at != std::string::npos)
    cause = cause.substr(at + label.size(), cause.find('\'', at + label.size()) - at - label.size());
  cause = on_one_line(cause.substr(0, cause.find('\n')));
  if (cause.contains("version"))
    cause += formatted("; the file may be newer than HDF5 {}.{}, which this build has", H5_VERS_MAJOR,
                       H5_VERS_MINOR);
  throw file_error(in_file(name), formatted("{}{}HDF5 failed: {}", part, part.empty() ? "" : ": ", cause));
}

std::string dataset_of(const std::string& path) {
  return path.substr(std::min(file_of(path).native().size() + 1, path.size()));
}

handle file_access() {
  handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The cache counts an index of chunks by its size on disk, but that takes eight times as much in memory.
  H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  H5Pget_mdc_config(access, &cache);
  cache.min_size = cache.initial_size = cache.max_size = 256 << 10;
  H5Pset_mdc_config(access, &cache);
  return access;
}

// The library opens the sources of a virtual dataset with its default locking, and fails in silence on one
// that is open already with another. So the default comes first.
handle open_for_reading(const std::string& name, const std::filesystem::path& path) {
  const handle access = file_access();
  if (handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access)); file >= 0) return file;
  H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  return handle(checked(name, H5Fopen(path.c_str(), H5F_ACC_RDONLY, access)));
}

handle native_type(dtype type) {
  if (type == dtype::float16) return short_float(5);
  if (type == dtype::bfloat16) return short_float(8);
  if (type == dtype::float32) return handle(H5Tcopy(H5T_NATIVE_FLOAT));
  if (type == dtype::float64) return handle(H5Tcopy(H5T_NATIVE_DOUBLE));
  const bool is_signed = visit(type, []<class T>(T) { return std::is_signed_v<T>; });
  handle integer(H5Tcopy(is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64));
  H5Tset_size(integer, size_of(type));
  return integer;
}

std::vector<hsize_t> chunk_of(hid_t dataset) {
  std::vector<hsize_t> extents(H5S_MAX_RANK);
  extents.resize(
      std::max(H5Pget_chunk(handle(H5Dget_create_plist(dataset)), H5S_MAX_RANK, extents.data()), 0));
  return extents;
}

std::filesystem::path file_holding(hid_t object) {
  return std::filesystem::absolute(fetch_text(H5Fget_name, object));
}

std::string text_attribute(hid_t object, const char* name) {
  if (!has_attribute(object, name)) return {};
  const handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const handle type(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING || count_values(attribute) != 1) return {};
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    H5Aread(attribute, type, static_cast<void*>(&text));
    const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
    return text != nullptr ? text : "";
  }
  std::string text(H5Tget_size(type), '\0');
  H5Aread(attribute, type, text.data());
  return text.substr(0, text.find('\0'));
}

std::vector<long double> number_attribute(hid_t object, const char* name) {
  if (!has_attribute(object, name)) return {};
  if (const std::string text = text_attribute(object, name); !text.empty()) {
    double value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ptr != text.data() + text.size())
      return {};
    return {value};
  }
  const handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  std::vector<long double> values(count_values(attribute));
  if (H5Aread(attribute, H5T_NATIVE_LDOUBLE, values.data()) < 0) return {};
  return values;
}

}  // namespace tessera::io::hdf5
