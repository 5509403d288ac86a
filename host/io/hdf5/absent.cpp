#include "host/io/file_name.hpp"
#include "host/io/hdf5/hdf5.hpp"

namespace tessera::io {
namespace {

constexpr std::string_view why = "this build has no HDF5; install libhdf5-dev and build again";

}  // namespace

std::unique_ptr<row_reader> open_hdf5(const std::shared_ptr<input_stream>& file,
                                      const std::shared_ptr<spill_space>& /*space*/) {
  file->refuse(why);
}

std::filesystem::path file_with_elements(const std::filesystem::path& path) { return file_of(path); }

box_reader open_hdf5_boxes(const std::shared_ptr<input_stream>& file) { file->refuse(why); }

index_t reserve_hdf5(output_file& file, const array_shape& /*shape*/) { file.refuse(why); }

std::unique_ptr<row_writer> create_hdf5(output_file& file, const array_shape& /*shape*/,
                                        const write_options& /*options*/) {
  file.refuse(why);
}

}  // namespace tessera::io
