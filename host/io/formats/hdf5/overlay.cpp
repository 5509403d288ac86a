#include "host/io/formats/hdf5/overlay.hpp"

#include <algorithm>
#include <limits>

namespace tessera::io::hdf5 {

/// One opening of the file. No exception may pass through the library.
struct overlay::driver : H5FD_t {
  overlay* owner;
  haddr_t allocated;

  static driver& of(H5FD_t* file) { return *static_cast<driver*>(file); }
  static const driver& of(const H5FD_t* file) { return *static_cast<const driver*>(file); }

  static H5FD_t* open(const char* /*name*/, unsigned /*flags*/, hid_t access, haddr_t /*highest*/) {
    return new (std::nothrow) driver{{}, *static_cast<overlay* const*>(H5Pget_driver_info(access)), 0};
  }

  static herr_t read(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t offset, std::size_t size,
                     void* to) try {
    char* const bytes = static_cast<char*>(to);
    const overlay& owner = *of(file).owner;
    std::fill(bytes + owner.file_.read_at(static_cast<index_t>(offset), {bytes, size}), bytes + size, 0);
    for (const patch& written : owner.patches_) {
      const haddr_t begin = std::max(offset, written.offset);
      const haddr_t end = std::min<haddr_t>(offset + size, written.offset + written.bytes.size());
      if (begin < end) written.bytes.copy(bytes + (begin - offset), end - begin, begin - written.offset);
    }
    return 0;
  } catch (const std::exception&) {
    return -1;
  }

  static herr_t write(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t offset, std::size_t size,
                      const void* bytes) try {
    overlay& owner = *of(file).owner;
    owner.patches_.push_back({offset, {static_cast<const char*>(bytes), size}});
    owner.size_ = std::max<haddr_t>(owner.size_, offset + size);
    return 0;
  } catch (const std::exception&) {
    return -1;
  }

  static H5FD_class_t describe() {
    H5FD_class_t self = {.fl_map = H5FD_FLMAP_DICHOTOMY};
#ifdef H5FD_CLASS_VERSION
    self.version = H5FD_CLASS_VERSION;
    self.value = 511;  // from 256 to 511 are for drivers that are not published
#endif
    self.name = "tessera-overlay";
    self.maxaddr = std::numeric_limits<index_t>::max();
    self.fc_degree = H5F_CLOSE_WEAK;
    self.fapl_size = sizeof(overlay*);
    self.open = open;
    self.read = read;
    self.write = write;
    self.close = [](H5FD_t* file) {
      delete &of(file);
      return 0;
    };
    // These are the default driver's features that decide the layout.
    self.query = [](const H5FD_t*, unsigned long* features) {
      *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA;
      return 0;
    };
    self.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return of(file).allocated; };
    self.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
      of(file).allocated = end;
      return 0;
    };
    self.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return of(file).owner->size_; };
    self.truncate = [](H5FD_t* file, hid_t, hbool_t) {
      of(file).owner->size_ = of(file).allocated;
      return 0;
    };
    return self;
  }
};

overlay::overlay(output_file& file) : file_(file), size_(file.size()) {
  const H5FD_class_t description = driver::describe();
  driver_ = handle(checked(file.path(), H5FDregister(&description)));
}

handle overlay::open() {
  const handle access = file_access();
  const overlay* const self = this;
  checked(file_.path(), H5Pset_driver(access, driver_, static_cast<const void*>(&self)));
  const char* const name = file_.temporary_path().c_str();
  return handle(checked(file_.path(), size_ == 0 ? H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                                                 : H5Fopen(name, H5F_ACC_RDWR, access)));
}

void overlay::apply() const {
  for (const patch& written : patches_) file_.write_at(static_cast<index_t>(written.offset), written.bytes);
  file_.resize(static_cast<index_t>(size_));
}

}  // namespace tessera::io::hdf5
