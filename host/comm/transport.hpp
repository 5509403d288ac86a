// A transport moves bytes between ranks. It knows nothing of failures, which `group_member` handles.
#pragma once
#include <array>
#include <span>

#include <tessera/rank_group.hpp>

#include "host/runtime/queue.hpp"

namespace tessera {

/// Parcels between two ranks are matched in order, and have the same size at both ends.
struct parcel {
  int peer;
  void* data;
  std::size_t bytes;
};

/// Collectives on the memory of a rank's device, in the order of its queue. See `communicator`.
class transport {
 public:
  virtual ~transport() = default;

  virtual void all_reduce(const queue& on, std::int64_t* values, index_t count) = 0;
  virtual void reduce_scatter(const queue& on, const std::int64_t* all, std::int64_t* own, index_t count) = 0;
  virtual void all_gather(const queue& on, double* all, index_t count) = 0;
  virtual void exchange(const queue& on, std::span<const parcel> out, std::span<const parcel> in) = 0;

  /// Throws if queued collectives will never end, after stopping them.
  virtual void check() {}
  /// Stops the collectives that are queued or running. Every later one throws.
  virtual void abort() noexcept {}
};

/// The bounds for `channel::gather` when all ranks give the same number of bytes.
inline std::vector<std::size_t> even_bounds(int ranks, std::size_t bytes_each) {
  std::vector<std::size_t> bounds(ranks + 1);
  for (int rank = 0; rank <= ranks; ++rank) bounds[rank] = rank * bytes_each;
  return bounds;
}

using handshake_values = std::array<std::int64_t, 3>;

/// The transport that a job starts with. It also connects the hosts.
class channel : public transport {
 public:
  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Whether its collectives take GPU memory, and not host memory.
  virtual bool on_gpu() const { return false; }
  /// Whether another rank is a thread of this process.
  virtual bool shares_process() const { return false; }

  /// Each entry's highest value on any rank.
  virtual handshake_values highest(handshake_values own) = 0;
  /// Rank r has filled the host bytes from `bounds[r]` to `bounds[r + 1]`. Fills the others.
  virtual void gather(std::byte* all, std::span<const std::size_t> bounds) = 0;

  // An alarm reaches ranks that are busy, or stuck behind a GPU's collective. A channel need not have one.
  virtual void sound_alarm() {}
  virtual bool alarm_sounds() { return false; }
  virtual void silence_alarm_of(int /*peer*/) {}
};

/// Connected channels, one for each thread of a job within this process.
std::vector<std::unique_ptr<channel>> make_thread_channels(int ranks);

/// Makes a group whose ranks all run on the CPU, until `rank_group::place` is called.
rank_group group_on(std::unique_ptr<channel> hosts);

}  // namespace tessera
