#include <limits>
#include <memory>
#include <ranges>

#include <tessera/kmeans.hpp>
#include <tessera/model_io.hpp>

#include "host/apps/cli/commands.hpp"
#include "host/apps/cli/launch.hpp"
#include "host/apps/cli/options.hpp"
#include "host/apps/cli/outputs.hpp"
#include "host/apps/cli/points.hpp"
#include "host/apps/cli/row_results.hpp"

namespace tessera::cli {
namespace {

struct predict_settings {
  std::string model_path;
  std::vector<std::string> inputs;
  std::string labels_path;
  std::string distances_path;
  std::optional<tessera::metric> metric;
  column_scaling scaling;
  read_options reading;
  execution how;
};

/// Reads the centers, and settles from the model whatever the options leave open.
table load_model(predict_settings& given) {
  if (!std::filesystem::is_directory(given.model_path)) {
    table centers = read_centers_file(given.model_path, {.keep_ids = true});
    if (!centers.columns.names.empty()) given.reading.like = centers.columns;
    return centers;
  }
  const stored_model model = load(given.model_path, {.labels = false});
  given.reading.like = model.origin.columns;
  given.scaling = model.scaling;
  if (!given.metric) given.metric = model.metric;
  if (!given.reading.type) given.reading.type = model.origin.converted_to;
  table centers;
  centers.values = model.centers;
  centers.path = model_folder{given.model_path}.centers;
  centers.columns.used.assign_range(std::views::iota(index_t{0}, model.centers.columns()));
  return centers;
}

void label(const predict_settings& given, file_source& points, const table& centers, outputs& results) {
  row_results<label_t> labels(results, given.labels_path, points, -1, given.how);
  std::optional<row_results<double>> distances;
  if (!given.distances_path.empty())
    distances.emplace(results, given.distances_path, points, std::numeric_limits<double>::quiet_NaN(),
                      given.how);
  const auto take = [&](index_t, std::span<const label_t> found, std::span<const double> measured) {
    labels.write(found);
    if (distances) distances->write(measured);
  };
  try {
    predict_of_job(points, centers.values, take,
                   {given.metric.value_or(metric::euclidean), distances.has_value(), given.scaling},
                   points.beside(given.how));
  } catch (const input_error& problem) {
    throw reworded(problem, "centers", centers);
  }
  labels.finish();
  if (distances) distances->finish();
}

void run_predict(predict_settings given) {
  given.how = take_place(given.how);  // A missing GPU is reported before the reading.
  std::vector<std::filesystem::path> targets = {given.labels_path};
  if (!given.distances_path.empty()) targets.emplace_back(given.distances_path);
  for (const auto& target : targets) outputs::check_table_name(target);
  const model_folder folder{given.model_path};
  std::vector<std::string> inputs = input_files(given.inputs, targets);
  inputs.insert(inputs.end(), {given.model_path, folder.centers, folder.input_centers, folder.summary});
  outputs results(targets, inputs);

  const table centers = load_model(given);
  given.reading.drop_zero_rows =
      given.reading.drop_missing && given.metric == metric::cosine && given.scaling.means.empty();
  file_source points = open_points(given.inputs, {.reading = given.reading}, given.how);
  label(given, points, centers, results);
  results.commit();
  report_side_notes(centers);
  report_notes(points);
}

}  // namespace

action predict_command(arguments& args) {
  const auto given = std::make_shared<predict_settings>();
  args.text({"MODEL", "DIR|FILE", "A folder that kmeans wrote, or a file of centers", true},
            given->model_path);
  args.texts({"INPUT", "FILE", "Files or folders of rows, joined in the order given", true}, given->inputs);
  args.text({"-o,--output", "FILE", "The labels, in the format that the name tells", true},
            given->labels_path);
  args.text({"--distances", "FILE", "Also write each row's distance to its center"}, given->distances_path);
  args.option({"--metric", "NAME", "As for kmeans (default: the model's, or euclidean)"},
              [given](const std::string& name) { given->metric = parse_metric(name); });
  declare_reading(args, given->reading);
  declare_execution(args, given->how);
  return [given] { run_predict(*given); };
}

}  // namespace tessera::cli
