#include "host/io/formats/image/image.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {

pixel_array allocate_image(const input_file& file, dtype type, index_t rows, index_t columns,
                           index_t channels) {
  // A small file can hold a vast blank image, and an image is decoded whole.
  constexpr index_t most_samples = index_t{1} << 31;
  std::vector shape = {rows, columns};
  if (channels > 1) shape.push_back(channels);
  if (rows * columns > most_samples / channels)
    file.refuse(formatted("the image is {}, but may have at most 2^31 samples", describe_shape(shape)));
  return allocate_pixels({type, shape});
}

void refuse_image(const input_file& file, std::string_view cause) {
  file.refuse(formatted("the image is cut short, corrupt or of an unsupported kind ({})", cause));
}

opened_array open_image(const input& source, const open_request& /*request*/, table& /*about*/) {
  if (!source.format.recognises(*source.file))
    source.file->refuse("byte 0: the image's signature is missing");
  const input_file file(source.file);
  const stored_image image = file.bytes().starts_with(png_signature) ? decode_png(file) : decode_jpeg(file);
  file.check_unchanged();
  const pixel_array pixels = upright(image.pixels, image.turn);
  return {read_memory(pixels.elements, pixels)};
}

}  // namespace tessera::io
