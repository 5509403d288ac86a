#include "host/io/formats/hdf5/hdf5.hpp"

namespace tessera::io {
namespace {

constexpr const char* why = "this build has no HDF5; install libhdf5-dev and build again";

}  // namespace

opened_array open_hdf5(const input& source, const open_request& /*request*/, table& /*about*/) {
  source.file->refuse(why);
}

array_writer create_hdf5(output_file& file, const array_shape& /*shape*/, const write_options& /*options*/) {
  file.refuse(why);
}

std::vector<std::filesystem::path> files_with_elements(const std::filesystem::path& /*path*/) { return {}; }

}  // namespace tessera::io
