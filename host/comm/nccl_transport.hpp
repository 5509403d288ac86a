#pragma once
#include "host/comm/nccl_library.hpp"
#include "host/comm/transport.hpp"

namespace tessera {

/// Owns an NCCL communicator. An error aborts it, and every later call throws.
class nccl_transport final : public transport {
 public:
  /// See `connect_nccl`.
  nccl_transport(ncclComm_t owned, std::function<void()> poll)
      : communicator_(owned), poll_(std::move(poll)) {}
  ~nccl_transport() override;
  nccl_transport(const nccl_transport&) = delete;
  nccl_transport& operator=(const nccl_transport&) = delete;

  void all_reduce(const queue& on, std::int64_t* values, index_t count) override;
  void reduce_scatter(const queue& on, const std::int64_t* all, std::int64_t* own, index_t count) override;
  void all_gather(const queue& on, double* all, index_t count) override;
  void exchange(const queue& on, std::span<const parcel> out, std::span<const parcel> in) override;
  void check() override;
  void abort() noexcept override;

  void highest(const queue& on, std::int64_t* values, index_t count);
  void all_gather(const queue& on, std::byte* all, std::size_t block_bytes);
  int rank() const;
  int size() const;

 private:
  ncclComm_t live() const;
  void check(ncclResult_t status, const char* doing);

  ncclComm_t communicator_;
  std::function<void()> poll_;
};

}  // namespace tessera
