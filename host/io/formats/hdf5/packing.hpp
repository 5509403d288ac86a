// NetCDF's conventions for packed and missing values, which other users of HDF5 follow too.
#pragma once
#include "host/io/formats/hdf5/dataset.hpp"

namespace tessera::io::hdf5 {

/// A stored value that equals `_FillValue` or `missing_value`, or lies outside the valid range, stands for
/// NaN. Any other stands for value * `scale_factor` + `add_offset`. See sections 2.5.1 and 8.1 of the CF
/// conventions.
class packing {
 public:
  /// Reads integers through if some may be missing and they have no scale, since they keep their type if none
  /// is missing.
  explicit packing(dataset& data);

  /// The unpacked values have this type. It is at least as wide as the stored type.
  dtype type() const { return type_; }
  bool marks_missing() const { return !fills_.empty() || lowest_ || highest_; }
  bool changes_values() const { return marks_missing() || scale_ || offset_; }

  /// Turns the stored elements at the start of `elements` into the values that are meant.
  void unpack(void* elements, index_t count) const;

 private:
  bool is_missing(long double stored) const;
  bool holds_missing(const void* elements, index_t count) const;
  template <class Stored, class Value>
  void unpack_as(std::byte* elements, index_t count) const;

  std::string name_;
  dtype stored_;
  dtype type_;
  std::vector<long double> fills_;
  std::optional<long double> lowest_;
  std::optional<long double> highest_;
  std::optional<double> scale_;
  std::optional<double> offset_;
};

}  // namespace tessera::io::hdf5
