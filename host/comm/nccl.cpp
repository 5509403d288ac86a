#include "host/comm/nccl.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <optional>

#include "host/comm/nccl_library.hpp"
#include "host/comm/process.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace {

using clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// Owns an NCCL communicator. An error aborts it, and every later call throws. NCCL's counts are size_t, so
/// nothing needs cutting into pieces.
class nccl_transport final : public transport {
 public:
  /// See `connect_nccl`.
  nccl_transport(ncclComm_t owned, std::function<void()> poll)
      : communicator_(owned), poll_(std::move(poll)) {}
  ~nccl_transport() override {
    if (std::uncaught_exceptions() > 0) abort();  // destroying may wait for ranks that are not unwinding
    if (communicator_ != nullptr) nccl().ncclCommDestroy(communicator_);
  }
  nccl_transport(const nccl_transport&) = delete;
  nccl_transport& operator=(const nccl_transport&) = delete;

  int rank() const {
    int rank = 0;
    tessera::check(nccl().ncclCommUserRank(live(), &rank), "finding the rank");
    return rank;
  }

  int size() const {
    int ranks = 0;
    tessera::check(nccl().ncclCommCount(live(), &ranks), "counting the ranks");
    return ranks;
  }

  void all_reduce(const queue& on, std::int64_t* values, index_t count) override {
    check(nccl().ncclAllReduce(values, values, count, ncclInt64, ncclSum, live(), on.stream()), "summing");
  }

  void highest(const queue& on, std::int64_t* values, index_t count) {
    check(nccl().ncclAllReduce(values, values, count, ncclInt64, ncclMax, live(), on.stream()),
          "exchanging status");
  }

  void reduce_scatter(const queue& on, const std::int64_t* all, std::int64_t* own, index_t count) override {
    check(nccl().ncclReduceScatter(all, own, count, ncclInt64, ncclSum, live(), on.stream()),
          "summing blocks");
  }

  void all_gather(const queue& on, double* all, index_t count) override {
    all_gather(on, reinterpret_cast<std::byte*>(all), count * sizeof *all);
  }

  void all_gather(const queue& on, std::byte* all, std::size_t block_bytes) {
    check(nccl().ncclAllGather(all + rank() * block_bytes, all, block_bytes, ncclUint8, live(), on.stream()),
          "gathering blocks");
  }

  void exchange(const queue& on, std::span<const parcel> out, std::span<const parcel> in) override {
    ncclComm* const communicator = live();
    // A group must be ended even after an error, and before the communicator is aborted.
    ncclResult_t status = ncclSuccess;
    const auto note = [&](ncclResult_t result) { status = status == ncclSuccess ? result : status; };
    check(nccl().ncclGroupStart(), "starting a group");
    for (const parcel& each : out)
      note(nccl().ncclSend(each.data, each.bytes, ncclUint8, each.peer, communicator, on.stream()));
    for (const parcel& each : in)
      note(nccl().ncclRecv(each.data, each.bytes, ncclUint8, each.peer, communicator, on.stream()));
    note(nccl().ncclGroupEnd());
    check(status, "exchanging");
  }

  void check() override {
    ncclResult_t state = ncclSuccess;
    check(nccl().ncclCommGetAsyncError(live(), &state), "looking for errors");
    check(state, "working with the other ranks");
  }

  void abort() noexcept override {
    if (communicator_ != nullptr) nccl().ncclCommAbort(std::exchange(communicator_, nullptr));
  }

 private:
  ncclComm_t live() const {
    if (communicator_ == nullptr) throw device_error("NCCL: the communicator was aborted after a failure");
    return communicator_;
  }

  void check(ncclResult_t status, const char* doing) {
    try {
      tessera::check(status, doing, communicator_, poll_);
    } catch (...) {
      abort();
      throw;
    }
  }

  ncclComm_t communicator_;
  std::function<void()> poll_;
};

ncclComm_t duplicate(ncclComm_t callers, cudaStream_t stream) {
  int rank = 0;
  check(nccl().ncclCommUserRank(callers, &rank), "finding the rank");
  ncclConfig_t config = config_for(stream);
  ncclComm_t copy = nullptr;
  // The split is work of the caller's communicator, so that one's state tells when `copy` is written.
  const ncclResult_t status = nccl().ncclCommSplit(callers, 0, rank, &copy, &config);
  check(status == ncclSuccess ? ncclInProgress : status, "duplicating the communicator", callers);
  return copy;
}

/// The hosts of a job that has only NCCL talk through their GPUs. There is no alarm, so a failure reaches the
/// other ranks at their next handshake; and there is no launcher to end the job when a process dies.
class nccl_channel final : public channel {
 public:
  nccl_channel(ncclComm_t callers, execution resolved, double patience_seconds)
      : how_(std::move(resolved)),
        patience_(patience_seconds),
        gpus_(duplicate(callers, how_.stream), [this] { poll(); }),
        rank_(gpus_.rank()),
        size_(gpus_.size()),
        staging_(size_ * piece_bytes, how_) {
    std::vector<process_id> processes(size_, process_id::own());
    gather(reinterpret_cast<std::byte*>(processes.data()), even_bounds(size_, sizeof(process_id)));
    for (int peer = 0; peer < size_; ++peer)
      if (processes[peer].runs_here()) neighbours_.emplace_back(peer, processes[peer]);
    shares_process_ = std::ranges::count(processes, process_id::own()) > 1;
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool on_gpu() const override { return true; }
  bool shares_process() const override { return shares_process_; }

  void all_reduce(const queue& on, std::int64_t* values, index_t count) override {
    gpus_.all_reduce(on, values, count);
  }
  void reduce_scatter(const queue& on, const std::int64_t* all, std::int64_t* own, index_t count) override {
    gpus_.reduce_scatter(on, all, own, count);
    owes_block_ = true;
  }
  void all_gather(const queue& on, double* all, index_t count) override {
    gpus_.all_gather(on, all, count);
    owes_block_ = false;
  }
  void exchange(const queue& on, std::span<const parcel> out, std::span<const parcel> in) override {
    gpus_.exchange(on, out, in);
  }

  void sound_alarm() override {
    if (owes_block_) give_up("the other ranks are gathering blocks, and cannot be told");
  }

  handshake_values highest(handshake_values own) override {
    owes_block_ = false;
    queue on(how_);
    watch(on);
    on.copy(staging_.data(), own.data(), sizeof own);
    gpus_.highest(on, staging_.as<std::int64_t>(), std::ssize(own));
    on.copy(own.data(), staging_.data(), sizeof own);
    on.wait();
    return own;
  }

  void gather(std::byte* all, std::span<const std::size_t> bounds) override {
    queue on(how_);
    watch(on);
    std::size_t longest = 0;
    for (int peer = 0; peer < size_; ++peer) longest = std::max(longest, bounds[peer + 1] - bounds[peer]);
    for (std::size_t done = 0; done < longest; done += piece_bytes) {
      const std::size_t step = std::min(piece_bytes, longest - done);
      const auto piece_of = [&](int peer) {
        const std::size_t first = std::min(bounds[peer] + done, bounds[peer + 1]);
        return std::span(all + first, std::min(step, bounds[peer + 1] - first));
      };
      auto* const staged = staging_.as<std::byte>();
      on.copy(staged + rank_ * step, piece_of(rank_).data(), piece_of(rank_).size());
      gpus_.all_gather(on, staged, step);
      for (int peer = 0; peer < size_; ++peer)
        on.copy(piece_of(peer).data(), staged + peer * step, piece_of(peer).size());
      on.wait();
    }
  }

  void check() override {
    gpus_.check();
    if (gpu::idle(how_.stream)) waiting_since_ = clock::now();
    poll();
  }

 private:
  /// A gather stages this many bytes of each rank at a time. They are allocated at the start, so that a full
  /// GPU can still report its failure.
  static constexpr std::size_t piece_bytes = 16 << 10;

  void poll() {
    const clock::time_point now = clock::now();
    if (now - waiting_since_ > patience_)
      give_up(formatted("the other ranks have not answered for {} seconds", patience_.count()));

    // A rank may end as soon as its last call has, and so a little before this one's.
    if (ended_ && now - last_look_ > 2s)
      give_up(formatted("rank {} of {} has ended or was killed", *ended_, size_));
    if (ended_ || now - last_look_ < 200ms) return;
    last_look_ = now;
    for (const auto& [peer, process] : neighbours_)
      if (!ended_ && !process.runs_here()) ended_ = peer;
  }

  void watch(queue& on) {
    waiting_since_ = clock::now();
    on.watch([this] { check(); });
  }

  [[noreturn]] void give_up(const std::string& why) {
    gpus_.abort();
    throw rank_error(why);
  }

  execution how_;
  std::chrono::duration<double> patience_;
  nccl_transport gpus_;
  int rank_;
  int size_;
  buffer staging_;
  bool shares_process_ = false;
  bool owes_block_ = false;  ///< which the others may gather without a handshake
  std::vector<std::pair<int, process_id>> neighbours_;
  std::optional<int> ended_;
  clock::time_point waiting_since_;
  clock::time_point last_look_;
};

}  // namespace

std::vector<std::byte> make_nccl_id() {
  ncclUniqueId id;
  check(nccl().ncclGetUniqueId(&id), "making an id");
  const auto bytes = std::as_bytes(std::span(id.internal));
  return {bytes.begin(), bytes.end()};
}

std::unique_ptr<transport> connect_nccl(const std::vector<std::byte>& id, int rank, int ranks,
                                        const execution& how, const std::function<void()>& poll) {
  const gpu::scope on(how.device);
  ncclUniqueId unique;
  std::memcpy(&unique, id.data(), sizeof unique);
  ncclConfig_t config = config_for(how.stream);
  ncclComm_t communicator = nullptr;
  const ncclResult_t status = nccl().ncclCommInitRankConfig(&communicator, ranks, unique, rank, &config);
  auto connecting = std::make_unique<nccl_transport>(communicator, poll);
  if (status != ncclInProgress) check(status, "connecting the GPUs");
  return connecting;
}

device device_of_nccl(ncclComm* callers) {
  require_nccl();
  int ordinal = 0;
  check(nccl().ncclCommCuDevice(callers, &ordinal), "finding the communicator's GPU");
  return device::cuda(ordinal);
}

std::unique_ptr<channel> make_nccl_channel(ncclComm* callers, const execution& resolved,
                                           double patience_seconds) {
  const gpu::scope on(resolved.device);
  return std::make_unique<nccl_channel>(callers, resolved, patience_seconds);
}

}  // namespace tessera
