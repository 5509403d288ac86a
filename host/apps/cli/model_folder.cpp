#include "host/apps/cli/model_folder.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include <nlohmann/json.hpp>

#include "host/apps/cli/options.hpp"
#include "host/io/input_file.hpp"
#include "host/runtime/checksum.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

using json = nlohmann::ordered_json;

constexpr int format_version = 1;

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
    columns.dialect.reset();  // or it would tell that there was no header
  }
  return columns;
}

column_scaling parse_scaling(const json& saved, std::size_t columns) {
  if (saved.is_null()) return {};
  column_scaling scaling = {saved.at("means"), saved.at("deviations")};
  if (scaling.means.size() != columns || scaling.deviations.size() != columns ||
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

json describe(std::span<const table* const> inputs) {
  json parts = json::array();
  for (const table* part : inputs)
    parts.push_back({{"path", part->path.string()}, {"rows", part->shape.front()}});
  return parts;
}

std::string checksum_text(const matrix& centers) {
  return formatted("{:016x}",
                   checksum(centers.data(), centers.rows() * centers.columns() * size_of(centers.type())));
}

model_recipe parse_recipe(const json& saved) {
  if (const int version = saved.at("format_version"); version != format_version)
    throw file_error(formatted("format_version is {}, but this tessera reads {}", version, format_version));
  const json& type = saved.at("converted_to");
  const column_choice columns = parse_columns(saved.at("input_columns"));
  return {parse_metric(saved.at("metric").get<std::string>()), columns,
          type.is_null() ? std::nullopt : std::optional(parse_dtype(type.get<std::string>())),
          parse_scaling(saved.value("standardized", json()), columns.used.size())};
}

/// The recipe, and the checksum of the centers, which release 0.1.0 did not store.
std::pair<model_recipe, std::string> read_summary(const std::filesystem::path& summary) {
  const io::input_file file(summary);
  try {
    const json saved = json::parse(file.bytes());
    return {parse_recipe(saved), saved.value("centers_checksum", "")};
  } catch (const json::exception& problem) {
    file.refuse(problem.what());
  } catch (const error& problem) {
    file.refuse(problem.what());
  }
}

}  // namespace

std::string format_summary(const kmeans_model& model, const kmeans_options& options,
                           const model_recipe& recipe, const run_facts& run) {
  const column_choice& columns = recipe.columns;
  const json summary = {
      {"format_version", format_version},
      {"rows", std::accumulate(model.sizes.begin(), model.sizes.end(), index_t{0})},
      {"dropped_rows", run.dropped_rows},
      {"columns", model.centers.columns()},
      {"k", model.centers.rows()},
      {"metric", to_string(recipe.metric)},
      {"method", to_string(options.method)},
      {"seed", options.seed},
      {"iterations", model.iterations},
      {"converged", model.converged},
      {"inertia", model.inertia},
      {"device", to_string(model.device)},
      {"processes", run.processes},
      {"seconds",
       {{"read", run.read_seconds},
        {"seed", model.seed_seconds},
        {"iterate", model.iterate_seconds},
        {"total", run.total_seconds}}},
      {"sizes", model.sizes},
      {"tried", describe(model.tried)},
      {"standardized", describe(recipe.scaling)},
      {"converted_to", recipe.converted_to ? json(to_string(*recipe.converted_to)) : json()},
      {"centers_checksum", checksum_text(model.centers)},
      {"inputs", describe(run.inputs)},
      {"input_columns", describe(columns)}};
  return summary.dump(2, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace) + '\n';
}

stored_model read_model(const model_folder& folder) {
  for (int attempt = 1;; ++attempt) try {
      const auto [recipe, expected] = read_summary(folder.summary);
      const table centers = read_table(folder.centers);
      if (expected.empty() || expected == checksum_text(centers.values)) return {recipe, centers};
      throw file_error(
          formatted("{}: these are not the centers that summary.json describes; to use them all the same, "
                    "remove centers_checksum there",
                    folder.centers.string()));
    } catch (const file_error&) {
      if (attempt == 3) throw;  // so it is not that a run replaced the files between the two reads
    }
}

}  // namespace tessera::cli
