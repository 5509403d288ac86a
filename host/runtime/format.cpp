#include "host/runtime/format.hpp"

namespace tessera {

std::string vformatted(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

}  // namespace tessera
