#include "host/io/formats/image/image.hpp"

namespace tessera::io {

opened_array open_image(const input& source, const open_request& /*request*/, table& /*about*/) {
  source.file->refuse("this build reads no images; install libpng-dev and libjpeg-dev, and build again");
}

}  // namespace tessera::io
