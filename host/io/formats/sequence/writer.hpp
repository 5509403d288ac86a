#pragma once
#include <string>
#include <string_view>

#include "host/io/formats/sequence/header.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io::sequence {

/// Writes a SequenceFile. The sync marker is a constant, so equal records give equal files.
class record_writer {
 public:
  /// With `compressed`, each value is a zlib stream.
  record_writer(output_file& file, std::string_view key_class, std::string_view value_class,
                bool compressed = false);

  void append(std::string_view key, std::string_view value);
  /// Hands what is still buffered to the file.
  void flush();

 private:
  output_file& file_;
  bool compressed_;
  std::string pending_;
};

}  // namespace tessera::io::sequence
