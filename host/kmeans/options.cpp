#include "host/kmeans/options.hpp"

#include <array>
#include <climits>
#include <cmath>

#include <tessera/options.hpp>

#include "host/kmeans/methods/method.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/names.hpp"

namespace tessera {
namespace {

constexpr std::array<std::string_view, 7> metric_names = {
    "euclidean", "cosine", "manhattan", "chebyshev", "minkowski", "tanimoto", "mahout-cosine"};
constexpr std::array<std::string_view, 3> seeding_names = {"greedy", "parallel", "random"};

// clang-format off
constexpr option_info option_table[] = {
    {&kmeans_options::k, "k", "", "-k", "", "", 0, max_clusters},
    {.field = &kmeans_options::last_k, .name = "last_k", .flag = "-k A:B", .highest = max_clusters,
     .changes_centers = false},  // a range of k keeps no checkpoints
    {&kmeans_options::method, "method", "method", "--method", "NAME", "lloyd (default), minibatch or bisecting"},
    {&kmeans_options::init, "init", "init", "--init", "", ""},
    {&kmeans_options::refine, "refine", "refine", "--no-refine", "", "Iterate from the seeds as they were drawn"},
    {&kmeans_options::seed, "seed", "seed", "--seed", "S", "Decides the random choices (default: 0)"},
    {&kmeans_options::max_iterations, "max_iterations", "max_iter", "--max-iter", "N",
     "The most updates of the centers (default: 300)", 0, INT_MAX},
    {&kmeans_options::tolerance, "tolerance", "tol", "--tol", "T",
     "Stop when at most this share of rows changes label (default: 0.001)", 0, 1},
    {&kmeans_options::restarts, "restarts", "restarts", "--restarts", "R",
     "Starts, of which the best is kept (default: 1)", 1, INT_MAX},
    {&kmeans_options::passes, "passes", "passes", "--passes", "P",
     "Mini-batch: the rows to draw, over the number of rows (default: about 2.5)", 0, 1000},
    {&kmeans_options::metric, "metric", "metric", "--metric", "NAME",
     "euclidean (default), cosine, manhattan, chebyshev, minkowski, tanimoto or mahout-cosine"},
    {&kmeans_options::standardize, "standardize", "standardize", "--standardize", "",
     "Give each column a mean of 0 and a standard deviation of 1 first"},
    {.field = &kmeans_options::record_errors, .name = "record_errors", .keyword = "record_errors",
     .flag = "--plot", .changes_centers = false},
};
// clang-format on

[[noreturn]] void refuse_option(const option_name& option, const message& rest) {
  throw input_error({{.code = errc::bad_option, .argument = option.name}}, option + rest);
}

void check_range(const option_info& option, const kmeans_options& options) {
  std::visit(
      [&]<class T>(T kmeans_options::* field) {
        if constexpr (!std::is_enum_v<T>)
          if (const auto value = static_cast<double>(options.*field);
              std::isnan(value) || value < option.lowest || value > option.highest)
            refuse_option({std::string(option.name)},
                          formatted(" is {}, but must be from {:.0f} to {:.0f}", option.text(options),
                                    option.lowest, option.highest));
      },
      option.field);
}

}  // namespace

std::string_view to_string(metric way) { return metric_names[static_cast<int>(way)]; }
std::string_view to_string(seeding way) { return seeding_names[static_cast<int>(way)]; }

metric parse_metric(std::string_view name) {
  return name == "squared-euclidean" ? metric::euclidean : parse_name<metric>("metric", name, metric_names);
}

seeding parse_seeding(std::string_view name) {
  if (name == "k-means++") return seeding::greedy;
  return name == "k-means||" ? seeding::parallel : parse_name<seeding>("init", name, seeding_names);
}

std::span<const option_info> kmeans_option_table() { return option_table; }

const option_info* find_option(std::string_view name) {
  const auto* found = std::ranges::find(option_table, name, &option_info::name);
  return found != std::end(option_table) ? found : nullptr;
}

std::string option_info::text(const kmeans_options& options) const {
  return std::visit(
      [&]<class T>(T kmeans_options::* member) {
        if constexpr (std::is_enum_v<T>)
          return std::string(to_string(options.*member));
        else
          return formatted("{}", options.*member);
      },
      field);
}

void check_options(const kmeans_options& options) {
  for (const option_info& option : option_table) check_range(option, options);

  const auto exclude = [](bool both, const option_name& one, const option_name& other, const char* reason) {
    if (both) refuse_option(one, message(" cannot go with ") + other + reason);
  };
  const method_info& way = info_of(options.method);
  const bool given = has_initial_centers(options);
  exclude(given && options.last_k != 0, {"last_k"}, {"initial_centers"}, ", whose rows fix k");
  exclude(given && options.restarts > 1, {"restarts"}, {"initial_centers"},
          ", as every start would end alike");
  exclude(given && !way.takes_initial_centers, {"method", std::string(way.name)}, {"initial_centers"},
          ", as it finds its own");
  exclude(options.checkpoint.resume && options.last_k != 0, {"resume"}, {"last_k"},
          ", which keeps no checkpoints");
  exclude(options.passes != 0 && !way.takes_passes, {"passes"}, {"method", std::string(way.name)},
          ", which draws no mini-batches");
  if (options.checkpoint.resume && options.checkpoint.path.empty())
    refuse_option({"resume"}, " is set, but the checkpoint has no path");
}

int checked_k(const kmeans_options& options, index_t rows, index_t columns) {
  check_options(options);
  index_t k = options.k;
  if (has_initial_centers(options)) {
    check_centers("initial_centers", options.initial_centers, columns);
    k = options.initial_centers.rows();
    if (options.k != 0 && options.k != k)
      refuse({.argument = "initial_centers"}, formatted("there are {} rows, but k is {}", k, options.k));
  }
  const error_fields for_these_rows{.code = errc::bad_option, .argument = "points"};
  if (k < 1 || k > rows)
    refuse(for_these_rows,
           formatted("k is {}, but must be from 1 to the number of rows, which is {}", k, rows));
  if (const index_t last = options.last_k; last != 0 && (last < k || last > rows))
    refuse(for_these_rows,
           option_name{"last_k"} +
               message(formatted(
                   " goes up to {}, but must end between k, which is {}, and the number of rows, which is {}",
                   last, k, rows)));
  return static_cast<int>(k);
}

}  // namespace tessera
