#pragma once
#include <string>
#include <vector>

#include "host/io/formats/hdf5/library.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io::hdf5 {

/// A file driver that holds the library's writes in memory, over what an output's temporary file has.
/// Once a write has failed, the library cannot close the file, and crashes when the process exits. So none of
/// its own may reach a disk. It writes only the file's structure, which is small.
class overlay {
 public:
  explicit overlay(output_file& file);
  overlay(const overlay&) = delete;
  overlay& operator=(const overlay&) = delete;

  /// Creates the file if it is empty. The overlay must outlive the handle.
  handle open();
  /// Writes out what the library wrote, once it has closed the file.
  void apply() const;

 private:
  struct driver;
  struct patch {
    haddr_t offset;
    std::string bytes;
  };

  output_file& file_;
  haddr_t size_;
  std::vector<patch> patches_;
  handle driver_;
};

}  // namespace tessera::io::hdf5
