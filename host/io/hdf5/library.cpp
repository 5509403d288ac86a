#include "host/io/hdf5/library.hpp"

#include <tessera/error.hpp>

#include "host/io/file_name.hpp"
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

}  // namespace

hid_t checked(const std::string& name, hid_t result) {
  if (result >= 0) return result;
  std::string cause;
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* entry, void* text) -> herr_t {
    if (depth == 0 && entry->desc != nullptr) *static_cast<std::string*>(text) = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  // A failed system call is described by a dozen values, of which this one matters.
  constexpr std::string_view label = "error message = '";
  if (const std::size_t at = cause.find(label); at != std::string::npos)
    cause = cause.substr(at + label.size(), cause.find('\'', at + label.size()) - at - label.size());
  throw file_error(formatted("{}: HDF5 failed: {}", name, cause.substr(0, cause.find('\n'))));
}

std::string dataset_of(const std::string& path) {
  return path.substr(std::min(file_of(path).native().size() + 1, path.size()));
}

handle access_without_locks() {
  handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  return access;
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

selection::selection(hid_t dataset, const array_shape& shape, std::span<const index_t> first,
                     std::span<const index_t> counts)
    : in_file(H5Dget_space(dataset)) {
  std::vector<hsize_t> extents(shape.extents.begin(), shape.extents.end());
  if (!extents.empty()) {
    std::vector<hsize_t> starts(extents.size());
    std::ranges::copy(first, starts.begin());
    std::ranges::copy(counts, extents.begin());
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, starts.data(), nullptr, extents.data(), nullptr);
  }
  in_memory = handle(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

}  // namespace tessera::io::hdf5
