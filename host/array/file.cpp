#include <tessera/array/file.hpp>

#include "host/array/checks.hpp"
#include "host/io/file_name.hpp"
#include "host/io/image.hpp"
#include "host/io/npy.hpp"

namespace tessera {

any_array load_array(const std::filesystem::path& path) {
  const io::input_file file(path);
  const bool is_npy = file.bytes().starts_with(io::npy_signature);
  if (!is_npy && !io::is_image(file.bytes())) file.refuse("not an NPY, PNG or JPEG file");
  const io::nd_array stored = is_npy ? io::read_npy(file) : io::read_image(file);
  if (stored.shape.size() > max_rank)
    file.refuse(fmt::format("it has {} axes, but an array has at most {}", stored.shape.size(), max_rank));

  const index_t size = size_of(stored.type);
  detail::strided raw = detail::wrap(stored.elements.get(), size, size, dims(stored.shape), {}, {});
  raw.owner = stored.elements;
  return {raw, stored.type};
}

void save_array(const std::filesystem::path& path, const any_array& values) {
  const std::string name = io::plain_name(path);
  const bool is_png = name.ends_with(".png");
  if (!is_png && !name.ends_with(".npy"))
    throw file_error(fmt::format("{}: an array is written as .npy or .png", path.string()));

  io::output_file file(path);
  const any_array host = values.contiguous().to({.device = device::cpu(), .threads = values.how().threads});
  (is_png ? io::write_png : io::write_npy)(file, host.type(), host.shape(), host.raw().data);
  file.commit();
}

}  // namespace tessera
