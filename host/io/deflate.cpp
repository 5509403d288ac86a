#include "host/io/deflate.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include <isa-l/igzip_lib.h>

namespace tessera::io {
namespace {

/// ISA-L counts in 32 bits.
constexpr std::size_t longest_step = 1 << 30;

/// Points a stream at the first bytes of `input`, which it only reads.
template <class Stream>
void offer(Stream& stream, std::string_view input) {
  stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
  stream.avail_in = std::min(input.size(), longest_step);
}

const char* describe_damage(int status) {
  switch (status) {
    case ISAL_INCORRECT_CHECKSUM: return "the checksum is wrong";
    case ISAL_INVALID_WRAPPER:
    case ISAL_UNSUPPORTED_METHOD:
    case ISAL_NEED_DICT: return "a header is invalid";
    default: return "a block is invalid";
  }
}

}  // namespace

struct inflater::state {
  inflate_state stream;
  /// Kept here, since `isal_inflate` would forget it between two pieces of input.
  isal_gzip_header header;
  bool in_gzip_header;
};

inflater::inflater() : state_(std::make_unique_for_overwrite<state>()) { begin(wrapper::gzip); }
inflater::~inflater() = default;

void inflater::begin(wrapper kind) {
  isal_inflate_init(&state_->stream);
  isal_gzip_header_init(&state_->header);
  state_->in_gzip_header = kind == wrapper::gzip;
  state_->stream.crc_flag = kind == wrapper::gzip ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB;
}

std::size_t inflater::inflate(std::string_view& packed, std::span<char> to) {
  inflate_state& stream = state_->stream;
  offer(stream, packed);
  stream.next_out = reinterpret_cast<std::uint8_t*>(to.data());
  stream.avail_out = std::min(to.size(), longest_step);
  const std::size_t offered = stream.avail_in;

  int status = state_->in_gzip_header ? isal_read_gzip_header(&stream, &state_->header) : ISAL_DECOMP_OK;
  state_->in_gzip_header = status == ISAL_END_INPUT;
  if (status == ISAL_DECOMP_OK) status = isal_inflate(&stream);

  const std::size_t read_ahead = ended() ? stream.read_in_length / 8 : 0;
  packed.remove_prefix(offered - std::min(stream.avail_in + read_ahead, offered));
  const std::size_t written = reinterpret_cast<char*>(stream.next_out) - to.data();
  if (status != ISAL_DECOMP_OK && status != ISAL_END_INPUT) throw damaged_stream(describe_damage(status));
  if (offered == 0 && written == 0 && !ended()) throw damaged_stream("it ends too early");
  return written;
}

bool inflater::ended() const { return state_->stream.block_state == ISAL_BLOCK_FINISH; }

struct deflater::state {
  sink take;
  isal_zstream stream;
  std::array<std::uint8_t, ISAL_DEF_LVL1_DEFAULT> tables;
  std::array<char, 1 << 16> packed;

  void step() {
    stream.next_out = reinterpret_cast<std::uint8_t*>(packed.data());
    stream.avail_out = packed.size();
    isal_deflate(&stream);  // fails only for a wrong level or flush
    take({packed.data(), packed.size() - stream.avail_out});
  }
};

deflater::deflater(wrapper kind, sink take) : state_(std::make_unique_for_overwrite<state>()) {
  state_->take = std::move(take);
  isal_zstream& stream = state_->stream;
  isal_deflate_init(&stream);
  stream.level = 1;  // numbers gain little from a longer search
  stream.level_buf = state_->tables.data();
  stream.level_buf_size = state_->tables.size();
  stream.gzip_flag = kind == wrapper::gzip ? IGZIP_GZIP : IGZIP_ZLIB;
}

deflater::~deflater() = default;

void deflater::write(std::string_view raw) {
  for (; !raw.empty(); raw.remove_prefix(std::min(raw.size(), longest_step)))
    for (offer(state_->stream, raw); state_->stream.avail_in > 0;) state_->step();
}

void deflater::finish() {
  offer(state_->stream, "");
  state_->stream.end_of_stream = 1;
  while (state_->stream.internal_state.state != ZSTATE_END) state_->step();
}

std::string deflate(std::string_view raw) {
  std::string packed;
  deflater stream(wrapper::zlib, [&](std::string_view next) { packed += next; });
  stream.write(raw);
  stream.finish();
  return packed;
}

}  // namespace tessera::io
