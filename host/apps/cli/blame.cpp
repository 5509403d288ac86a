#include "host/apps/cli/blame.hpp"

#include <algorithm>
#include <charconv>

#include "host/io/table/table_reader.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

/// Takes `label` and the number after it from the front of `text`.
std::optional<index_t> take_number(std::string_view& text, std::string_view label) {
  index_t number = 0;
  if (!text.starts_with(label)) return std::nullopt;
  const auto [end, problem] = std::from_chars(text.data() + label.size(), text.data() + text.size(), number);
  if (problem != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

std::string name_of(const file_source& points) {
  const std::vector<const table*> files = points.files();
  const std::string first = files.front()->path;
  return files.size() == 1 ? first : formatted("{} and {} more", first, files.size() - 1);
}

}  // namespace

refusal::refusal(const input_error& problem) : rest(problem.what()) {
  argument = rest.substr(0, rest.find(": "));
  rest.remove_prefix(argument.size());
  row = take_number(rest, ": row ");
  column = take_number(rest, ", column ");
}

input_error refusal::at(std::string_view place) const { return input_error(formatted("{}{}", place, rest)); }

input_error blame_file(const input_error& problem, const file_source& points, index_t first_row,
                       std::string_view centers_name, const table& centers) {
  const refusal parts(problem);
  const auto& [argument, row, column, rest] = parts;
  if (argument == "points" && row && rest.starts_with(" is zero ("))
    return input_error(formatted("{}{}; --drop-missing leaves zero rows out",
                                 points.describe_place(*row - first_row), rest));
  if (argument == "points")
    return parts.at(row ? points.describe_place(*row - first_row, column) : name_of(points));
  if (argument == "weights")
    return parts.at(row ? points.describe_weight(*row - first_row) : points.weights_file()->path.string());
  if (argument == centers_name)
    return parts.at(row ? locate(centers, {.row = row, .column = column}).text.text()
                        : centers.path.string());
  return problem;
}

}  // namespace tessera::cli
