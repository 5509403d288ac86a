// This file needs nothing else of tessera's but its exceptions, so that the program's MPI module stays small.
#include "host/comm/mpi_channel.hpp"

#include <algorithm>

#include <tessera/rank_group.hpp>

namespace tessera {
namespace {

enum tag { parcel_tag, alarm_tag };

void require(int status, const std::string& doing) {
  if (status == MPI_SUCCESS) return;
  char cause[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, cause, &length);
  throw rank_error("MPI failed while " + doing + ": " + cause);
}

bool mpi_is_running() {
  int started = 0;
  int finished = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finished);
  return started != 0 && finished == 0;
}

class mpi_channel final : public channel {
 public:
  mpi_channel(MPI_Comm callers, std::size_t max_bytes) : max_bytes_(max_bytes) {
    if (!mpi_is_running()) throw input_error("MPI must be initialised, and not yet finalised");
    int between_groups = 0;
    if (callers != MPI_COMM_NULL) MPI_Comm_test_inter(callers, &between_groups);
    if (callers == MPI_COMM_NULL || between_groups != 0)
      throw input_error("the MPI communicator is null, or an intercommunicator");
    require(MPI_Comm_dup(callers, &ranks_), "duplicating the communicator");
    MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
    counts_.resize(size_);
    starts_.resize(size_);
  }
  ~mpi_channel() override {
    if (mpi_is_running()) MPI_Comm_free(&ranks_);
  }
  mpi_channel(const mpi_channel&) = delete;
  mpi_channel& operator=(const mpi_channel&) = delete;

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void all_reduce(const queue&, std::int64_t* values, index_t count) override {
    in_pieces(count, sizeof *values, [&](std::size_t first, int piece) {
      require(MPI_Allreduce(MPI_IN_PLACE, values + first, piece, MPI_INT64_T, MPI_SUM, ranks_), "summing");
    });
  }

  void reduce_scatter(const queue&, const std::int64_t* all, std::int64_t* own, index_t count) override {
    if (count * size_ * sizeof *all <= max_bytes_)
      return require(
          MPI_Reduce_scatter_block(all, own, static_cast<int>(count), MPI_INT64_T, MPI_SUM, ranks_),
          "summing blocks");
    for (int owner = 0; owner < size_; ++owner)
      in_pieces(count, sizeof *all, [&](std::size_t first, int piece) {
        require(
            MPI_Reduce(all + owner * count + first, own + first, piece, MPI_INT64_T, MPI_SUM, owner, ranks_),
            "summing blocks");
      });
  }

  void all_gather(const queue&, double* all, index_t count) override {
    gather_from(reinterpret_cast<std::byte*>(all), [&](int peer) { return peer * count * sizeof *all; });
  }

  void gather(std::byte* all, std::span<const std::size_t> bounds) override {
    gather_from(all, [&](int peer) { return bounds[peer]; });
  }

  void exchange(const queue&, std::span<const parcel> out, std::span<const parcel> in) override {
    std::vector<MPI_Request> requests;
    const auto start = [&](std::span<const parcel> parcels, auto call) {
      for (const parcel& each : parcels)
        in_pieces(each.bytes, 1, [&](std::size_t first, int piece) {
          require(call(static_cast<std::byte*>(each.data) + first, piece, MPI_BYTE, each.peer, parcel_tag,
                       ranks_, &requests.emplace_back()),
                  "exchanging");
        });
    };
    start(in, MPI_Irecv);
    start(out, MPI_Isend);
    require(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
            "exchanging");
  }

  handshake_values highest(handshake_values own) override {
    require(MPI_Allreduce(MPI_IN_PLACE, own.data(), std::tuple_size_v<handshake_values>, MPI_INT64_T, MPI_MAX,
                          ranks_),
            "exchanging status");
    return own;
  }

  void sound_alarm() override {
    for (int peer = 0; peer < size_; ++peer) {
      if (peer == rank_) continue;
      MPI_Request request = MPI_REQUEST_NULL;
      require(MPI_Isend(nullptr, 0, MPI_BYTE, peer, alarm_tag, ranks_, &request), "sounding the alarm");
      MPI_Request_free(&request);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): every peer will receive it
    }
  }

  bool alarm_sounds() override {
    int arrived = 0;
    require(MPI_Iprobe(MPI_ANY_SOURCE, alarm_tag, ranks_, &arrived, MPI_STATUS_IGNORE),
            "listening for an alarm");
    return arrived != 0;
  }

  void silence_alarm_of(int peer) override {
    require(MPI_Recv(nullptr, 0, MPI_BYTE, peer, alarm_tag, ranks_, MPI_STATUS_IGNORE), "receiving an alarm");
  }

 private:
  template <class Call>
  void in_pieces(std::size_t count, std::size_t bytes_each, const Call& call) const {
    const std::size_t most = max_bytes_ / bytes_each;
    for (std::size_t first = 0; first < count; first += most)
      call(first, static_cast<int>(std::min(most, count - first)));
  }

  template <class Start>
  void gather_from(std::byte* all, const Start& start_of) {
    if (start_of(size_) > max_bytes_) {
      for (int owner = 0; owner < size_; ++owner)
        in_pieces(start_of(owner + 1) - start_of(owner), 1, [&](std::size_t first, int piece) {
          require(MPI_Bcast(all + start_of(owner) + first, piece, MPI_BYTE, owner, ranks_), "gathering");
        });
      return;
    }
    for (int peer = 0; peer < size_; ++peer) {
      starts_[peer] = static_cast<int>(start_of(peer));
      counts_[peer] = static_cast<int>(start_of(peer + 1) - start_of(peer));
    }
    require(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, counts_.data(), starts_.data(), MPI_BYTE,
                           ranks_),
            "gathering");
  }

  std::size_t max_bytes_;
  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::vector<int> counts_;
  std::vector<int> starts_;
};

}  // namespace

std::unique_ptr<channel> make_mpi_channel(MPI_Comm callers, std::size_t max_bytes) {
  return std::make_unique<mpi_channel>(callers, max_bytes);
}

}  // namespace tessera
