#include "host/array/file/file.hpp"

#include <tessera/array/file.hpp>

#include "host/array/checks.hpp"
#include "host/io/file_name.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/io/formats/image/image.hpp"
#include "host/io/formats/npy.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace {

io::nd_array read_stored(const std::shared_ptr<io::input_stream>& file) {
  if (io::holds_hdf5(*file)) return io::read_hdf5(file->name());
  if (io::is_npy(file->head(signature_bytes))) return io::read_npy(file);
  if (io::is_image(file->head(signature_bytes))) return io::read_image(io::input_file(file));
  file->refuse("not an NPY, HDF5, PNG or JPEG file");
}

}  // namespace

dims array_dims(const io::input_stream& file, std::span<const index_t> extents) {
  if (extents.size() > max_rank)
    file.refuse(formatted("it has {} axes, but an array has at most {}", extents.size(), max_rank));
  return dims(extents);
}

any_array read_array(const std::shared_ptr<io::input_stream>& file) {
  const io::nd_array stored = read_stored(file);
  const index_t size = size_of(stored.type);
  detail::strided raw =
      detail::wrap(stored.elements.get(), size, size, array_dims(*file, stored.shape), {}, {});
  raw.owner = stored.elements;
  return {raw, stored.type};
}

array_writer array_writer_for(const std::filesystem::path& path) {
  if (io::is_hdf5_name(path)) return io::write_hdf5;
  const std::string name = io::plain_name(path);
  if (name.ends_with(".png")) return io::write_png;
  if (name.ends_with(".npy")) return io::write_npy;
  throw file_error(formatted("{}: an array is written as .h5, .npy or .png", path.string()));
}

void write_array(io::output_file& file, const any_array& values) {
  const any_array host = values.contiguous().to({.device = device::cpu()});
  array_writer_for(file.path())(file, host.type(), host.shape(), host.raw().data);
}

any_array load_array(const std::filesystem::path& path) {
  return read_array(std::make_shared<io::input_stream>(path));
}

void save_array(const std::filesystem::path& path, const any_array& values) {
  io::output_file file(path);
  write_array(file, values);
  file.commit();
}

}  // namespace tessera
