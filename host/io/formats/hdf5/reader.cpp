// Reads a dataset as the values that it stands for.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "host/io/formats/hdf5/dataset.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace hdf5 {
namespace {

bool is_integer(dtype type) {
  return visit(type, []<class T>(T) { return std::is_integral_v<T>; });
}

/// NetCDF's classic model has no unsigned types, and marks those that are meant.
dtype with_meant_sign(hid_t id, dtype type) {
  if (lower_case(text_attribute(id, "_Unsigned")) != "true") return type;
  return visit(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) return dtype_of<std::make_unsigned_t<T>>;
    return type;
  });
}

/// What NetCDF stores for a missing value where no `_FillValue` is given, as in netcdf.h. It has none for
/// bytes.
std::vector<long double> default_fill(hid_t id, dtype type) {
  const handle file(H5Iget_file_id(id));
  if (!has_attribute(file, "_NCProperties") && !has_attribute(id, "_Netcdf4Dimid") &&
      !has_attribute(id, "_Netcdf4Coordinates"))
    return {};
  switch (type) {
    case dtype::float64:
    case dtype::float32: return {9.9692099683868690e+36};
    case dtype::int16: return {-32767};
    case dtype::uint16: return {65535};
    case dtype::int32: return {-2147483647};
    case dtype::uint32: return {4294967295};
    case dtype::int64: return {-9223372036854775806.0L};
    case dtype::uint64: return {18446744073709551614.0L};
    default: return {};
  }
}

/// Turns attributes into values of `meant`, from which `stored` differs at most in its sign.
std::vector<long double> as_elements(std::vector<long double> values, dtype stored, dtype meant) {
  std::erase_if(values, [](long double value) { return std::isnan(value); });
  for (long double& value : values) {
    if (meant != stored && value < 0) value += std::ldexp(1.0L, 8 * static_cast<int>(size_of(meant)));
    // A float32 dataset's -999.9 is often given as a float64.
    if (!is_integer(meant))
      value = visit(
          meant, [&]<class T>(T) { return static_cast<double>(static_cast<T>(static_cast<double>(value))); });
  }
  return values;
}

std::vector<long double> fills_of(hid_t id, dtype stored) {
  std::vector<long double> fills = number_attribute(id, "_FillValue");
  if (fills.empty()) fills = default_fill(id, stored);
  fills.append_range(number_attribute(id, "missing_value"));
  return fills;
}

/// Some writers give the range of packed integers as floats, in unpacked units. Such a range is ignored.
std::vector<long double> range_attribute(hid_t id, const char* name, dtype stored) {
  if (!has_attribute(id, name)) return {};
  const handle type(H5Aget_type(handle(H5Aopen(id, name, H5P_DEFAULT))));
  if (is_integer(stored) && H5Tget_class(type) != H5T_INTEGER) return {};
  return number_attribute(id, name);
}

/// The result is empty if the attribute is absent or has no effect.
std::optional<double> coefficient(dataset& data, const char* name, double neutral) {
  if (!has_attribute(data.id(), name)) return {};
  const std::vector<long double> values = number_attribute(data.id(), name);
  if (values.size() != 1 || !std::isfinite(values.front()))
    data.file().refuse(formatted("{} must be one finite number", name));
  return values.front() == neutral ? std::nullopt : std::optional<double>(values.front());
}

bool is_absent_or_float32(hid_t id, const char* name) {
  if (!has_attribute(id, name)) return true;
  const handle type(H5Aget_type(handle(H5Aopen(id, name, H5P_DEFAULT))));
  return H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) <= sizeof(float);
}

template <class Stored>
long double exactly(Stored value) {
  if constexpr (std::is_integral_v<Stored>) return value;
  return static_cast<double>(value);
}

/// NetCDF's conventions for packed and missing values, which other users of HDF5 follow too.
///
/// A stored value that equals `_FillValue` or `missing_value`, or lies outside the valid range, stands for
/// NaN. Any other stands for value * `scale_factor` + `add_offset`. See sections 2.5.1 and 8.1 of the CF
/// conventions.
class packing {
 public:
  /// Reads integers through if some may be missing and they have no scale, since they keep their type if none
  /// is missing.
  explicit packing(dataset& data) : name_(data.file().name()) {
    const quiet silence;
    const dtype declared = data.shape().type;
    type_ = stored_ = with_meant_sign(data.id(), declared);
    fills_ = as_elements(fills_of(data.id(), declared), declared, stored_);
    const auto bounds = [&](const char* name) {
      return as_elements(range_attribute(data.id(), name, declared), declared, stored_);
    };
    if (const auto low = bounds("valid_min"); low.size() == 1) lowest_ = low[0];
    if (const auto high = bounds("valid_max"); high.size() == 1) highest_ = high[0];
    if (const auto both = bounds("valid_range"); both.size() == 2) {
      lowest_ = both[0];
      highest_ = both[1];
    }
    scale_ = coefficient(data, "scale_factor", 1);
    offset_ = coefficient(data, "add_offset", 0);
    if (!scale_ && !offset_) {
      if (marks_missing() && is_integer(stored_) &&
          !data.any_piece(std::bind_front(&packing::holds_missing, this))) {
        fills_.clear();
        lowest_ = highest_ = std::nullopt;
      }
      if (!marks_missing()) return;
    }
    const bool fits_float32 = (stored_ == dtype::float32 || size_of(stored_) <= 2) &&
                              (!scale_ || is_absent_or_float32(data.id(), "scale_factor")) &&
                              (!offset_ || is_absent_or_float32(data.id(), "add_offset"));
    type_ = fits_float32 ? dtype::float32 : dtype::float64;
  }

  /// The unpacked values have this type. It is at least as wide as the stored type.
  dtype type() const { return type_; }
  bool marks_missing() const { return !fills_.empty() || lowest_ || highest_; }
  bool changes_values() const { return marks_missing() || scale_ || offset_; }

  /// Turns the stored elements at the start of `elements` into the values that are meant.
  void unpack(void* elements, index_t count) const {
    if (!changes_values()) return;
    visit(stored_, [&]<class Stored>(Stored) {
      auto* const bytes = static_cast<std::byte*>(elements);
      if (type_ == dtype::float32)
        unpack_as<Stored, float>(bytes, count);
      else
        unpack_as<Stored, double>(bytes, count);
    });
  }

 private:
  bool is_missing(long double stored) const {
    return std::ranges::contains(fills_, stored) || (lowest_ && stored < *lowest_) ||
           (highest_ && stored > *highest_);
  }

  bool holds_missing(const void* elements, index_t count) const {
    return visit(stored_, [&]<class Stored>(Stored) {
      return std::ranges::any_of(std::span(static_cast<const Stored*>(elements), count),
                                 [&](Stored value) { return is_missing(exactly(value)); });
    });
  }

  /// Goes backwards, so that a wider value overwrites only elements that have been read.
  template <class Stored, class Value>
  void unpack_as(std::byte* elements, index_t count) const {
    for (index_t i = count - 1; i >= 0; --i) {
      Stored stored{};
      std::memcpy(static_cast<void*>(&stored), elements + i * sizeof stored, sizeof stored);
      const long double exact = exactly(stored);
      auto value = static_cast<Value>(exact);
      if (is_missing(exact))
        value = std::numeric_limits<Value>::quiet_NaN();
      else if (std::is_integral_v<Stored> && !scale_ && !offset_ && value != exact)
        throw file_error(
            in_file(name_, errc::out_of_range),
            formatted("missing values make the dataset float64, which cannot hold {:.0f}", exact));
      if (scale_) value *= static_cast<Value>(*scale_);
      if (offset_) value += static_cast<Value>(*offset_);
      std::memcpy(elements + i * sizeof value, &value, sizeof value);
    }
  }

  std::string name_;
  dtype stored_;
  dtype type_;
  std::vector<long double> fills_;
  std::optional<long double> lowest_;
  std::optional<long double> highest_;
  std::optional<double> scale_;
  std::optional<double> offset_;
};

/// It takes whole chunks where memory allows, since a part of one costs as much to decode.
std::unique_ptr<array_reader> decompress(dataset& data, const std::shared_ptr<spill_space>& space) {
  const index_t piece = rows_per_piece(data.shape().row_bytes());
  const index_t chunk = data.compressed_rows();
  const index_t most = piece * std::clamp<index_t>(space->budget >> 21, 4, 32);  // A piece has 1 MiB.
  return decode_once(data, std::min((piece + chunk - 1) / chunk * chunk, most), space);
}

class unpacking_reader final : public array_reader {
 public:
  unpacking_reader(std::unique_ptr<array_reader> stored, const packing& rules)
      : array_reader({rules.type(), stored->shape().extents}), stored_(std::move(stored)), packing_(rules) {}

  void read(const box& part, void* to) override {
    stored_->read(part, to);
    packing_.unpack(
        to, product_of(part.counts) * product_of(std::span(shape().extents).subspan(part.counts.size())));
  }

  /// A change of sign alone leaves the bytes as they are.
  std::shared_ptr<void> in_place(bool may_map) override {
    return packing_.changes_values() ? nullptr : stored_->in_place(may_map);
  }
  void close() override { stored_->close(); }

 private:
  std::unique_ptr<array_reader> stored_;
  packing packing_;
};

}  // namespace
}  // namespace hdf5

opened_array open_hdf5(const input& source, const open_request& request, table& /*about*/) {
  auto data = std::make_unique<hdf5::dataset>(source.file);
  data->require_chunks_within(request.chunk_memory.value_or(request.space->budget));
  const hdf5::packing packing(*data);
  std::unique_ptr<array_reader> reader = data->compressed_rows() > 0 && !request.chunk_memory
                                             ? hdf5::decompress(*data, request.space)
                                             : std::move(data);
  if (packing.changes_values() || packing.type() != reader->shape().type)
    reader = std::make_unique<hdf5::unpacking_reader>(std::move(reader), packing);
  return {.reader = std::move(reader), .marks_missing = packing.marks_missing()};
}

std::vector<std::filesystem::path> files_with_elements(const std::filesystem::path& path) try {
  if (!std::filesystem::is_regular_file(file_of(path))) return {};  // A look would use up a pipe.
  const auto file = std::make_shared<input_stream>(path);
  if (!is_hdf5(*file)) return {};
  return hdf5::dataset(file).holders();
} catch (const std::runtime_error&) {
  return {};  // Reading the file will give the cause.
}

}  // namespace tessera::io
