#pragma once
#include <memory>
#include <optional>

#include "host/kmeans/centers.hpp"
#include "host/kmeans/dataset.hpp"

namespace tessera {

constexpr dtype center_type_for(dtype points) { return points == dtype::float64 ? points : dtype::float32; }

/// What is reported for a reference distance of 1: between unit vectors, 1 - cosine is half of it.
constexpr double reported_unit(metric measure) { return measure == metric::cosine ? 0.5 : 1; }

/// Rows, centers, labels and sums, and the operations on them that every method is made of.
/// Each operation covers all batches and all ranks, and returns the same on every rank.
class clustering {
 public:
  struct pass_report {
    index_t moved = 0;
    index_t rechecked = 0;
    std::vector<index_t> sizes;
    std::vector<int> empty;  ///< the clusters without weight
  };

  using distance_visitor =
      std::function<void(const kernels::point_rows&, const label_t*, const double* distances)>;

  clustering(const job& work, row_source& source, const job_shape& shape, int k, metric measure);

  const job& work() const { return job_; }
  const dataset& data() const { return data_; }
  const center_store& centers() const { return centers_; }
  int k() const { return sums_.k; }

  /// Takes k padded rows as the centers, and forgets the labels.
  void start_from(std::span<const double> centers);

  /// Gives each row the label of its nearest center, and brings the sums up to date.
  pass_report assign();

  /// Moves each center to the mean of its cluster.
  void move_centers();

  /// How far the last `move_centers` lowered the error.
  double gain() const;

  /// Moves centers of empty clusters onto far rows, and returns how many it could.
  int refill(const std::vector<int>& empty);

  /// The weighted sum of the reference distances from the rows to their own centers.
  double error();

  /// A pass over the reference distances from the rows to their own centers.
  void for_each_distance(const distance_visitor& visit) const;

 private:
  const job& job_;
  std::unique_ptr<kernels::assigner> assigner_;
  dataset data_;
  center_store centers_;
  kernels::cluster_sums sums_;      ///< of this rank's rows
  kernels::cluster_sums all_sums_;  ///< of all ranks'
  buffer cells_;
  buffer all_cells_;
  buffer gains_;
  bool labelled_ = false;
  std::optional<double> error_;
};

}  // namespace tessera
