#include "host/io/formats/image/decoders.hpp"
#include "host/io/formats/image/image.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {

nd_array allocate_image(const input_file& file, dtype type, index_t rows, index_t columns, index_t channels) {
  // A small file can hold a vast blank image, and an image is decoded whole.
  constexpr index_t most_samples = index_t{1} << 31;
  std::vector shape = {rows, columns};
  if (channels > 1) shape.push_back(channels);
  if (rows * columns > most_samples / channels)
    file.refuse(formatted("the image is {}, but may have at most 2^31 samples", describe_shape(shape)));
  return allocate_array({type, shape});
}

void refuse_image(const input_file& file, std::string_view cause) {
  file.refuse(formatted("the image is cut short, corrupt or of an unsupported kind ({})", cause));
}

nd_array read_image(const input_file& file) {
  const stored_image image = file.bytes().starts_with(png_signature) ? decode_png(file) : decode_jpeg(file);
  file.check_unchanged();
  return upright(image.pixels, image.turn);
}

}  // namespace tessera::io
