#include <limits>
#include <memory>

#include <tessera/kmeans.hpp>

#include "host/cli/commands.hpp"
#include "host/cli/model_folder.hpp"
#include "host/cli/options.hpp"
#include "host/cli/outputs.hpp"
#include "host/cli/points.hpp"
#include "host/io/formats.hpp"
#include "host/io/table.hpp"
#include "host/runtime/queue.hpp"

namespace tessera::cli {
namespace {

struct settings {
  std::string model_path;
  std::vector<std::string> inputs;
  std::string labels_path;
  std::string distances_path;
  std::optional<metric> measure;
  read_options reading;
  execution how;
};

/// Reads the centers, and settles from the model whatever the options leave open.
table load_model(settings& given) {
  if (!std::filesystem::is_directory(given.model_path)) {
    table centers = read_table(given.model_path, {.keep_ids = true});
    if (!centers.columns.names.empty()) given.reading.like = centers.columns;
    return centers;
  }
  const model_folder folder(given.model_path);
  const model_recipe recipe = read_recipe(folder.summary);
  given.reading.like = recipe.columns;
  if (!given.measure) given.measure = recipe.metric;
  if (!given.reading.type) given.reading.type = recipe.converted_to;
  return read_table(folder.centers);
}

void run(settings given) {
  resolve(given.how, nullptr);  // a missing GPU should not wait for the reading
  const bool wants_distances = !given.distances_path.empty();
  std::vector<std::filesystem::path> targets = {given.labels_path};
  if (wants_distances) targets.emplace_back(given.distances_path);
  for (const auto& target : targets) io::format_to_write(target);
  const model_folder folder(given.model_path);
  std::vector<std::string> inputs = given.inputs;
  inputs.insert(inputs.end(), {given.model_path, folder.centers, folder.summary});
  outputs results(targets, inputs);

  const table centers = load_model(given);
  given.reading.threads = given.how.threads;
  const point_set points(given.inputs, given.reading);
  std::vector<label_t> labels(points.values().rows());
  std::vector<double> distances(wants_distances ? labels.size() : 0);
  try {
    predict(points.values(), centers.values, labels,
            {.metric = given.measure.value_or(metric::euclidean), .distances_out = distances}, given.how);
  } catch (const input_error& problem) {
    throw blame_file(problem, points, {{"centers", &centers}});
  }

  const auto write = [&](const std::string& path, const auto& column) {
    io::write_table(results.open(path), {column.data(), std::ssize(column), 1},
                    {.as_vector = true, .threads = given.how.threads});
  };
  write(given.labels_path, points.spread(std::move(labels), -1));
  if (wants_distances)
    write(given.distances_path,
          points.spread(std::move(distances), std::numeric_limits<double>::quiet_NaN()));
  results.commit();
  report_notes(centers);
  points.report_notes();
}

}  // namespace

action predict_command(arguments& args) {
  const auto given = std::make_shared<settings>();
  args.text({"MODEL", "DIR|FILE", "A folder that kmeans wrote, or a file of centers", true},
            given->model_path);
  args.texts({"INPUT", "FILE", "Files of rows, joined in the order given", true}, given->inputs);
  args.text({"-o,--output", "FILE", "The labels, in the format that the name tells", true},
            given->labels_path);
  args.text({"--distances", "FILE", "Also write each row's distance: squared Euclidean, or 1 - cosine"},
            given->distances_path);
  args.option({"--metric", "NAME", "euclidean or cosine (default: the model's, or euclidean)"},
              [given](const std::string& name) { given->measure = parse_metric(name); });
  declare_reading(args, given->reading);
  declare_execution(args, given->how);
  return [given] { run(*given); };
}

}  // namespace tessera::cli
