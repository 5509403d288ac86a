#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include <nlohmann/json.hpp>
#include <tessera/model_io.hpp>

#include "host/io/input_file.hpp"
#include "host/runtime/checksum.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace {

using json = nlohmann::ordered_json;

constexpr int format_version = 1;

/// JSON has no NaN, and holds null in its place.
double parse_score(const json& saved) {
  return saved.is_null() ? std::numeric_limits<double>::quiet_NaN() : saved.get<double>();
}

/// Null stands for a name that is not known.
template <class T>
std::optional<T> parse_name(const json& saved, T (*parse)(std::string_view)) {
  return saved.is_null() ? std::nullopt : std::optional(parse(saved.get<std::string>()));
}

template <class T>
json describe_name(const std::optional<T>& value) {
  return value ? json(to_string(*value)) : json();
}

column_choice parse_columns(const json& saved) {
  column_choice columns = {saved.at("count"), saved.at("names"), saved.at("used")};
  const std::set<index_t> distinct(columns.used.begin(), columns.used.end());
  if (distinct.empty() || distinct.size() != columns.used.size() || *distinct.begin() < 0 ||
      *distinct.rbegin() >= columns.count ||
      (!columns.names.empty() && std::ssize(columns.names) != columns.count))
    throw file_error("input_columns contradicts itself");
  if (const json text = saved.value("text", json()); !text.is_null())
    columns.dialect = {.delimiter = text.at("delimiter").get<std::string>()[0],
                       .decimal = text.at("decimal").get<std::string>()[0],
                       .skipped_lines = text.at("skip_lines")};
  // A name that was not UTF-8 has lost bytes and would match nothing, so the columns' places must serve.
  const auto is_lossy = [&](index_t column) { return columns.names[column].contains("\ufffd"); };
  if (!columns.names.empty() && std::ranges::any_of(columns.used, is_lossy)) {
    columns.names.clear();
    columns.dialect.reset();  // It would claim that there was no header.
  }
  return columns;
}

column_scaling parse_scaling(const json& saved, std::size_t columns) {
  if (saved.is_null()) return {};
  column_scaling scaling = {saved.at("means"), saved.at("deviations")};
  if (columns == 0 || scaling.means.size() != columns || scaling.deviations.size() != columns ||
      std::ranges::min(scaling.deviations) <= 0)
    throw file_error(formatted("standardized must hold {0} means and {0} deviations above 0", columns));
  return scaling;
}

json describe(const column_choice& columns) {
  json saved = {{"count", columns.count}, {"names", columns.names}, {"used", columns.used}};
  if (const auto& text = columns.dialect)
    saved["text"] = {{"delimiter", std::string(1, text->delimiter)},
                     {"decimal", std::string(1, text->decimal)},
                     {"skip_lines", text->skipped_lines}};
  return saved;
}

json describe(const column_scaling& scaling) {
  return scaling.means.empty() ? json() : json{{"means", scaling.means}, {"deviations", scaling.deviations}};
}

json describe(std::span<const k_scores> tried) {
  json rows = json::array();
  for (const k_scores& one : tried)
    rows.push_back({{"k", one.k},
                    {"inertia", one.inertia},
                    {"silhouette", one.silhouette},
                    {"davies_bouldin", one.davies_bouldin}});
  return rows;
}

json describe(std::span<const input_part> inputs) {
  json parts = json::array();
  for (const input_part& part : inputs) parts.push_back({{"path", part.path.string()}, {"rows", part.rows}});
  return parts;
}

std::size_t bytes_of(const matrix& values) {
  return values.rows() * values.columns() * size_of(values.type());
}

std::string checksum_text(const matrix& centers) {
  return formatted("{:016x}", checksum(centers.data(), bytes_of(centers)));
}

std::string format_summary(const kmeans_model& model, const model_origin& origin) {
  const json summary = {{"format_version", format_version},
                        {"rows", std::accumulate(model.sizes.begin(), model.sizes.end(), index_t{0})},
                        {"dropped_rows", origin.dropped_rows},
                        {"columns", model.centers.columns()},
                        {"k", model.centers.rows()},
                        {"metric", to_string(model.metric)},
                        {"method", describe_name(origin.method)},
                        {"seed", origin.seed ? json(*origin.seed) : json()},
                        {"iterations", model.iterations},
                        {"converged", model.converged},
                        {"inertia", model.inertia},
                        {"device", to_string(model.device)},
                        {"processes", origin.processes},
                        {"seconds",
                         {{"read", origin.read_seconds},
                          {"seed", model.seed_seconds},
                          {"iterate", model.iterate_seconds},
                          {"total", std::max(origin.total_seconds, origin.read_seconds + model.seed_seconds +
                                                                       model.iterate_seconds)}}},
                        {"sizes", model.sizes},
                        {"weights", model.weights},
                        {"errors", model.errors},
                        {"tried", describe(model.tried)},
                        {"standardized", describe(model.scaling)},
                        {"converted_to", describe_name(origin.converted_to)},
                        {"centers_checksum", checksum_text(model.centers)},
                        {"inputs", describe(origin.inputs)},
                        {"input_columns", origin.columns ? describe(*origin.columns) : json()}};
  return summary.dump(2, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace) + '\n';
}

model_origin parse_origin(const json& saved) {
  model_origin origin = {.converted_to = parse_name(saved.at("converted_to"), parse_dtype),
                         .dropped_rows = saved.at("dropped_rows"),
                         .method = parse_name(saved.at("method"), parse_method),
                         .processes = saved.at("processes"),
                         .read_seconds = saved.at("seconds").at("read"),
                         .total_seconds = saved.at("seconds").at("total")};
  if (const json& columns = saved.at("input_columns"); !columns.is_null())
    origin.columns = parse_columns(columns);
  if (const json& seed = saved.at("seed"); !seed.is_null()) origin.seed = seed.get<std::uint64_t>();
  for (const json& part : saved.value("inputs", json::array()))
    origin.inputs.push_back({part.at("path").get<std::string>(), part.at("rows")});
  return origin;
}

/// Fields that release 0.1.0 did not write have defaults.
stored_model parse_summary(const json& saved) {
  if (const int version = saved.at("format_version"); version != format_version)
    throw file_error(formatted("format_version is {}, but this tessera reads {}", version, format_version));
  stored_model model;
  model.origin = parse_origin(saved);
  saved.at("sizes").get_to(model.sizes);
  saved.value("weights", saved.at("sizes")).get_to(model.weights);
  model.inertia = parse_score(saved.at("inertia"));
  model.iterations = saved.at("iterations");
  model.converged = saved.at("converged");
  model.metric = parse_metric(saved.at("metric").get<std::string>());
  model.device = parse_device(saved.at("device").get<std::string>());
  model.seed_seconds = saved.at("seconds").at("seed");
  model.iterate_seconds = saved.at("seconds").at("iterate");
  model.scaling = parse_scaling(saved.at("standardized"), saved.at("columns"));
  for (const json& value : saved.value("errors", json::array())) model.errors.push_back(parse_score(value));
  for (const json& one : saved.at("tried"))
    model.tried.push_back({one.at("k"), parse_score(one.at("inertia")), parse_score(one.at("silhouette")),
                           parse_score(one.at("davies_bouldin"))});
  return model;
}

/// Returns a model without centers and labels, and the checksum of the centers if there is one.
std::pair<stored_model, std::string> read_summary(const std::filesystem::path& summary) {
  const io::input_file file(summary);
  try {
    const json saved = json::parse(file.bytes());
    return {parse_summary(saved), saved.value("centers_checksum", "")};
  } catch (const json::exception& problem) {
    file.refuse(problem.what());
  } catch (const error& problem) {
    file.refuse(problem.what());
  }
}

/// The values are copied out of the mapped file, so that the model outlives any change to that.
matrix read_owned(const std::filesystem::path& path) {
  const matrix mapped = read_table(path).values;
  matrix copy(mapped.type(), mapped.rows(), mapped.columns());
  std::copy_n(static_cast<const std::byte*>(mapped.data()), bytes_of(mapped),
              static_cast<std::byte*>(copy.data()));
  return copy;
}

/// The centers are read last, so their checksum also shows that the labels belong to the summary.
stored_model read_model(const model_folder& folder, const load_options& options) {
  auto [model, expected] = read_summary(folder.summary);
  if (std::error_code absent; options.labels && exists(folder.labels, absent))
    model.labels.assign_range(
        read_table(folder.labels, {.type = dtype_of<label_t>}).values.values<label_t>());
  model.centers = read_owned(folder.centers);
  if (expected.empty() || expected == checksum_text(model.centers)) return std::move(model);
  throw file_error(place_of({.file = folder.centers}),
                   "these are not the centers that summary.json describes; to use them all the same, remove "
                   "centers_checksum there");
}

/// Refuses what `load` could not read back.
void check_savable(const kmeans_model& model) {
  const auto refuse_if = [](bool wrong, const char* cause) {
    if (wrong) throw input_error(place_of({.argument = "model"}), cause);
  };
  const matrix& centers = model.centers;
  refuse_if(centers.rows() == 0 || centers.columns() == 0, "it has no centers");
  refuse_if(centers.type() != dtype::float64 && centers.type() != dtype::float32,
            "its centers must be float64 or float32");
  const auto& [means, deviations] = model.scaling;
  refuse_if(means.size() != deviations.size() || (!means.empty() && std::ssize(means) != centers.columns()),
            "its scaling must have a mean and a deviation for each column");
}

}  // namespace

model_origin origin_of(const file_source& points) {
  model_origin origin = {.columns = points.files().front()->columns,
                         .dropped_rows = points.file_rows() - points.shape().rows};
  for (const table* part : points.files()) origin.inputs.push_back({part->path, part->shape.front()});
  return origin;
}

void save(output_files& outputs, const model_folder& folder, const kmeans_model& model,
          const model_origin& origin) {
  const default_float_mode mode;
  check_savable(model);
  const auto write = [&](const std::filesystem::path& path, matrix_view values, bool as_vector = false) {
    outputs.open_table(path, {values.type(), values.rows(), values.columns()},
                       {.as_vector = as_vector})(values);
  };
  write(folder.centers, model.centers);
  if (!model.scaling.means.empty()) write(folder.input_centers, in_input_units(model.centers, model.scaling));
  if (!model.labels.empty()) write(folder.labels, {model.labels, 1}, /*as_vector=*/true);
  outputs.write(folder.summary, format_summary(model, origin));
  for (const std::filesystem::path& earlier : folder.files()) outputs.remove_on_commit(earlier);
}

void save(const std::filesystem::path& folder, const kmeans_model& model, const model_origin& origin) {
  if (folder.empty()) throw input_error("the name of the model's folder is empty");
  const model_folder names{folder};
  output_files outputs(names.files(), {}, folder);
  save(outputs, names, model, origin);
  outputs.commit();
}

void save(const std::filesystem::path& folder, const stored_model& model) {
  save(folder, model, model.origin);
}

stored_model load(const std::filesystem::path& folder, const load_options& options) {
  const default_float_mode mode;
  for (int attempt = 1;; ++attempt) try {
      return read_model({folder}, options);
    } catch (const file_error&) {
      if (attempt == 3) throw;  // A writer may have replaced the files between two reads, but not each time.
    }
}

}  // namespace tessera
