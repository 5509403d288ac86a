#include "tests/fuzz/harness.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <print>

#include <zlib.h>
#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace tessera::fuzzing {
namespace {

void require_one_line(const error& problem) {
  const std::string_view message = problem.what();
  require(!message.empty() && message.size() < 4096 && message.find_first_of("\r\n") == std::string::npos);
}

/// One stored block, which costs no compressor.
std::string gzip(std::string_view bytes) {
  const auto size = static_cast<std::uint16_t>(bytes.size());
  require(size == bytes.size());
  const std::array<std::uint16_t, 2> lengths = {size, static_cast<std::uint16_t>(~size)};
  const std::array<std::uint32_t, 2> trailer = {
      static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), size)), size};
  return std::string("\x1f\x8b\x08\0\0\0\0\0\0\x03\x01", 11)
      .append(reinterpret_cast<const char*>(lengths.data()), sizeof lengths)
      .append(bytes)
      .append(reinterpret_cast<const char*>(trailer.data()), sizeof trailer);
}

/// The shape and the elements; nothing for a refusal.
std::optional<std::string> read_all(const std::filesystem::path& path, const read_options& options) {
  try {
    const table found = read_table(path, options);
    const matrix& values = found.values;
    require(std::ssize(found.columns.used) == values.columns());
    const auto* const start = static_cast<const char*>(values.data());
    return formatted("{} {} {} ", values.rows(), values.columns(), found.dropped_rows.size())
        .append(start, start + values.rows() * values.columns() * size_of(values.type()));
  } catch (const error& problem) {
    require_one_line(problem);
    return {};
  }
}

}  // namespace

void require(bool holds, std::source_location at) {
  if (holds) return;
  std::println(stderr, "{}:{}: the requirement does not hold", at.file_name(), at.line());
  std::abort();
}

unsigned take_choice(std::string_view& bytes) {
  if (bytes.empty()) return 0;
  const auto choice = static_cast<unsigned char>(bytes.back());
  bytes.remove_suffix(1);
  return choice;
}

std::filesystem::path file_with(std::string_view bytes, std::string_view ending) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, std::ssize(bytes)) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  std::filesystem::path link = formatted("input-{}{}", file, ending);
  if (!std::filesystem::is_symlink(link))
    std::filesystem::create_symlink(formatted("/proc/self/fd/{}", file), link);
  return link;
}

void check_table(std::string_view bytes, std::string_view ending, const read_options& options,
                 bool streamed) {
  const std::string packed_ending = std::string(ending) + ".gz";
  const bool is_packed = bytes.starts_with("\x1f\x8b\x08");
  const auto result = read_all(file_with(bytes, is_packed ? packed_ending : ending), options);
  if (streamed && !is_packed) require(read_all(file_with(gzip(bytes), packed_ending), options) == result);
}

void check_binary_table(std::string_view bytes, std::string_view ending, unsigned choice) {
  read_options options = {.drop_missing = (choice & 2) != 0, .flatten = true};
  if ((choice & 4) != 0) options.columns = {"1", "0"};
  if ((choice & 8) != 0) options.type = std::array{dtype::float16, dtype::int64}[choice >> 4 & 1];
  check_table(bytes, ending, options, (choice & 1) != 0);
}

}  // namespace tessera::fuzzing

// NOLINTNEXTLINE: libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    tessera::fuzzing::fuzz({bytes, size});
  } catch (const tessera::error& problem) {
    tessera::fuzzing::require_one_line(problem);
  }
  return 0;
}
