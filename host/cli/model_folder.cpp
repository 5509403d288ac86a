#include "host/cli/model_folder.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include <nlohmann/json.hpp>

#include "host/cli/options.hpp"
#include "host/io/input_file.hpp"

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
  // A name that was not UTF-8 has lost bytes and would match nothing, so the columns' places must serve.
  const auto is_lossy = [&](index_t column) {
    return columns.names[column].find("\ufffd") != std::string::npos;
  };
  if (!columns.names.empty() && std::ranges::any_of(columns.used, is_lossy)) columns.names.clear();
  return columns;
}

}  // namespace

std::string format_summary(const kmeans_model& model, const model_recipe& recipe, const run_facts& run) {
  const column_choice& columns = recipe.columns;
  const json summary = {
      {"format_version", format_version},
      {"rows", std::accumulate(model.sizes.begin(), model.sizes.end(), index_t{0})},
      {"dropped_rows", run.dropped_rows},
      {"columns", model.centers.columns()},
      {"k", model.centers.rows()},
      {"metric", to_string(recipe.metric)},
      {"seed", run.seed},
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
      {"converted_to", recipe.converted_to ? json(to_string(*recipe.converted_to)) : json()},
      {"input_columns", {{"count", columns.count}, {"names", columns.names}, {"used", columns.used}}}};
  return summary.dump(2, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace) + '\n';
}

model_recipe read_recipe(const std::filesystem::path& summary) {
  const io::input_file file(summary);
  try {
    const json saved = json::parse(file.bytes());
    if (const int version = saved.at("format_version"); version != format_version)
      throw file_error(
          fmt::format("format_version is {}, but this tessera reads {}", version, format_version));
    const json& type = saved.at("converted_to");
    return {parse_metric(saved.at("metric").get<std::string>()), parse_columns(saved.at("input_columns")),
            type.is_null() ? std::nullopt : std::optional(parse_dtype(type.get<std::string>()))};
  } catch (const json::exception& problem) {
    file.refuse(problem.what());
  } catch (const error& problem) {
    file.refuse(problem.what());
  }
}

}  // namespace tessera::cli
