// Makes HDF5 files with the library's own calls.
#pragma once
#include <hdf5.h>

#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

#include <gtest/gtest.h>

namespace tessera::testing {

/// A new file, which is complete at the end of the scope.
class hdf5_maker {
 public:
  using extents = std::vector<hsize_t>;

  struct storage {
    extents chunk = {};
    H5Z_filter_t filter = H5Z_FILTER_NONE;
  };

  explicit hdf5_maker(const std::filesystem::path& path, hsize_t user_block = 0) {
    const hid_t creation = own(H5Pcreate(H5P_FILE_CREATE));
    H5Pset_userblock(creation, user_block);
    file_ = own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT));
  }
  ~hdf5_maker() {
    for (; !owned_.empty(); owned_.pop_back()) H5Idec_ref(owned_.back());
  }
  hdf5_maker(const hdf5_maker&) = delete;
  hdf5_maker& operator=(const hdf5_maker&) = delete;

  hdf5_maker& values(const char* name, hid_t type, const extents& shape, const std::vector<double>& elements,
                     const storage& stored) {
    const hid_t creation = own(H5Pcreate(H5P_DATASET_CREATE));
    if (!stored.chunk.empty()) H5Pset_chunk(creation, static_cast<int>(shape.size()), stored.chunk.data());
    const unsigned level = 1;
    if (stored.filter != H5Z_FILTER_NONE) H5Pset_filter(creation, stored.filter, 0, 1, &level);
    dataset_ = own(H5Dcreate2(file_, name, type, space(shape), H5P_DEFAULT, creation, H5P_DEFAULT));
    EXPECT_GE(H5Dwrite(dataset_, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, elements.data()), 0);
    return *this;
  }

  hdf5_maker& column(const char* name, hid_t type, const std::vector<double>& elements) {
    return values(name, type, {elements.size()}, elements, {});
  }

  /// Its float32 elements count up from `first`.
  hdf5_maker& counting(const char* name, const extents& shape, const storage& stored, double first = 0) {
    std::vector<double> elements(std::reduce(shape.begin(), shape.end(), hsize_t{1}, std::multiplies()));
    std::iota(elements.begin(), elements.end(), first);
    return values(name, H5T_IEEE_F32LE, shape, elements, stored);
  }

  /// A virtual dataset of one axis, with `length` elements from "/x" of each source.
  hdf5_maker& joined(const char* name, const std::vector<std::string>& sources, hsize_t length) {
    const hid_t creation = own(H5Pcreate(H5P_DATASET_CREATE));
    const hid_t whole = space({length * sources.size()});
    for (hsize_t first = 0; const std::string& source : sources) {
      H5Sselect_hyperslab(whole, H5S_SELECT_SET, &first, nullptr, &length, nullptr);
      H5Pset_virtual(creation, whole, source.c_str(), "/x", space({length}));
      first += length;
    }
    dataset_ = own(H5Dcreate2(file_, name, H5T_IEEE_F32LE, whole, H5P_DEFAULT, creation, H5P_DEFAULT));
    return *this;
  }

  /// A dataset whose bytes lie in a file of their own.
  hdf5_maker& raw(const char* name, const std::filesystem::path& bytes, hsize_t count) {
    const hid_t creation = own(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_external(creation, bytes.c_str(), 0, H5F_UNLIMITED);
    dataset_ = own(H5Dcreate2(file_, name, H5T_STD_U8LE, space({count}), H5P_DEFAULT, creation, H5P_DEFAULT));
    return *this;
  }

  /// An external link to the root of another file.
  hdf5_maker& link(const char* name, const char* other) {
    H5Lcreate_external(other, "/", file_, name, H5P_DEFAULT, H5P_DEFAULT);
    return *this;
  }

  /// An attribute of the latest dataset.
  hdf5_maker& with(const char* name, hid_t type, const std::vector<double>& numbers) {
    H5Awrite(own(H5Acreate2(dataset_, name, type, space({numbers.size()}), H5P_DEFAULT, H5P_DEFAULT)),
             H5T_NATIVE_DOUBLE, numbers.data());
    return *this;
  }

  hdf5_maker& with(const char* name, const std::string& text) {
    const hid_t type = own(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, text.size());
    H5Awrite(own(H5Acreate2(dataset_, name, type, space({}), H5P_DEFAULT, H5P_DEFAULT)), type, text.data());
    return *this;
  }

 private:
  hid_t own(hid_t id) {
    EXPECT_GE(id, 0);
    return owned_.emplace_back(id);
  }
  hid_t space(const extents& shape) {
    return own(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  }

  std::vector<hid_t> owned_;
  hid_t file_ = H5I_INVALID_HID;
  hid_t dataset_ = H5I_INVALID_HID;
};

}  // namespace tessera::testing
