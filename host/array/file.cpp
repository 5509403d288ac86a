#include "host/array/file.hpp"

#include <tessera/array/file.hpp>

#include "host/array/checks.hpp"
#include "host/io/file_name.hpp"
#include "host/io/image.hpp"
#include "host/io/npy.hpp"

namespace tessera {

any_array read_array(const io::input_file& file) {
  const bool is_npy = io::is_npy(file.bytes());
  if (!is_npy && !io::is_image(file.bytes())) file.refuse("not an NPY, PNG or JPEG file");
  const io::nd_array stored = is_npy ? io::read_npy(file) : io::read_image(file);
  if (stored.shape.size() > max_rank)
    file.refuse(fmt::format("it has {} axes, but an array has at most {}", stored.shape.size(), max_rank));

  const index_t size = size_of(stored.type);
  detail::strided raw = detail::wrap(stored.elements.get(), size, size, dims(stored.shape), {}, {});
  raw.owner = stored.elements;
  return {raw, stored.type};
}

array_writer array_writer_for(const std::filesystem::path& path) {
  const std::string name = io::plain_name(path);
  if (name.ends_with(".png")) return io::write_png;
  if (name.ends_with(".npy")) return io::write_npy;
  throw file_error(fmt::format("{}: an array is written as .npy or .png", path.string()));
}

void write_array(io::output_file& file, const any_array& values) {
  const any_array host = values.contiguous().to({.device = device::cpu()});
  array_writer_for(file.path())(file, host.type(), host.shape(), host.raw().data);
}

any_array load_array(const std::filesystem::path& path) { return read_array(io::input_file(path)); }

void save_array(const std::filesystem::path& path, const any_array& values) {
  io::output_file file(path);
  write_array(file, values);
  file.commit();
}

}  // namespace tessera
