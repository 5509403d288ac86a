// One rank's part in a job of several, and what keeps a failure from leaving the others waiting.
//
// A collective starts with a handshake of the hosts, which does not wait for a GPU. A rank that fails sounds
// the alarm and answers the next handshake with its failure. So no rank enters a collective that another will
// skip, no time limit has to tell a slow rank from a failed one, and the channel is left with nothing
// pending.
#pragma once
#include <exception>
#include <functional>
#include <memory>

#include <tessera/rank_group.hpp>

#include "host/comm/communicator.hpp"
#include "host/comm/transport.hpp"

namespace tessera {

class group_member final : public communicator {
 public:
  /// `resolved` names one device.
  group_member(std::unique_ptr<channel> hosts, execution resolved)
      : how(std::move(resolved)), channel_(std::move(hosts)) {}

  int rank() const override { return channel_->rank(); }
  int size() const override { return channel_->size(); }

  /// See `rank_group::together`. Everything below must run inside it, and it may be nested.
  void together(const std::function<void()>& work);

  /// Makes the waits of `on` end when another rank fails.
  void watch(queue& on);

  void all_reduce(const queue& on, std::int64_t* values, index_t count) override;
  void reduce_scatter(const queue& on, const std::int64_t* all, std::int64_t* own, index_t count) override;
  void all_gather(const queue& on, double* all, index_t count) override;
  /// Every rank calls it, if need be with nothing. No parcel is for the rank itself.
  void exchange(const queue& on, std::span<const parcel> out, std::span<const parcel> in);
  /// Whether parcels must lie on the GPU, since the hosts have no other connection than NCCL.
  bool needs_gpu_memory() const { return channel_->on_gpu(); }

  execution how;
  traffic counted;
  bool timed = false;

 private:
  enum class step {
    finish,
    all_reduce,
    reduce_scatter,
    all_gather,
    exchange,
    gather,
    connect,
    ask_why,
    launched
  };

  std::vector<std::byte> gather_bytes(std::span<const std::byte> own) override;
  void gather_on_hosts(void* all, std::span<const std::size_t> bounds);
  void collective(const queue& on, step kind, index_t count, index_t bytes,
                  const std::function<void(transport&)>& run);
  transport& transport_for(device memory);
  void await_launches(const queue& on);
  void poll_alarm();
  void handshake(step kind, index_t count);
  void agree_on_error(const std::exception_ptr& problem, int depth);

  std::unique_ptr<channel> channel_;
  std::unique_ptr<transport> nccl_;  ///< made when first needed, and aborted at a failure
  bool mid_update_ = false;          ///< since `reduce_scatter`, nothing but `all_gather` has run
  int depth_ = 0;                    ///< of `together`
  bool handshake_failed_ = false;    ///< and the causes are not yet gathered

  /// All ranks throw this. It stands until this rank has left `together` as far as the outermost rank has.
  std::exception_ptr agreed_error_;
  int agreed_depth_ = 0;
  std::exception_ptr echo_;  ///< what `together` last threw, if the failure was another rank's
};

}  // namespace tessera
