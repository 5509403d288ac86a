#include <array>

#include "tests/fuzz/harness.hpp"

void tessera::fuzzing::fuzz(std::string_view bytes) {
  constexpr std::array endings = {".fvecs", ".bvecs", ".ivecs", ".fbin", ".u8bin", ".i8bin"};
  const unsigned choice = take_choice(bytes);
  check_binary_table(bytes, endings[(choice >> 5) % endings.size()], choice);
}
