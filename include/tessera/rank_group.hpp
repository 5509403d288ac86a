// Jobs of several ranks: threads of one process, or processes on many nodes.
#pragma once
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include <tessera/device.hpp>
#include <tessera/element.hpp>
#include <tessera/error.hpp>

struct ncclComm;  // NOLINT: what ncclComm_t points to, so that this header needs no NCCL

namespace tessera {

class group_member;

/// Another rank has died, does not answer, or threw an exception that is not tessera's.
struct rank_error : error {
  using error::error;
};

/// What one rank's group has done since it was made.
struct traffic {
  index_t collectives = 0;
  index_t bytes = 0;       ///< of the collectives' whole buffers, however the network routes them
  index_t roll_calls = 0;  ///< handshakes of three integers, which make sure that no rank has failed
  double seconds = 0;      ///< in both, waiting for slower ranks included, while `time_traffic` is on
};

/// One rank's handle on its job. Copies share it, and one thread at a time may use it.
///
/// Every rank makes the same calls in the same order. A call ends alike on all of them: if one fails, all
/// throw its exception, with the rank named, and the group can be used again unless a rank or a GPU is lost.
class rank_group {
 public:
  explicit rank_group(std::shared_ptr<group_member> member) : member_(std::move(member)) {}

  int rank() const;
  int size() const;
  /// This rank's device, threads and stream.
  const execution& how() const;

  /// Runs the caller's own code as such a call, so that its exception on one rank reaches all of them.
  void together(const std::function<void()>& work) const;

  /// Gives each process its device, threads and memory anew, as `join_mpi` does. All ranks must call this.
  void place(const execution& how) const;
  /// Changes `how().memory` on this rank alone.
  void set_memory(std::size_t bytes) const;

  /// Every rank's host values, in rank order. Their numbers may differ. Call it within `together`.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<T> all_gather(const std::vector<T>& own) const {
    const std::vector<std::byte> bytes = all_gather_bytes(std::as_bytes(std::span(own)));
    std::vector<T> all(bytes.size() / sizeof(T));
    if (!all.empty()) std::memcpy(static_cast<void*>(all.data()), bytes.data(), bytes.size());
    return all;
  }
  /// Throws `input_error` on every rank unless all give the same `value`. The message calls it `name`.
  void require_same(std::string_view name, const std::string& value) const;

  tessera::traffic traffic() const;
  /// Timing waits for the GPU around every collective, which slows a job a little.
  void time_traffic(bool on) const;

  /// For the library's own use.
  group_member& member() const { return *member_; }

 private:
  std::vector<std::byte> all_gather_bytes(std::span<const std::byte> own) const;

  std::shared_ptr<group_member> member_;
};

/// Brings host bytes of any amount to rank 0, in rank order. The other ranks keep theirs in a scratch file
/// until `finish`, so the ranks need no common disk.
class gather_stream {
 public:
  using sink = std::function<void(std::span<const std::byte>)>;

  /// Only rank 0 calls `take`. Another rank's bytes are split only at multiples of 8 MiB.
  gather_stream(rank_group ranks, sink take);
  ~gather_stream();

  void write(std::span<const std::byte> bytes);
  /// All ranks must call this, within `together`.
  void finish();

 private:
  struct spool;

  rank_group ranks_;
  sink take_;
  std::unique_ptr<spool> spool_;
};

/// Runs `work` once for each of `devices`, as the ranks of one job, and rethrows their failure. Rank 0 is the
/// calling thread, and each other has its own. A GPU is current in its thread, and uses its default stream.
///
/// The devices are different GPUs, such as `{device::all_gpus()}`, or else all the CPU; CPU ranks share
/// `how.threads`. The device and the stream of `how` are not used. Several GPUs need NCCL.
void run_on_each(const std::vector<device>& devices, const std::function<void(const rank_group&)>& work,
                 const execution& how = {});

/// Makes the GPU that `how` chooses current on this thread for good, so that a process which has one GPU
/// creates no context on another. Throws `device_error` if it is missing or cannot run this build.
void make_current(const execution& how);

/// Makes a group on a duplicate of the caller's `ncclComm_t`, and on its GPU. All its ranks must call this.
/// NCCL may not notice a lost node, so a rank that waits for longer than `patience_seconds` gives up.
rank_group join_nccl(ncclComm* communicator, const execution& how = {}, double patience_seconds = 3600);

}  // namespace tessera
