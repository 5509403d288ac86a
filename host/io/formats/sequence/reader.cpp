#include "host/io/formats/sequence/reader.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "host/runtime/format.hpp"

namespace tessera::io::sequence {
namespace {

constexpr index_t sync_bytes = sizeof sync_escape + marker_bytes;
constexpr index_t longest_vint = 9;
constexpr index_t longest_class_name = 1024;
constexpr index_t most_metadata = 1 << 16;
/// So many bytes stay in a core's cache from the read to the decoding.
constexpr index_t read_bytes = 256 << 10;
/// More than a reader peeks at, so it never takes the end of what has arrived for the end of the file.
constexpr index_t fetched_ahead = 64;
/// Holds the widest vector in any form, and 256 of Hadoop's usual blocks.
constexpr std::size_t most_inflated = 256 << 20;
constexpr std::size_t first_room = 64 << 10;

/// Returns the inflated size. Whenever `room` is full, it is written over from its start.
std::size_t inflate_over(inflater& stream, std::string_view packed, std::span<char> room) try {
  std::size_t size = 0;
  for (stream.begin(packed.starts_with(gzip_signature) ? wrapper::gzip : wrapper::zlib); !stream.ended();) {
    size += stream.inflate(packed, room.subspan(size % room.size()));
    if (size > most_inflated)
      throw malformed(formatted("the compressed data holds more than {} MiB", most_inflated >> 20));
  }
  if (!packed.empty()) throw damaged_stream("its length is not the stated one");
  return size;
} catch (const damaged_stream& damage) {
  throw malformed(formatted("the compressed data is damaged: {}", damage.what()));
}

/// Decodes one complete stream of zlib or gzip. The result lies in `room`, which grows only once the whole
/// stream has proved sound. Throws `malformed`.
std::string_view decompress(inflater& stream, std::string_view packed, std::string& room) {
  if (room.size() < first_room) room.resize(first_room);
  const std::size_t size = inflate_over(stream, packed, room);
  if (size > room.size()) {
    room.resize(std::min(size + size / 4, most_inflated));
    inflate_over(stream, packed, room);
  }
  return {room.data(), size};
}

}  // namespace

record_reader::record_reader(shared_file file, fetcher fetch)
    : file_(std::move(file)), fetch_(std::move(fetch)) {
  placed([&] { read_header(); });
  seek(head_.size, std::numeric_limits<index_t>::max());
}

void record_reader::read_header() {
  const auto found = static_cast<std::uint8_t>(take(std::ssize(signature) + 1).back());
  if (found != version)
    throw malformed(formatted("the SequenceFile version is {}, but must be {}", found, version));

  const auto class_name = [&] {
    const index_t size = take_vint();
    if (size > longest_class_name) throw malformed(formatted("a class name has {} bytes", size));
    return std::string(take(size));
  };
  head_.key_class = class_name();
  head_.value_class = class_name();
  const bool compressed = decoder(take(1)).flag();
  const bool in_blocks = decoder(take(1)).flag();
  if (in_blocks && !compressed) throw malformed("the header has compressed blocks, but no compression");
  if (compressed) {
    head_.packing = in_blocks ? compression::block : compression::record;
    if (const std::string codec = class_name();
        codec != zlib_codec && codec != deflate_codec && codec != gzip_codec)
      throw malformed(
          formatted("the codec is {}, but must be DefaultCodec, DeflateCodec or GzipCodec", codec));
  }
  const index_t metadata = decoder(take(4)).number<std::uint32_t>();
  if (metadata > most_metadata) throw malformed(formatted("the header has {} pairs of metadata", metadata));
  for (index_t text = 0; text < 2 * metadata; ++text) pass(take_vint());
  encoder entry(head_.sync_entry);
  entry.number(sync_escape);
  entry.bytes(take(marker_bytes));
  head_.size = offset_;
}

void record_reader::require_values(std::string_view value_class) {
  needs_values_ = true;
  if (head_.value_class != value_class)
    refuse(formatted("the values are {}, but must be {}", head_.value_class, value_class));
}

void record_reader::seek(index_t offset, index_t horizon) {
  unit_ = offset_ = offset;
  left_in_block_ = 0;
  horizon_ = horizon;
}

std::optional<index_t> record_reader::find_sync(index_t from, index_t to) {
  constexpr index_t stride = 64 << 10;
  return placed([&]() -> std::optional<index_t> {
    for (index_t at = from; at < std::min(to, file_size()); at += stride) {
      const index_t end = std::min(std::min(at + stride, to) + sync_bytes - 1, file_size());
      const std::size_t found = bytes_at(at, end - at).find(head_.sync_entry);
      if (found != std::string_view::npos) return at + found;
    }
    return {};
  });
}

bool record_reader::at_sync() {
  return offset_ + sync_bytes <= file_size() &&
         placed([&] { return bytes_at(offset_, sync_bytes) == head_.sync_entry; });
}

index_t record_reader::skip_unit() {
  return placed([&] { return step().records; });
}

void record_reader::require_size(index_t end) const {
  if (fetch_) fetch_(end + fetched_ahead);
  if (end > file_size())
    throw malformed(formatted("the file is cut short: it has {} bytes, but {} are needed", file_size(), end));
}

void record_reader::refuse(std::string_view cause) const {
  file_->refuse(formatted("byte {}: {}", unit_, cause));
}

void record_reader::move_window(index_t offset, index_t count) {
  require_size(offset + count);
  const index_t size = std::max(count, std::min({offset + read_bytes, horizon_, file_size()}) - offset);
  const index_t kept = window_begin_ <= offset && offset < window_end_ ? window_end_ - offset : 0;
  if (kept > 0) std::memmove(window_.data(), window_.data() + (offset - window_begin_), kept);
  if (std::ssize(window_) < size) window_.resize(size);
  window_begin_ = offset;
  window_end_ = offset + kept;
  file_->read_at(window_end_, window_.data() + kept, size - kept);
  window_end_ = offset + size;
}

std::string_view record_reader::take(index_t count) { return bytes_at(pass(count).offset, count); }

record_reader::extent record_reader::pass(index_t count) {
  require_size(offset_ + count);
  offset_ += count;
  return {offset_ - count, count};
}

std::int32_t record_reader::take_vint() {
  const std::string_view bytes =
      bytes_at(offset_, std::clamp<index_t>(file_size() - offset_, 1, longest_vint));
  decoder in(bytes);
  const std::int32_t value = in.vint();
  offset_ += std::ssize(bytes) - std::ssize(in.rest());
  return value;
}

record_reader::unit record_reader::step() {
  unit_ = offset_;
  const auto length = decoder(take(4)).number<std::int32_t>();
  if (length == sync_escape) {
    if (!head_.sync_entry.ends_with(take(marker_bytes)))
      throw malformed("the sync marker is not the header's");
    if (head_.packing != compression::block || offset_ == file_size() || at_sync()) return {};
    unit block{take_vint()};
    for (extent& part : block.parts) part = pass(take_vint());
    if (block.records > block.parts[2].size * best_deflate_ratio)  // each length takes a byte
      throw malformed(
          formatted("a block of {} bytes cannot hold {} records", offset_ - unit_, block.records));
    return block;
  }
  if (head_.packing == compression::block) throw malformed("a block does not begin with a sync marker");
  const auto key_length = decoder(take(4)).number<std::int32_t>();
  // Otherwise any run of equal bytes would pass for records.
  const bool lacks_value =
      needs_values_ ? key_length == length : length == 0 && head_.value_class != null_class;
  if (key_length < 0 || key_length > length || lacks_value)
    throw malformed(formatted("a record of {} bytes has a key of {}", length, key_length));
  const extent whole = pass(length);
  return {1, {extent{whole.offset, key_length}, extent{whole.offset + key_length, length - key_length}}};
}

std::optional<record> record_reader::advance(index_t skipped) {
  while (true) {
    while (left_in_block_ > 0)
      if (const record found = next_in_block(); skipped-- == 0) return found;
    if (offset_ == file_size()) return {};
    const auto [records, parts] = step();
    if (records <= skipped) {
      skipped -= records;
    } else if (head_.packing == compression::block) {
      for (int i = 0; i < 4; ++i) block_[i] = decoder(inflate(bytes_at(parts[i].offset, parts[i].size), i));
      left_in_block_ = records;
    } else {
      const std::string_view both = bytes_at(parts[0].offset, parts[0].size + parts[1].size);
      const std::string_view value = both.substr(parts[0].size);
      return record{both.substr(0, parts[0].size),
                    head_.packing == compression::record ? inflate(value, 0) : value};
    }
  }
}

std::string_view record_reader::inflate(std::string_view packed, int part) {
  return decompress(inflater_ ? *inflater_ : inflater_.emplace(), packed, inflated_[part]);
}

record record_reader::next_in_block() {
  auto& [key_lengths, keys, value_lengths, values] = block_;
  const record found{keys.bytes(key_lengths.vint()), values.bytes(value_lengths.vint())};
  if (--left_in_block_ == 0)
    for (const decoder& part : block_) part.expect_end();
  return found;
}

shared_file make_seekable(const std::shared_ptr<input_stream>& file,
                          const std::shared_ptr<spill_space>& space, std::string_view value_class) {
  if (!signature.starts_with(file->head(std::ssize(signature))))
    file->refuse("byte 0: this is not a SequenceFile");
  if (file->is_seekable()) return file;

  record_reader reader(file, [&](index_t end) {
    while (file->size() < end && file->spool_more(space)) continue;
  });
  if (!value_class.empty()) reader.require_values(value_class);
  while (reader.offset() < reader.file_size()) reader.skip_unit();
  return file;
}

shared_file open_shared(const std::filesystem::path& path, const std::shared_ptr<spill_space>& space,
                        std::string_view value_class) {
  return make_seekable(std::make_shared<input_stream>(path), space, value_class);
}

}  // namespace tessera::io::sequence
