// NCCL's counts are size_t, so nothing here needs cutting into pieces.
#include "host/comm/nccl_transport.hpp"

#include <cstring>

#include "host/comm/nccl.hpp"

namespace tessera {

nccl_transport::~nccl_transport() {
  if (std::uncaught_exceptions() > 0) abort();  // destroying may wait for ranks that are not unwinding
  if (communicator_ != nullptr) nccl().ncclCommDestroy(communicator_);
}

void nccl_transport::abort() noexcept {
  if (communicator_ != nullptr) nccl().ncclCommAbort(std::exchange(communicator_, nullptr));
}

ncclComm_t nccl_transport::live() const {
  if (communicator_ == nullptr) throw device_error("NCCL: the communicator was aborted after a failure");
  return communicator_;
}

void nccl_transport::check(ncclResult_t status, const char* doing) {
  try {
    tessera::check(status, doing, communicator_, poll_);
  } catch (...) {
    abort();
    throw;
  }
}

void nccl_transport::check() {
  ncclResult_t state = ncclSuccess;
  check(nccl().ncclCommGetAsyncError(live(), &state), "looking for errors");
  check(state, "working with the other ranks");
}

int nccl_transport::rank() const {
  int rank = 0;
  tessera::check(nccl().ncclCommUserRank(live(), &rank), "finding the rank");
  return rank;
}

int nccl_transport::size() const {
  int ranks = 0;
  tessera::check(nccl().ncclCommCount(live(), &ranks), "counting the ranks");
  return ranks;
}

void nccl_transport::all_reduce(const queue& on, std::int64_t* values, index_t count) {
  check(nccl().ncclAllReduce(values, values, count, ncclInt64, ncclSum, live(), on.stream()), "summing");
}

void nccl_transport::highest(const queue& on, std::int64_t* values, index_t count) {
  check(nccl().ncclAllReduce(values, values, count, ncclInt64, ncclMax, live(), on.stream()),
        "exchanging status");
}

void nccl_transport::reduce_scatter(const queue& on, const std::int64_t* all, std::int64_t* own,
                                    index_t count) {
  check(nccl().ncclReduceScatter(all, own, count, ncclInt64, ncclSum, live(), on.stream()), "summing blocks");
}

void nccl_transport::all_gather(const queue& on, double* all, index_t count) {
  all_gather(on, reinterpret_cast<std::byte*>(all), count * sizeof *all);
}

void nccl_transport::all_gather(const queue& on, std::byte* all, std::size_t block_bytes) {
  check(nccl().ncclAllGather(all + rank() * block_bytes, all, block_bytes, ncclUint8, live(), on.stream()),
        "gathering blocks");
}

void nccl_transport::exchange(const queue& on, std::span<const parcel> out, std::span<const parcel> in) {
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

}  // namespace tessera
