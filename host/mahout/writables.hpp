// The records of Mahout's clustering. Decoding throws `io::sequence::malformed`.
#pragma once
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "host/io/formats/sequence/vector.hpp"

namespace tessera::mahout {

namespace sequence = io::sequence;

inline constexpr std::string_view cluster_class = "org.apache.mahout.clustering.iterator.ClusterWritable";
inline constexpr std::string_view policy_class =
    "org.apache.mahout.clustering.iterator.ClusteringPolicyWritable";
inline constexpr std::string_view point_class =
    "org.apache.mahout.clustering.classify.WeightedPropertyVectorWritable";

/// Dense values that remember how they are stored.
struct cluster_vector {
  std::vector<double> values;
  sequence::vector_form form = sequence::vector_form::dense;
  std::optional<std::string> name;

  static cluster_vector of(const sequence::stored_vector& stored);
  cluster_vector zeros() const { return {std::vector<double>(values.size()), form, name}; }
};

/// A Kluster, or a Canopy.
struct cluster {
  std::string measure_class;
  std::int32_t id = 0;
  index_t observations = 0;
  index_t total_observations = 0;
  cluster_vector center;
  cluster_vector radius;
  /// Rows that were observed, but have not moved the center yet: their count, sum and sum of squares.
  double s0 = 0;
  cluster_vector s1;
  cluster_vector s2;
  bool converged = false;
  bool is_canopy = false;

  /// Makes a cluster that has observed nothing.
  static cluster at(const cluster_vector& center, std::int32_t id, std::string measure_class);
};

bool holds_clusters(std::string_view value_class);
cluster decode_cluster(std::string_view value_class, std::string_view value);
/// Encodes a ClusterWritable that holds a Kluster.
std::string encode_cluster(const cluster& source);

/// A policy is its convergence delta.
double decode_policy(std::string_view value);
std::string encode_policy(double delta);

/// A row with its weight in a cluster. It points into the record.
struct clustered_point {
  sequence::stored_vector vector;
  double weight;
  std::vector<std::pair<std::string_view, std::string_view>> properties;
};

clustered_point decode_point(std::string_view value);
void encode_point(sequence::encoder& out, const sequence::stored_vector& vector,
                  std::optional<std::string_view> name, double weight, double distance);

}  // namespace tessera::mahout
