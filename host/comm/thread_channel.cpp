#include <algorithm>
#include <atomic>
#include <barrier>

#include "host/comm/transport.hpp"

namespace tessera {
namespace {

struct meeting_place {
  explicit meeting_place(int ranks) : everyone(ranks), shown(ranks), alarms(ranks) {}

  std::barrier<> everyone;
  std::vector<const void*> shown;
  std::vector<std::atomic<int>> alarms;  ///< that each rank has yet to silence
};

class thread_channel final : public channel {
 public:
  thread_channel(std::shared_ptr<meeting_place> place, int rank) : place_(std::move(place)), rank_(rank) {}

  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(place_->shown.size()); }
  bool shares_process() const override { return true; }

  // Each rank adds up one block, and writes it to all.
  void all_reduce(const queue&, std::int64_t* values, index_t count) override {
    meet(values, [&](auto values_of) {
      for (index_t i = count * rank_ / size(); i < count * (rank_ + 1) / size(); ++i) {
        const std::int64_t sum = total(values_of, i);
        for (int peer = 0; peer < size(); ++peer) values_of(peer)[i] = sum;
      }
    });
  }

  void reduce_scatter(const queue&, const std::int64_t* all, std::int64_t* own, index_t count) override {
    meet(all, [&](auto all_of) {
      for (index_t i = 0; i < count; ++i) own[i] = total(all_of, rank_ * count + i);
    });
  }

  void all_gather(const queue&, double* all, index_t count) override {
    fill_from_others(all, [&](int peer) { return peer * count; });
  }

  void gather(std::byte* all, std::span<const std::size_t> bounds) override {
    fill_from_others(all, [&](int peer) { return bounds[peer]; });
  }

  void exchange(const queue&, std::span<const parcel> out, std::span<const parcel> in) override {
    meet(&out, [&](auto out_of) {
      for (int peer = 0; peer < size(); ++peer) {
        auto next = in.begin();
        for (const parcel& sent : *out_of(peer)) {
          if (sent.peer != rank_) continue;
          next = std::ranges::find(next, in.end(), peer, &parcel::peer);
          std::copy_n(static_cast<std::byte*>(sent.data), sent.bytes, static_cast<std::byte*>(next++->data));
        }
      }
    });
  }

  handshake_values highest(handshake_values own) override {
    handshake_values result = own;
    meet(&own, [&](auto answer_of) {
      for (int peer = 0; peer < size(); ++peer)
        std::ranges::transform(result, *answer_of(peer), result.begin(), std::ranges::max);
    });
    return result;
  }

  void sound_alarm() override {
    for (int peer = 0; peer < size(); ++peer)
      if (peer != rank_) ++place_->alarms[peer];
  }
  bool alarm_sounds() override { return place_->alarms[rank_] > 0; }
  void silence_alarm_of(int) override { --place_->alarms[rank_]; }

 private:
  /// Shows `own` to the other ranks for as long as any is in `look`, which must not throw.
  template <class T, class Look>
  void meet(T* own, const Look& look) {
    place_->shown[rank_] = own;
    place_->everyone.arrive_and_wait();
    look([&](int peer) { return static_cast<T*>(const_cast<void*>(place_->shown[peer])); });
    place_->everyone.arrive_and_wait();
  }

  template <class T, class Start>
  void fill_from_others(T* all, const Start& start_of) {
    meet(all, [&](auto all_of) {
      for (int peer = 0; peer < size(); ++peer)
        if (peer != rank_)
          std::copy(all_of(peer) + start_of(peer), all_of(peer) + start_of(peer + 1), all + start_of(peer));
    });
  }

  template <class Values>
  std::int64_t total(const Values& values_of, index_t index) const {
    std::uint64_t sum = 0;
    for (int peer = 0; peer < size(); ++peer) sum += values_of(peer)[index];
    return static_cast<std::int64_t>(sum);
  }

  std::shared_ptr<meeting_place> place_;
  int rank_;
};

}  // namespace

std::vector<std::unique_ptr<channel>> make_thread_channels(int ranks) {
  const auto place = std::make_shared<meeting_place>(ranks);
  std::vector<std::unique_ptr<channel>> channels(ranks);
  for (int rank = 0; rank < ranks; ++rank) channels[rank] = std::make_unique<thread_channel>(place, rank);
  return channels;
}

}  // namespace tessera
