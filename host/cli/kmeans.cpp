#include <algorithm>
#include <chrono>
#include <memory>
#include <numeric>
#include <utility>

#include <tessera/kmeans.hpp>

#include "host/cli/checkpoint_file.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/interrupt.hpp"
#include "host/cli/launch.hpp"
#include "host/cli/model_folder.hpp"
#include "host/cli/options.hpp"
#include "host/cli/outputs.hpp"
#include "host/cli/points.hpp"
#include "host/cli/row_results.hpp"
#include "host/cli/terminal.hpp"
#include "host/io/file_name.hpp"
#include "host/io/table_writer.hpp"
#include "host/io/text/text.hpp"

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

file_source read_points(const settings& given) {
  try {
    return open_points(given.inputs, {.reading = given.reading, .weights = given.weights_path}, given.how);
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

/// Also writes the labels.
kmeans_model fit(const settings& given, file_source& points, const table& centers,
                 const checkpoint_file& checkpoint, outputs& results) {
  kmeans_options options = given.fitting;
  options.k = given.k.value_or(0);
  options.initial_centers = centers.values;

  const index_t first_row = tally(points.shape().rows).before;
  row_results<label_t> labels(results, model_folder(given.folder).labels, points, -1, given.how);
  options.on_labels = [&](index_t, std::span<const label_t> piece) { labels.write(piece); };
  progress_bar bar(options.restarts);
  const orderly_stop stop;
  options.on_progress = [&, notice = checkpoint.notice(), shown = is_first_rank() && progress_bar::wanted()](
                            const kmeans_progress& progress) mutable {
    if (!notice.empty()) report(std::exchange(notice, {}));
    if (shown) bar.show(progress);
    return !stop.requested();
  };

  try {
    kmeans_model model = kmeans_of_job(points, options, beside(points, given.how));
    labels.finish();
    return model;
  } catch (const input_error& problem) {
    if (is_from_another_rank()) throw;
    throw blame_file(problem, points, first_row, "initial centers", centers);
  } catch (const cancelled&) {
    if (!stop.requested()) throw;
    throw interrupted(checkpoint.outcome());
  }
}

void report_outcome(const kmeans_model& model, const file_source& points, double seconds) {
  const index_t k = model.centers.rows();
  if (const index_t empty = std::ranges::count(model.sizes, 0); empty > 0)
    report(fmt::format("only {} of the {} clusters have rows", k - empty, k));
  fmt::print("{} x {} in {} clusters: inertia {:.10g}, {} after {} iterations, {:.3f} s on {}\n",
             std::reduce(model.sizes.begin(), model.sizes.end()), points.shape().columns, k, model.inertia,
             model.converged ? "converged" : "not converged", model.iterations, seconds,
             to_string(model.device));
}

void run(settings given) {
  const auto elapsed = [start = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  if (!given.k && given.centers_path.empty()) throw usage_error("-k is required, unless --init names a file");
  given.how = take_place(given.how);  // a missing GPU should not wait for the reading
  const model_folder folder(given.folder);
  std::vector<std::string> inputs = input_files(given.inputs);
  inputs.insert(inputs.end(), {given.centers_path, given.weights_path});
  outputs results({folder.centers, folder.labels, folder.summary, folder.checkpoint}, inputs, given.folder);

  const double read_start = elapsed();
  file_source points = read_points(given);
  const column_choice& columns = points.files().front()->columns;
  const table centers = given.centers_path.empty() ? table{} : read_centers(given.centers_path, columns);
  if (!given.centers_path.empty() && centers.values.rows() == 0)
    throw input_error(fmt::format("{}: there are 0 centers", given.centers_path));
  const double read_seconds = elapsed() - read_start;

  results.create_folder();
  given.fitting.checkpoint.path = folder.checkpoint;
  const checkpoint_file checkpoint(is_first_rank() ? given.fitting.checkpoint : checkpoint_options{});
  const kmeans_model model = fit(given, points, centers, checkpoint, results);

  const index_t dropped_rows = tally(points.file_rows() - points.shape().rows).total;
  if (!is_first_rank()) return;

  io::write_table(results.open(folder.centers), model.centers, {});
  const run_facts facts = {dropped_rows, given.fitting.seed, read_seconds, elapsed(), share_of_input().size};
  results.open(folder.summary)
      .write(format_summary(model, {model.metric, columns, given.reading.type}, facts));
  results.commit();
  checkpoint.remove();

  // Only now, so that a failure stays one line.
  report_notes(points);
  if (launched_ranks() && dropped_rows > 0)
    report(fmt::format("all ranks together left out {} rows; any count above is rank 0's", dropped_rows));
  report_notes(centers);
  report_outcome(model, points, facts.total_seconds);
}

}  // namespace

action kmeans_command(arguments& args) {
  const auto given = std::make_shared<settings>();
  kmeans_options& fitting = given->fitting;
  args.texts({"INPUT", "FILE", "Files or folders of rows, joined in the order given", true}, given->inputs);
  args.option({"-k", "K", "The number of clusters"},
              [given](const std::string& k) { given->k = parse_number<index_t>(k, 0); });
  args.text({"-o,--output", "DIR", "Folder for centers.npy, labels.npy and summary.json", true},
            given->folder);
  args.option({"--init", "NAME|FILE", "greedy (default), parallel, random, or a file of centers"},
              [given](const std::string& name) {
                if (name == "random")
                  given->fitting.init = seeding::random;
                else if (name == "parallel")
                  given->fitting.init = seeding::parallel;
                else if (name != "greedy")
                  given->centers_path = name;
                if (!given->centers_path.empty() && !std::filesystem::exists(io::file_of(name)))
                  throw usage_error(fmt::format("'{}' is not greedy, parallel, random or a file", name));
              });
  args.number({"--seed", "S", "Decides the random choices (default: 0)"}, fitting.seed, 0);
  args.number({"--max-iter", "N", "The most updates of the centers (default: 300)"}, fitting.max_iterations,
              0);
  args.number({"--tol", "T", "Stop when at most this share of rows changes label (default: 0.001)"},
              fitting.tolerance, 0, 1);
  args.number({"--restarts", "R", "Starts, of which the best is kept (default: 1)"}, fitting.restarts, 1);
  args.option({"--metric", "NAME",
               "euclidean (default), cosine, manhattan, chebyshev, minkowski, tanimoto or mahout-cosine"},
              [&fitting](const std::string& name) { fitting.metric = parse_metric(name); });
  args.text({"--weights", "FILE", "One weight for each row"}, given->weights_path);
  args.flag("--resume", "Go on from the checkpoint in the output folder",
            [&fitting] { fitting.checkpoint.resume = true; });
  args.number({"--checkpoint-interval", "SECONDS", "The least time between two checkpoints (default: 1)"},
              fitting.checkpoint.interval_seconds, 0, 1e9);
  declare_reading(args, given->reading);
  declare_execution(args, given->how);
  return [given] { run(*given); };
}

}  // namespace tessera::cli
