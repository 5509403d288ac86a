#include "host/io/formats/sequence/writer.hpp"

#include <limits>

#include "host/io/deflate.hpp"
#include "host/io/formats/sequence/java_data.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io::sequence {
namespace {

constexpr std::string_view marker = "\x9d\x4f\xe1\x27\xb6\x58\x0c\xfa\x73\xc2\x1e\x85\xd9\x6b\x34\xa7";
constexpr std::size_t sync_interval = 102400;  // Hadoop 3's

}  // namespace

record_writer::record_writer(output_file& file, std::string_view key_class, std::string_view value_class,
                             bool compressed)
    : file_(file), compressed_(compressed) {
  encoder out(pending_);
  out.bytes(signature);
  out.number(version);
  out.text(key_class);
  out.text(value_class);
  out.number(compressed);
  out.number(false);  // no blocks
  if (compressed) out.text(zlib_codec);
  out.number<std::int32_t>(0);  // no metadata
  out.bytes(marker);
}

void record_writer::append(std::string_view key, std::string_view value) {
  encoder out(pending_);
  if (pending_.size() >= sync_interval) {
    flush();
    out.number(sync_escape);
    out.bytes(marker);
  }
  const std::string packed = compressed_ ? deflate(value) : "";
  if (compressed_) value = packed;
  const std::size_t length = key.size() + value.size();
  if (length > std::numeric_limits<std::int32_t>::max())
    file_.refuse(formatted("a record has {} bytes, but a SequenceFile allows 2147483647", length));
  out.number(static_cast<std::int32_t>(length));
  out.number(static_cast<std::int32_t>(key.size()));
  out.bytes(key);
  out.bytes(value);
}

void record_writer::flush() {
  file_.write(pending_);
  pending_.clear();
}

}  // namespace tessera::io::sequence
