#include "tests/fuzz/harness.hpp"

void tessera::fuzzing::fuzz(std::string_view bytes) {
  const unsigned choice = take_choice(bytes);
  check_binary_table(bytes, ".npy", choice);
}
