#include "host/io/formats/hdf5/symbols.hpp"

#include <dlfcn.h>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

[[noreturn]] void refuse_missing_hdf5() {
  throw file_error(formatted("HDF5 files need the library that tessera was built with: {}", dlerror()));
}

/// Returns the handle in which `dlsym` finds the symbols.
void* open_hdf5_library() {
  const void* const applications = dlsym(RTLD_DEFAULT, "H5open");
  void* library = dlopen(TESSERA_HDF5_SONAME, RTLD_NOW | RTLD_NOLOAD);
  // Without RTLD_DEEPBIND, this HDF5's calls to its own functions would go to the application's.
  const int mode = RTLD_NOW | RTLD_LOCAL | (applications != nullptr ? RTLD_DEEPBIND : 0);
  for (const char* path : {TESSERA_HDF5_SONAME, TESSERA_HDF5_FOLDER "/" TESSERA_HDF5_SONAME})
    if (library == nullptr) library = dlopen(path, mode);
  if (library == nullptr) refuse_missing_hdf5();
  // An application that links this same HDF5 may have moved its variables by copy relocations.
  return dlsym(library, "H5open") == applications ? RTLD_DEFAULT : library;
}

}  // namespace

void* find_hdf5_symbol(const char* name) {
  static void* const library = open_hdf5_library();
  void* const address = dlsym(library, name);
  if (address == nullptr) refuse_missing_hdf5();
  return address;
}

}  // namespace tessera::io
