#include "host/kmeans/checks/consistency.hpp"

#include <tessera/options.hpp>

#include "host/comm/agreement.hpp"
#include "host/points/download.hpp"
#include "host/runtime/checksum.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace {

std::string describe_centers(const queue& on, matrix_view centers) {
  if (centers.rows() == 0 || centers.columns() == 0) return "none";
  return formatted("{} x {} with the checksum {:016x}", centers.rows(), centers.columns(),
                   widened(on, centers).checksum());
}

template <class T>
std::string describe_values(const std::vector<T>& values) {
  return formatted("{} values with the checksum {:016x}", values.size(),
                   checksum(values.data(), values.size() * sizeof(T)));
}

}  // namespace

void require_same_options(const job& work, kmeans_options options) {
  if (work.ranks.size() == 1) return;
  if (options.k == 0) options.k = options.initial_centers.rows();
  std::vector<setting> settings;
  for (const option_info& option : kmeans_option_table())
    settings.push_back({option.name, option.text(options)});
  settings.push_back({"initial_centers", describe_centers(work.queue, options.initial_centers)});
  settings.push_back({"whether to keep checkpoints", options.checkpoint.path.empty() ? "no" : "yes"});
  settings.push_back({"whether to resume", options.checkpoint.resume ? "yes" : "no"});
  require_same_on_all_ranks(work.ranks, settings);
}

void require_same_model(const job& work, const kmeans_model& model) {
  if (work.ranks.size() == 1) return;
  require_same_centers(work, model.centers, model.metric);
  require_same_on_all_ranks(work.ranks,
                            {{"the model's weights", describe_values(model.weights)},
                             {"the model's sizes", describe_values(model.sizes)},
                             {"the model's means", describe_values(model.scaling.means)},
                             {"the model's deviations", describe_values(model.scaling.deviations)},
                             {"the model's inertia", formatted("{}", model.inertia)},
                             {"the model's iterations", std::to_string(model.iterations)}});
}

void require_same_centers(const job& work, matrix_view centers, tessera::metric metric) {
  if (work.ranks.size() == 1) return;
  require_same_on_all_ranks(work.ranks, {{"the centers", describe_centers(work.queue, centers)},
                                         {"the metric", std::string(to_string(metric))}});
}

}  // namespace tessera
