#include <algorithm>
#include <chrono>
#include <cmath>
#include <memory>
#include <numeric>
#include <print>
#include <utility>

#include <tessera/kmeans.hpp>
#include <tessera/model_io.hpp>

#include "host/apps/cli/checkpoint_file.hpp"
#include "host/apps/cli/commands.hpp"
#include "host/apps/cli/fit_options.hpp"
#include "host/apps/cli/interrupt.hpp"
#include "host/apps/cli/launch.hpp"
#include "host/apps/cli/options.hpp"
#include "host/apps/cli/outputs.hpp"
#include "host/apps/cli/plot_sampler.hpp"
#include "host/apps/cli/points.hpp"
#include "host/apps/cli/row_results.hpp"
#include "host/apps/cli/terminal.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

struct kmeans_settings {
  std::vector<std::string> inputs;
  std::string folder;
  std::string weights_path;
  std::string plot_path;
  fit_flags fitting;
  read_options reading;
  execution how;
};

file_source read_points(const kmeans_settings& given) {
  try {
    return open_points(given.inputs, {.reading = given.reading, .weights = given.weights_path}, given.how);
  } catch (const file_error& problem) {
    if (!given.weights_path.empty() && problem.fields().file == given.weights_path)
      throw file_error(problem.place(), about_side_file(problem.cause()));
    if (!given.fitting.k || problem.fields().code != errc::no_rows) throw;
    throw input_error(problem.place(), problem.cause() + formatted(", but k is {}", *given.fitting.k));
  }
}

/// The file has either the points' own layout, or just the columns that are clustered.
table read_centers(const std::string& path, column_choice columns) {
  if (std::ssize(columns.used) == columns.count) {  // Both fit, and the order of clustering wins.
    const std::vector<std::string> names = columns.names;
    for (std::size_t i = 0; i < names.size(); ++i) columns.names[i] = names[columns.used[i]];
    std::ranges::iota(columns.used, 0);
  }
  columns.dialect = text_dialect{};  // The options of the points do not apply.
  return read_centers_file(path, {.like = columns});
}

/// This also writes the labels.
kmeans_model fit(const kmeans_settings& given, file_source& points, const table& centers,
                 const checkpoint_file& checkpoint, outputs& results, std::optional<plot_sampler>& sampler) {
  kmeans_options options = given.fitting.options;
  options.k = given.fitting.k.value_or(0);
  options.record_errors = sampler.has_value();
  options.initial_centers = centers.values;

  row_results<label_t> labels(results, model_folder{given.folder}.labels, points, -1, given.how);
  options.on_labels = [&](index_t first, std::span<const label_t> piece) {
    labels.write(piece);
    if (sampler) sampler->take_labels(first, piece);
  };
  progress_bar bar(options);
  const orderly_stop stop;
  options.on_progress = [&, notice = checkpoint.notice(), shown = is_first_rank() && progress_bar::wanted()](
                            const kmeans_progress& progress) mutable {
    if (!notice.empty()) report(std::exchange(notice, {}));
    if (shown) bar.show(progress);
    return !stop.requested();
  };

  try {
    kmeans_model model = kmeans_of_job(points, options, points.beside(given.how));
    labels.finish();
    return model;
  } catch (const input_error& problem) {
    throw reworded(problem, "initial_centers", centers);
  } catch (const cancelled&) {
    if (!stop.requested()) throw;
    throw interrupted(checkpoint.outcome());
  }
}

model_origin origin_of_run(const kmeans_settings& given, const file_source& points) {
  model_origin origin = origin_of(points);
  origin.converted_to = given.reading.type;
  origin.dropped_rows = tally(origin.dropped_rows).total;
  origin.method = given.fitting.options.method;
  origin.seed = given.fitting.options.seed;
  origin.processes = share_of_input().size;
  return origin;
}

void print_scores(std::FILE* out, const kmeans_model& model) {
  const auto shown = [](double score) { return std::isnan(score) ? "-" : formatted("{:.4f}", score); };
  std::println(out, "{:>6}  {:>16}  {:>10}  {:>14}", "k", "inertia", "silhouette", "Davies-Bouldin");
  for (const k_scores& one : model.tried)
    std::println(out, "{:>6}  {:>16.10g}  {:>10}  {:>14}{}", one.k, one.inertia, shown(one.silhouette),
                 shown(one.davies_bouldin), one.k == model.centers.rows() ? "  <- suggested" : "");
}

void report_outcome(std::FILE* out, const kmeans_model& model, const file_source& points, double seconds) {
  const index_t k = model.centers.rows();
  if (const index_t empty = std::ranges::count(model.sizes, 0); empty > 0)
    report(formatted("only {} of the {} clusters have rows", k - empty, k));
  if (!model.tried.empty()) print_scores(out, model);
  std::println(out, "{} x {} in {} clusters: inertia {:.10g}, {} after {} iteration{}, {:.3f} s on {}",
               std::reduce(model.sizes.begin(), model.sizes.end()), points.shape().columns, k, model.inertia,
               model.converged ? "converged" : "not converged", model.iterations,
               model.iterations == 1 ? "" : "s", seconds, to_string(model.device));
}

void run_kmeans(kmeans_settings given) {
  const auto elapsed = [start = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const std::string& centers_path = given.fitting.centers_path;
  kmeans_options& options = given.fitting.options;
  check_fitting(given.fitting);
  given.reading.drop_zero_rows =
      given.reading.drop_missing && options.metric == metric::cosine && !options.standardize;
  given.how = take_place(given.how);  // A missing GPU is reported before the reading.
  const model_folder folder{given.folder};
  options.checkpoint.path = folder.path / "checkpoint";

  std::vector targets = folder.files();
  targets.emplace_back(options.checkpoint.path);
  if (!given.plot_path.empty()) targets.emplace_back(given.plot_path);
  std::vector all_outputs = targets;
  all_outputs.emplace_back(given.folder);
  std::vector<std::string> inputs = input_files(given.inputs, all_outputs);
  inputs.insert(inputs.end(), {centers_path, given.weights_path});
  outputs results(targets, inputs, given.folder);

  const double read_start = elapsed();
  file_source points = read_points(given);
  const column_choice& columns = points.files().front()->columns;
  const table centers = centers_path.empty() ? table{} : read_centers(centers_path, columns);
  if (!centers_path.empty() && centers.values.rows() == 0)
    throw input_error(formatted("{}: there are 0 centers", centers_path));
  const double read_seconds = elapsed() - read_start;

  results.create_folder();
  const checkpoint_file checkpoint(is_first_rank() ? options.checkpoint : checkpoint_options{});
  std::optional<plot_sampler> sampler;
  if (!given.plot_path.empty()) sampler.emplace(points);
  const kmeans_model model = fit(given, points, centers, checkpoint, results, sampler);
  plot::row_sample sample = sampler ? sampler->finish() : plot::row_sample{};

  model_origin origin = origin_of_run(given, points);
  if (!is_first_rank()) return;

  if (sampler) results.write(given.plot_path, plot::draw_figure(std::move(sample), model, options.method));
  origin.read_seconds = read_seconds;
  origin.total_seconds = elapsed();
  save(results, folder, model, origin);
  results.commit();
  if (std::filesystem::exists(options.checkpoint.path))
    results.flush();  // Otherwise a crash could lose both.
  checkpoint.remove();

  // The notes come last, so that a failure stays one line.
  report_notes(points);
  if (launched_ranks() && origin.dropped_rows > 0)
    report(
        formatted("all ranks together left out {} rows; any count above is rank 0's", origin.dropped_rows));
  report_side_notes(centers);
  report_outcome(outputs::is_standard_output(given.plot_path) ? stderr : stdout, model, points,
                 origin.total_seconds);
}

}  // namespace

action kmeans_command(arguments& args) {
  const auto given = std::make_shared<kmeans_settings>();
  checkpoint_options& checkpoint = given->fitting.options.checkpoint;
  args.texts({"INPUT", "FILE", "Files or folders of rows, joined in the order given", true}, given->inputs);
  args.text({"-o,--output", "DIR", "Folder for centers.npy, labels.npy and summary.json", true},
            given->folder);
  declare_fitting(args, given->fitting);
  args.text({"--weights", "FILE", "One weight for each row"}, given->weights_path);
  args.option(
      {"--plot", "FILE.svg", "Also draw the clusters, the convergence and the scores of each k"},
      [given](const std::string& path) {
        const std::string name = lower_case(path);
        if (!name.ends_with(".svg") && !name.ends_with(".svg.gz") && !name.ends_with(".svg.gzip") &&
            !outputs::is_stream(path))
          throw usage_error(formatted("'{}' does not end in .svg, the only format that is drawn", path));
        given->plot_path = path;
      });
  args.flag("--resume", "Go on from the checkpoint in the output folder",
            [&checkpoint] { checkpoint.resume = true; });
  args.number({"--checkpoint-interval", "SECONDS", "The least time between two checkpoints (default: 1)"},
              checkpoint.interval_seconds, 0, 1e9);
  declare_reading(args, given->reading);
  declare_execution(args, given->how);
  return [given] { run_kmeans(*given); };
}

}  // namespace tessera::cli
