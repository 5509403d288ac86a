#include "host/mahout/writables.hpp"

#include "host/runtime/format.hpp"

namespace tessera::mahout {
namespace {

using sequence::decoder;
using sequence::encoder;
using sequence::malformed;
using sequence::stored_vector;

constexpr std::string_view kluster_class = "org.apache.mahout.clustering.kmeans.Kluster";
constexpr std::string_view canopy_class = "org.apache.mahout.clustering.canopy.Canopy";
constexpr std::string_view kmeans_policy_class =
    "org.apache.mahout.clustering.iterator.KMeansClusteringPolicy";

void encode(encoder& out, const cluster_vector& vector) {
  sequence::encode_vector(out, vector.values, vector.form, vector.name);
}

}  // namespace

cluster_vector cluster_vector::of(const stored_vector& stored) {
  cluster_vector result{std::vector<double>(stored.dense_size()), stored.form(),
                        std::optional<std::string>(stored.name())};
  stored.densify(result.values.data());
  return result;
}

cluster cluster::at(const cluster_vector& center, std::int32_t id, std::string measure_class) {
  return {.measure_class = std::move(measure_class),
          .id = id,
          .center = center,
          .radius = center.zeros(),
          .s1 = center.zeros(),
          .s2 = center.zeros()};
}

bool holds_clusters(std::string_view value_class) {
  return value_class == cluster_class || value_class == kluster_class || value_class == canopy_class;
}

cluster decode_cluster(std::string_view value_class, std::string_view value) {
  decoder in(value);
  const std::string_view held = value_class == cluster_class ? in.utf() : value_class;
  if (held != kluster_class && held != canopy_class)
    throw malformed(formatted("the cluster is a {}, but must be a Kluster or a Canopy", held));

  cluster result{.measure_class = std::string(in.utf()),
                 .id = in.number<std::int32_t>(),
                 .observations = in.number<index_t>(),
                 .total_observations = in.number<index_t>(),
                 .center = cluster_vector::of(stored_vector(in)),
                 .is_canopy = held == canopy_class};
  const auto like_center = [&] {
    const stored_vector next(in);
    if (next.dimension() != std::ssize(result.center.values))
      throw malformed(formatted("cluster {} has vectors of dimension {} and {}", result.id,
                                result.center.values.size(), next.dimension()));
    return cluster_vector::of(next);
  };
  result.radius = like_center();
  result.s0 = in.number<double>();
  result.s1 = like_center();
  result.s2 = like_center();
  result.converged = !result.is_canopy && in.flag();
  in.expect_end();
  return result;
}

std::string encode_cluster(const cluster& source) {
  std::string bytes;
  encoder out(bytes);
  out.utf(kluster_class);
  out.utf(source.measure_class);
  out.number(source.id);
  out.number(source.observations);
  out.number(source.total_observations);
  encode(out, source.center);
  encode(out, source.radius);
  out.number(source.s0);
  encode(out, source.s1);
  encode(out, source.s2);
  out.number(source.converged);
  return bytes;
}

double decode_policy(std::string_view value) {
  decoder in(value);
  if (const std::string_view held = in.utf(); held != kmeans_policy_class)
    throw malformed(formatted("the policy is a {}, but must be a KMeansClusteringPolicy", held));
  return in.number<double>();
}

std::string encode_policy(double delta) {
  std::string bytes;
  encoder out(bytes);
  out.utf(kmeans_policy_class);
  out.number(delta);
  return bytes;
}

clustered_point decode_point(std::string_view value) {
  decoder in(value);
  clustered_point point{stored_vector(in), in.number<double>(), {}};
  for (auto left = in.number<std::uint32_t>(); left > 0; --left) {
    const std::string_view name = in.utf();
    point.properties.emplace_back(name, in.utf());
  }
  in.expect_end();
  return point;
}

void encode_point(encoder& out, const stored_vector& vector, std::optional<std::string_view> name,
                  double weight, double distance) {
  vector.encode(out, name);
  out.number(weight);
  out.number<std::int32_t>(1);
  out.utf("distance");
  out.utf(sequence::java_string(distance));
}

}  // namespace tessera::mahout
