#include <bit>

#include "host/io/formats/text/cell.hpp"
#include "host/io/formats/text/quick_number.hpp"
#include "tests/fuzz/harness.hpp"

namespace tessera::fuzzing {
namespace {

/// Whatever the quick reader takes from the front of the bytes, the standard library reads alike.
void check_quick_number(std::string_view bytes) {
  std::string text(bytes.substr(0, io::quick_number_reach));
  text.resize(io::quick_number_reach);
  double value = 0;
  if (const char* stop = io::quick_number(text.data(), '.', value)) {
    const std::optional<double> expected = io::parse_number({text.c_str(), stop}, '.');
    require(expected && std::bit_cast<std::uint64_t>(*expected) == std::bit_cast<std::uint64_t>(value));
  }
}

}  // namespace

void fuzz(std::string_view bytes) {
  const unsigned choice = take_choice(bytes);
  read_options options = {.drop_missing = (choice & 2) != 0, .skip_lines = choice >> 2 & 1};
  switch (choice >> 3 & 7) {
    case 1: options.header = true; break;
    case 2: options.header = false; break;
    case 3: options.decimal = ','; break;
    case 4: options.delimiter = ' '; break;
    case 5: options.columns = {"b", "0"}; break;
    case 6: options.like = {2, {"a", "b"}, {1, 0}, text_dialect{':', ',', 0, false, 1}}; break;
    case 7: options.type = dtype::int64; break;
    default: break;
  }
  check_quick_number(bytes);
  check_table(bytes, ".csv", options, (choice & 0xc1) == 1);
}

}  // namespace tessera::fuzzing
