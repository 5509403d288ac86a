#include <algorithm>
#include <chrono>
#include <memory>
#include <numeric>

#include <tessera/kmeans.hpp>

#include "host/cli/commands.hpp"
#include "host/cli/model_folder.hpp"
#include "host/cli/options.hpp"
#include "host/cli/outputs.hpp"
#include "host/cli/points.hpp"
#include "host/cli/terminal.hpp"
#include "host/io/table.hpp"
#include "host/io/text/text.hpp"
#include "host/runtime/queue.hpp"

namespace tessera::cli {
namespace {

struct settings {
  std::vector<std::string> inputs;
  std::string folder;
  std::string centers_path;
  std::string weights_path;
  std::optional<index_t> k;
  kmeans_options fitting;
  read_options reading;
  execution how;
};

point_set read_points(const settings& given) {
  read_options reading = given.reading;
  reading.threads = given.how.threads;
  try {
    return {given.inputs, reading};
  } catch (const io::no_rows_error& problem) {
    throw input_error(given.k ? fmt::format("{}, but k is {}", problem.what(), *given.k) : problem.what());
  }
}

/// The file has either the points' own layout, or just the columns that are clustered.
table read_centers(const std::string& path, column_choice columns) {
  if (std::ssize(columns.used) == columns.count) {  // both at once; then it is in the order of clustering
    const std::vector<std::string> names = columns.names;
    for (std::size_t i = 0; i < names.size(); ++i) columns.names[i] = names[columns.used[i]];
    std::iota(columns.used.begin(), columns.used.end(), 0);
  }
  return read_table(path, {.like = columns});
}

/// The file has a weight for each row of the inputs, and loses those of the rows that were dropped.
table read_weights(const std::string& path, const point_set& points) {
  table weights = read_table(path, {.type = dtype::float64});
  if (weights.values.columns() != 1 || weights.values.rows() != points.file_rows())
    throw input_error(fmt::format("{}: the weights are {} x {}, but the input needs {} x 1", path,
                                  weights.values.rows(), weights.values.columns(), points.file_rows()));
  if (points.dropped_rows().empty()) return weights;
  const std::span all = weights.values.values<double>();
  points.for_each_kept_row([all, kept = all.begin()](index_t row) mutable { *kept++ = all[row]; });
  weights.values = io::reshaped(weights.values, points.values().rows(), 1);
  weights.dropped_rows = points.dropped_rows();
  return weights;
}

kmeans_model fit(const settings& given, const point_set& points, const table& centers, const table& weights) {
  kmeans_options options = given.fitting;
  options.k = given.k.value_or(0);
  options.initial_centers = centers.values;
  if (!given.weights_path.empty()) options.weights = weights.values.values<double>();
  progress_bar bar(options.restarts);
  if (progress_bar::wanted())
    options.on_progress = [&](const kmeans_progress& progress) {
      bar.show(progress);
      return true;
    };
  try {
    return kmeans(points.values(), options, given.how);
  } catch (const input_error& problem) {
    throw blame_file(problem, points, {{"initial centers", &centers}, {"weights", &weights}});
  }
}

void report_outcome(const kmeans_model& model, const point_set& points, double seconds) {
  const index_t k = model.centers.rows();
  if (const index_t empty = std::ranges::count(model.sizes, 0); empty > 0)
    report(fmt::format("only {} of the {} clusters have rows", k - empty, k));
  fmt::print("{} x {} in {} clusters: inertia {:.10g}, {} after {} iterations, {:.3f} s on {}\n",
             points.values().rows(), points.values().columns(), k, model.inertia,
             model.converged ? "converged" : "not converged", model.iterations, seconds,
             to_string(model.device));
}

void run(const settings& given) {
  const auto elapsed = [start = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  if (!given.k && given.centers_path.empty()) throw usage_error("-k is required, unless --init names a file");
  resolve(given.how, nullptr);  // a missing GPU should not wait for the reading
  const model_folder folder(given.folder);
  std::vector<std::string> inputs = given.inputs;
  inputs.insert(inputs.end(), {given.centers_path, given.weights_path});
  outputs results({folder.centers, folder.labels, folder.summary}, inputs, given.folder);

  const double read_start = elapsed();
  const point_set points = read_points(given);
  const table centers =
      given.centers_path.empty() ? table{} : read_centers(given.centers_path, points.columns());
  const table weights = given.weights_path.empty() ? table{} : read_weights(given.weights_path, points);
  if (!given.centers_path.empty() && centers.values.rows() == 0)
    throw input_error(fmt::format("{}: there are 0 centers", given.centers_path));
  const double read_seconds = elapsed() - read_start;

  kmeans_model model = fit(given, points, centers, weights);

  const std::vector<label_t> labels = points.spread(std::move(model.labels), -1);
  io::write_table(results.open(folder.centers), model.centers, {});
  io::write_table(results.open(folder.labels), {labels.data(), std::ssize(labels), 1}, {.as_vector = true});
  const run_facts facts = {std::ssize(points.dropped_rows()), given.fitting.seed, read_seconds, elapsed()};
  results.open(folder.summary)
      .write(format_summary(model, {model.metric, points.columns(), given.reading.type}, facts));
  results.commit();

  // Only now, so that a failure stays one line.
  points.report_notes();
  report_notes(centers);
  report_notes(weights);
  report_outcome(model, points, facts.total_seconds);
}

}  // namespace

action kmeans_command(arguments& args) {
  const auto given = std::make_shared<settings>();
  kmeans_options& fitting = given->fitting;
  args.texts({"INPUT", "FILE", "Files of rows, joined in the order given", true}, given->inputs);
  args.option({"-k", "K", "The number of clusters"},
              [given](const std::string& k) { given->k = parse_number<index_t>(k, 0); });
  args.text({"-o,--output", "DIR", "Folder for centers.npy, labels.npy and summary.json", true},
            given->folder);
  args.option(
      {"--init", "greedy|random|FILE", "Greedy k-means++ (default), random rows, or a file of centers"},
      [given](const std::string& name) {
        if (name == "random")
          given->fitting.init = seeding::random;
        else if (name != "greedy")
          given->centers_path = name;
        if (!given->centers_path.empty() && !std::filesystem::exists(name))
          throw usage_error(fmt::format("'{}' is not greedy, random or a file", name));
      });
  args.number({"--seed", "S", "Decides the random choices (default: 0)"}, fitting.seed, 0);
  args.number({"--max-iter", "N", "The most updates of the centers (default: 300)"}, fitting.max_iterations,
              0);
  args.number({"--tol", "T", "Stop when at most this share of rows changes label (default: 0.001)"},
              fitting.tolerance, 0, 1);
  args.number({"--restarts", "R", "Starts, of which the best is kept (default: 1)"}, fitting.restarts, 1);
  args.option({"--metric", "NAME", "euclidean (default) or cosine"},
              [&fitting](const std::string& name) { fitting.metric = parse_metric(name); });
  args.text({"--weights", "FILE", "One weight for each row"}, given->weights_path);
  declare_reading(args, given->reading);
  declare_execution(args, given->how);
  return [given] { run(*given); };
}

}  // namespace tessera::cli
