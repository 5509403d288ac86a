// What reading and writing share of the HDF5 library: its handles, errors, types and attributes.
#pragma once
#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>

#include "host/io/formats/array_io.hpp"
#include "host/io/formats/hdf5/symbols.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io::hdf5 {

/// Within its scope, on this thread, the library prints nothing. Then the caller's error handler is back.
class quiet {
 public:
  quiet();
  ~quiet();
  quiet(const quiet&) = delete;
  quiet& operator=(const quiet&) = delete;

 private:
  H5E_auto2_t printer_ = nullptr;
  herr_t (*old_style_printer_)(void*) = nullptr;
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
    if (id_ < 0) return;
    const quiet silence;
    H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Returns what a call returned, or throws `file_error` with the name and the library's own words.
/// `part` says what was being opened, if that is not the file itself.
hid_t checked(const std::string& name, hid_t result, std::string_view part = {});

/// The part of "file.h5:/name" after the colon; empty if there is none.
std::string dataset_of(const std::string& path);

/// The properties with which every file is opened.
handle file_access();

/// Does without the library's lock where that fails, as on many cluster file systems. Errors begin with
/// `name`.
handle open_for_reading(const std::string& name, const std::filesystem::path& path);

/// Calls `edit` with the output's temporary file, which is created if it is empty. What the library writes
/// reaches the file only once the library has closed it.
void edit_structure(output_file& file, const std::function<void(hid_t)>& edit);

handle native_type(dtype type);

/// The extents of a dataset's chunks; none if it has no chunks.
std::vector<hsize_t> chunk_of(hid_t dataset);

/// This differs from the file that was opened if the object's path goes through an external link.
std::filesystem::path file_holding(hid_t object);

inline bool has_attribute(hid_t object, const char* name) { return H5Aexists(object, name) > 0; }

/// Empty unless the attribute is there and is one string.
std::string text_attribute(hid_t object, const char* name);

/// Empty unless the attribute is there, and holds numbers or the text of one. A `long double` holds every
/// integer of 64 bits.
std::vector<long double> number_attribute(hid_t object, const char* name);

/// `call` fills a buffer with text, and returns its length.
template <class Call, class... Arguments>
std::string fetch_text(Call call, Arguments... arguments) {
  std::string text(std::max<ssize_t>(call(arguments..., nullptr, 0), 0), ' ');
  call(arguments..., text.data(), text.size() + 1);
  return text;
}

}  // namespace tessera::io::hdf5
