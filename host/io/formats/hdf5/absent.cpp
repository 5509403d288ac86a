#include "host/io/formats/hdf5/hdf5.hpp"

namespace tessera::io {
namespace {

constexpr const char* why = "this build has no HDF5; install libhdf5-dev and build again";

}  // namespace

opened_rows open_hdf5_table(const std::shared_ptr<input_stream>& file, const open_request& /*request*/,
                            table& /*result*/) {
  file->refuse(why);
}

nd_array read_hdf5(const std::filesystem::path& path) { input_stream(path).refuse(why); }

std::vector<std::filesystem::path> files_with_elements(const std::filesystem::path& /*path*/) { return {}; }

box_reader open_hdf5_boxes(const std::shared_ptr<input_stream>& file, index_t /*memory*/) {
  file->refuse(why);
}

index_t reserve_hdf5(output_file& file, const array_shape& /*shape*/) { file.refuse(why); }

std::unique_ptr<row_writer> create_hdf5(output_file& file, const array_shape& /*shape*/,
                                        const write_options& /*options*/) {
  file.refuse(why);
}

}  // namespace tessera::io
