// What reading and writing share of the HDF5 library: its handles, its errors and its types.
#pragma once
#include <hdf5.h>

#include <span>
#include <string>
#include <utility>

#include "host/io/rows.hpp"

namespace tessera::io::hdf5 {

/// Within its scope, on this thread, the library prints nothing.
class quiet {
 public:
  quiet() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &argument_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  ~quiet() { H5Eset_auto2(H5E_DEFAULT, printer_, argument_); }
  quiet(const quiet&) = delete;
  quiet& operator=(const quiet&) = delete;

 private:
  H5E_auto2_t printer_ = nullptr;
  void* argument_ = nullptr;
};

/// Owns an identifier of any kind.
class handle {
 public:
  handle() = default;
  explicit handle(hid_t id) : id_(id) {}
  handle(handle&& other) noexcept : id_(other.release()) {}
  handle& operator=(handle other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~handle() {
    const quiet silence;
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Returns what a call returned, or throws `file_error` with the name and the library's own words.
hid_t checked(const std::string& name, hid_t result);

/// The part of "file.h5:/name" after the colon; empty if there is none.
std::string dataset_of(const std::string& path);

/// tessera does its own locking, and the library's fails on many cluster file systems.
handle access_without_locks();

handle native_type(dtype type);

/// A box of a dataset, and a dense one in memory. On the axes that `first` and `counts` omit it is whole.
struct selection {
  selection(hid_t dataset, const array_shape& shape, std::span<const index_t> first,
            std::span<const index_t> counts);

  handle in_file;
  handle in_memory;
};

}  // namespace tessera::io::hdf5
