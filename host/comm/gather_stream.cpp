#include <algorithm>
#include <utility>

#include "host/comm/group_member.hpp"
#include "host/runtime/scratch_file.hpp"

namespace tessera {

struct gather_stream::spool {
  explicit spool(const std::string& folder) : file(folder) {}

  scratch_file file;
  index_t size = 0;
};

gather_stream::gather_stream(rank_group ranks, sink take)
    : ranks_(std::move(ranks)),
      take_(std::move(take)),
      spool_(ranks_.rank() == 0 ? nullptr : std::make_unique<spool>(ranks_.how().scratch)) {}

gather_stream::~gather_stream() = default;

void gather_stream::write(std::span<const std::byte> bytes) {
  if (!spool_) return take_(bytes);
  spool_->file.write(spool_->size, bytes.data(), bytes.size());
  spool_->size += std::ssize(bytes);
}

void gather_stream::finish() {
  constexpr index_t piece_bytes = 8 << 20;
  group_member& member = ranks_.member();
  const std::vector<index_t> sizes = ranks_.all_gather(std::vector{spool_ ? spool_->size : 0});
  const buffer piece(std::min(piece_bytes, std::ranges::max(sizes)));
  const bool staged = member.needs_gpu_memory();
  queue on(staged ? ranks_.how() : execution{.device = device::cpu()});
  member.watch(on);
  const buffer staging = staged ? buffer(piece.size(), on.how()) : buffer();
  void* const carried = staged ? staging.data() : piece.data();
  for (int sender = 1; sender < ranks_.size(); ++sender)
    for (index_t done = 0; done < sizes[sender]; done += piece_bytes) {
      const auto bytes = static_cast<std::size_t>(std::min(piece_bytes, sizes[sender] - done));
      std::vector<parcel> out;
      std::vector<parcel> in;
      if (ranks_.rank() == sender) {
        spool_->file.read(done, piece.data(), bytes);
        if (staged) on.copy(carried, piece.data(), bytes);
        out.push_back({0, carried, bytes});
      }
      if (!spool_) in.push_back({sender, carried, bytes});
      member.exchange(on, out, in);
      if (staged) on.wait();  // unlike a copy, this notices a failed rank
      if (spool_) continue;
      if (staged) {
        on.copy(piece.data(), carried, bytes);
        on.wait();
      }
      take_({piece.as<std::byte>(), bytes});
    }
}

}  // namespace tessera
