#pragma once
#include <memory>
#include <optional>

#include "host/kmeans/assign/assigner.hpp"
#include "host/kmeans/assign/label_store.hpp"
#include "host/kmeans/center_store.hpp"
#include "host/runtime/graph_cache.hpp"

namespace tessera {

/// What is reported for a reference distance of 1: between unit vectors, 1 - cosine is half of it.
constexpr double reported_unit(tessera::metric metric) { return metric == metric::cosine ? 0.5 : 1; }

/// What a pass adds up for each cluster. Each includes those before it.
enum class summing { weights, coordinates, squares };

/// Centers, labels and sums for a dataset, and the operations that every method is made of. Each operation
/// covers all batches and ranks, and returns the same on every rank.
class clustering {
 public:
  struct pass_report {
    index_t moved = 0;
    index_t rechecked = 0;
    std::vector<index_t> sizes;
    std::vector<double> weights;

    std::vector<int> empty_clusters() const;
  };

  using distance_visitor =
      std::function<void(const kernels::point_rows&, const label_t* labels, const double* distances)>;

  /// `data.validate_all` must have run.
  clustering(dataset& data, const center_matrix& centers, dtype center_type,
             summing sums = summing::coordinates);

  /// About what it takes on the device.
  static index_t bytes_for(const job_shape& shape, int k, summing sums);

  dataset& data() const { return labels_.data(); }
  label_store& labels() { return labels_; }
  tessera::assigner& assigner() { return *assigner_; }
  center_store& centers() { return centers_; }
  int k() const { return sums_.k; }

  /// Starts again on other rows of the same job, which are some of those that it was made for.
  void switch_to(dataset& part);

  /// Gives each row the label of its nearest center, and brings the sums up to date.
  pass_report assign();

  /// After `assign`: throws `wrong_labels` unless a sample of the labels is right, if the kernel asks for
  /// that.
  void spot_check();

  /// Moves each center to the mean of its cluster, or to mean + keep_fraction * (center - mean).
  void move_centers(const std::vector<double>& keep_fractions = {});
  /// The move to the means, when `assign` is the next call. A GPU may then replay the two as one graph.
  void move_centers_before_assign();

  /// How far the last `move_centers` lowered the sum of squared distances.
  double gain();
  /// Each cluster's weight times the square of that move.
  std::vector<double> gains();

  /// Moves centers of empty clusters onto far rows, and returns how many it could.
  int refill(const std::vector<int>& empty);

  /// The weighted sum of the reference distances from the rows to their own centers.
  double error();

  /// A pass over the reference distances from the rows to their own centers.
  void for_each_distance(const distance_visitor& visit);

  /// The sums of all ranks, in `cells` on the host.
  kernels::cluster_sums download_sums(std::vector<std::int64_t>& cells) const;

 private:
  /// Each rank moves so many centers, and the last ones may have fewer or none.
  int clusters_per_rank() const { return kernels::ceil_div(k(), job_.ranks.size()); }

  /// Returns whether each later pass will queue the same work.
  bool queue_pass();
  std::vector<std::int64_t> run_pass();

  void forget_distances() {
    error_.reset();
    measured_ = false;
  }

  label_store labels_;
  const job& job_;
  kernels::cluster_sums sums_;  ///< of this rank's rows
  center_store centers_;
  std::optional<tessera::assigner> assigner_;
  buffer cells_;
  // Of all ranks' rows. A rank that is alone needs neither.
  buffer share_cells_;
  buffer total_cells_;
  buffer gains_;
  bool moves_first_ = false;
  graph_cache iteration_;
  std::optional<double> error_;
  buffer distances_;
  bool measured_ = false;  ///< there is one batch, and `distances_` are still its own
};

}  // namespace tessera
