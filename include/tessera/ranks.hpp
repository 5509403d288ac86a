// Jobs of several ranks: threads of one process, or processes on many nodes. docs/clusters.md is the manual.
#pragma once
#include <exception>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include <tessera/error.hpp>
#include <tessera/kmeans.hpp>

struct ncclComm;  // NOLINT: what ncclComm_t points to, so that this header needs no NCCL

namespace tessera {

class membership;

/// Another rank has died, does not answer, or threw an exception that is not tessera's.
struct rank_error : error {
  using error::error;
};

/// What one rank's group has done since it was made.
struct traffic {
  index_t collectives = 0;
  index_t bytes = 0;       ///< of the collectives' whole buffers, however the network routes them
  index_t roll_calls = 0;  ///< exchanges of three integers, which make sure that no rank has failed
  double seconds = 0;      ///< in both, waiting for slower ranks included, while `time_traffic` is on
};

/// One rank's handle on its job. Copies share it, and one thread at a time may use it.
///
/// Every rank makes the same calls in the same order. A call ends alike on all of them: if one fails, all
/// throw its exception, with the rank named, and the group can be used again unless a rank or a GPU is lost.
class rank_group {
 public:
  explicit rank_group(std::shared_ptr<membership> member) : member_(std::move(member)) {}

  int rank() const;
  int size() const;
  /// This rank's device, threads and stream.
  const execution& how() const;

  /// Runs the caller's own code as such a call, so that its exception on one rank reaches all of them.
  void together(const std::function<void()>& work) const;

  tessera::traffic traffic() const;
  /// Timing waits for the GPU around every collective, which slows a job a little.
  void time_traffic(bool on) const;

  membership& member() const { return *member_; }

 private:
  std::shared_ptr<membership> member_;
};

/// A `matrix_view` as an argument of a call on ranks, made from the same values. If those are refused, it is
/// the call that throws, so that the other ranks hear of it and do not wait for this one.
class rank_view {
 public:
  template <class... Values>
    requires std::is_constructible_v<matrix_view, const Values&...>
  rank_view(const Values&... values) {
    try {
      view_ = matrix_view(values...);
    } catch (const input_error&) {
      refusal_ = std::current_exception();
    }
  }

  matrix_view get() const {
    if (refusal_) std::rethrow_exception(refusal_);
    return view_;
  }

 private:
  matrix_view view_;
  std::exception_ptr refusal_;
};

/// Runs `work` once for each of `devices`, as the ranks of one job, and rethrows their failure. Rank 0 is the
/// calling thread, and each other has its own. A GPU is current in its thread, and uses its default stream.
///
/// The devices are different GPUs, such as `{device::all_gpus()}`, or else all the CPU; CPU ranks share
/// `how.threads`. The device and the stream of `how` are not used. Several GPUs need NCCL.
void run_on_each(const std::vector<device>& devices, const std::function<void(const rank_group&)>& work,
                 const execution& how = {});

/// Makes a group on a duplicate of the caller's `ncclComm_t`, and on its GPU. All its ranks must call this.
/// NCCL may not notice a lost node, so a rank that waits for longer than `patience_seconds` gives up.
rank_group join_nccl(ncclComm* communicator, const execution& how = {}, double patience_seconds = 3600);

/// Clusters the rows of all ranks, taken in rank order, with the bits that one device gives for them.
///
/// A rank may have no rows. The options must agree, but for the weights, the labels' destinations and the
/// callback, which concern this rank alone. A label sink and error messages number rows through the whole
/// job. The model is the same on every rank, but for its labels. Only rank 0 reads and writes the checkpoint.
kmeans_model kmeans(const rank_group& ranks, const rank_view& own_points, const kmeans_options& options);
kmeans_model kmeans(const rank_group& ranks, row_source& own_points, const kmeans_options& options);

/// Updates every rank's copy of `model` with the rows of all ranks.
void partial_fit(const rank_group& ranks, kmeans_model& model, const rank_view& own_points,
                 const kmeans_options& options);

/// Labels each rank's rows with the same centers.
void predict(const rank_group& ranks, const rank_view& own_points, const rank_view& centers,
             std::span<label_t> labels, const predict_options& options = {});
void predict(const rank_group& ranks, row_source& own_points, const rank_view& centers,
             const prediction_sink& take, const stream_predict_options& options = {});

}  // namespace tessera
