#include "host/io/formats/image/image.hpp"

namespace tessera::io {

nd_array read_image(const input_file& file) {
  file.refuse("this build reads no images; install libpng-dev and libjpeg-dev, and build again");
}

}  // namespace tessera::io
