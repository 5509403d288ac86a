// A file driver that holds the library's writes in memory, over what an output's temporary file has.
// Once a write has failed, the library cannot close the file, and crashes when the process exits. So none of
// its own may reach a disk. It writes only the file's structure, which is small.
#include <algorithm>
#include <limits>

#include "host/io/formats/hdf5/library.hpp"

namespace tessera::io::hdf5 {
namespace {

struct overlay {
  output_file& file;
  haddr_t size;
  std::vector<std::pair<haddr_t, std::string>> patches = {};
};

/// One opening of the file. No exception may pass through the library.
struct driver : H5FD_t {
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
    std::fill(bytes + owner.file.read_at(static_cast<index_t>(offset), {bytes, size}), bytes + size, 0);
    for (const auto& [start, patch] : owner.patches) {
      const haddr_t begin = std::max(offset, start);
      const haddr_t end = std::min<haddr_t>(offset + size, start + patch.size());
      if (begin < end) patch.copy(bytes + (begin - offset), end - begin, begin - start);
    }
    return 0;
  } catch (const std::exception&) {
    return -1;
  }

  static herr_t write(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t offset, std::size_t size,
                      const void* bytes) try {
    overlay& owner = *of(file).owner;
    owner.patches.emplace_back(offset, std::string(static_cast<const char*>(bytes), size));
    owner.size = std::max<haddr_t>(owner.size, offset + size);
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
    self.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return of(file).owner->size; };
    self.truncate = [](H5FD_t* file, hid_t, hbool_t) {
      of(file).owner->size = of(file).allocated;
      return 0;
    };
    return self;
  }
};

}  // namespace

void edit_structure(output_file& file, const std::function<void(hid_t)>& edit) {
  const quiet silence;
  overlay held = {file, static_cast<haddr_t>(file.size())};
  overlay* const owner = &held;
  const H5FD_class_t description = driver::describe();
  const handle registered(checked(file.path(), H5FDregister(&description)));
  const handle access = file_access();
  checked(file.path(), H5Pset_driver(access, registered, static_cast<const void*>(&owner)));
  const char* const name = file.temporary_path().c_str();
  handle opened(checked(file.path(), held.size == 0 ? H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                                                    : H5Fopen(name, H5F_ACC_RDWR, access)));
  edit(opened);
  checked(file.path(), H5Fclose(opened.release()));
  for (const auto& [start, patch] : held.patches) file.write_at(static_cast<index_t>(start), patch);
  file.resize(static_cast<index_t>(held.size));
}

}  // namespace tessera::io::hdf5
