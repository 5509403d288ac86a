#include "host/io/input_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>
#include <tessera/error.hpp>
#define ZLIB_CONST
#include <zlib.h>

#include "host/io/file_name.hpp"

namespace tessera::io {
namespace {

constexpr std::string_view gzip_signature = "\x1f\x8b\x08";
constexpr std::size_t largest_transfer = std::size_t{1} << 30;  // zlib counts in 32 bits

}  // namespace

input_file::input_file(const std::filesystem::path& path) : name_(path) {
  const auto close = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(path.c_str(), "rbe"));
  struct stat status {};
  if (!stream || fstat(fileno(stream.get()), &status) != 0) refuse(std::strerror(errno));
  if (S_ISREG(status.st_mode) && status.st_size > 0)
    map(fileno(stream.get()), status.st_size);
  else
    drain(fileno(stream.get()));

  // A row count can look like the signature, so a name that promises something else is believed.
  if (bytes().starts_with(gzip_signature) && (is_gzip_name(path) || !path.has_extension())) inflate();
}

void input_file::refuse(std::string_view cause) const {
  throw file_error(fmt::format("{}: {}", name_, cause));
}

void input_file::require_header(std::size_t size) const {
  if (size_ < size) refuse(fmt::format("the header needs {} bytes, but the file has {}", size, size_));
}

void input_file::map(int descriptor, std::size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
  if (start == MAP_FAILED) refuse(fmt::format("cannot map {} bytes: {}", size, std::strerror(errno)));
  bytes_.reset(static_cast<char*>(start), [size](char* mapped) { munmap(mapped, size); });
  size_ = size;
}

/// Replaces the content with what `read_some(to, room)` delivers until it returns 0.
template <class Read>
void input_file::collect(Read read_some) {
  // realloc moves pages where a vector would copy them.
  std::unique_ptr<char, decltype([](char* memory) { std::free(memory); })> content;
  std::size_t size = 0;
  std::size_t capacity = 0;
  while (true) {
    if (size == capacity) {
      capacity += std::clamp(capacity, std::size_t{1} << 16, largest_transfer);
      char* old = content.release();
      void* grown = std::realloc(old, capacity);
      content.reset(grown != nullptr ? static_cast<char*>(grown) : old);
      if (grown == nullptr)
        throw memory_error(fmt::format("{}: {} bytes of memory are needed to read on", name_, capacity));
    }
    const std::size_t count = read_some(content.get() + size, capacity - size);
    if (count == 0) break;
    size += count;
  }
  bytes_ = std::move(content);
  size_ = size;
}

void input_file::drain(int descriptor) {
  collect([&](char* to, std::size_t room) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, to, room));
    if (count < 0) refuse(std::strerror(errno));
    return count;
  });
}

void input_file::inflate() {
  z_stream stream{};
  if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) refuse("zlib cannot start");
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> end(&stream, inflateEnd);
  std::string_view packed = bytes();
  int status = Z_OK;
  collect([&](char* to, std::size_t room) {
    stream.next_out = reinterpret_cast<Bytef*>(to);
    stream.avail_out = room;
    while (stream.avail_out > 0 && (status != Z_STREAM_END || !packed.empty())) {
      if (status == Z_STREAM_END) inflateReset(&stream);  // another member follows, as after `cat`
      const std::size_t offered = std::min(packed.size(), largest_transfer);
      stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
      stream.avail_in = offered;
      status = ::inflate(&stream, Z_NO_FLUSH);
      packed.remove_prefix(offered - stream.avail_in);
      if (status != Z_OK && status != Z_STREAM_END)
        refuse(fmt::format("byte {}: the gzip data is damaged: {}", size_ - packed.size(),
                           stream.msg != nullptr ? stream.msg : "it ends too early"));
    }
    return room - stream.avail_out;
  });
}

}  // namespace tessera::io
