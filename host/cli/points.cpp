#include "host/cli/points.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "host/cli/launch.hpp"
#include "host/cli/terminal.hpp"
#include "host/io/parts.hpp"
#include "host/io/table_reader.hpp"
#include "host/runtime/queue.hpp"

namespace tessera::cli {
namespace {

std::string name_of(const file_source& points) {
  const std::vector<const table*> files = points.files();
  const std::string first = files.front()->path;
  return files.size() == 1 ? first : fmt::format("{} and {} more", first, files.size() - 1);
}

}  // namespace

std::optional<index_t> take_number(std::string_view& text, std::string_view label) {
  index_t number = 0;
  if (!text.starts_with(label)) return std::nullopt;
  const auto [end, problem] = std::from_chars(text.data() + label.size(), text.data() + text.size(), number);
  if (problem != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

void allow_many_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::vector<std::string> input_files(std::span<const std::string> arguments) {
  const std::vector<std::filesystem::path> files = io::list_parts({arguments.begin(), arguments.end()});
  return {files.begin(), files.end()};
}

file_source open_points(std::span<const std::string> paths, file_source_options options,
                        const execution& how) {
  allow_many_files();
  options.reading.threads = how.threads;
  options.memory = how.memory;
  options.scratch = how.scratch;
  options.share = share_of_input();
  return file_source({paths.begin(), paths.end()}, options);
}

execution beside(std::size_t resident_bytes, const execution& how) {
  execution left = how;
  if (left.memory > 0 && !resolve(how, nullptr).device.is_cuda()) left.memory -= resident_bytes;
  return left;
}

std::string about_side_file(std::string message) {
  if (message.find(" --") == std::string::npos) return message;
  return message += " (such options apply to the inputs only, so pass this file through tessera convert)";
}

table read_centers_file(const std::string& path, const read_options& options) {
  try {
    return read_table(path, options);
  } catch (const file_error& problem) {
    throw file_error(about_side_file(problem.what()));
  }
}

void report_notes(const table& contents) {
  for (const std::string& note : contents.notes) report(fmt::format("{}: {}", contents.path.string(), note));
}

void report_side_notes(const table& contents) {
  for (const std::string& note : contents.notes)
    report(about_side_file(fmt::format("{}: {}", contents.path.string(), note)));
}

void report_notes(const file_source& points) {
  for (const table* file : points.files()) report_notes(*file);
  if (points.weights_file() != nullptr) report_side_notes(*points.weights_file());
}

input_error blame_file(const input_error& problem, const file_source& points, index_t first_row,
                       std::string_view centers_name, const table& centers) {
  std::string_view rest = problem.what();
  const std::string_view subject = rest.substr(0, rest.find(": "));
  if (subject != "points" && subject != "weights" && subject != centers_name) return problem;
  rest.remove_prefix(subject.size() + 2);

  const auto row = take_number(rest, "row ");
  const auto column = take_number(rest, ", column ");
  std::string place;
  if (subject == "points")
    place = row ? points.describe_place(*row - first_row, column) : name_of(points);
  else if (subject == "weights")
    place = row ? points.describe_weight(*row - first_row) : points.weights_file()->path.string();
  else
    place = row ? io::describe_place(centers, *row, column) : centers.path.string();
  return input_error(fmt::format("{}{}{}", place, row ? "" : ": ", rest));
}

}  // namespace tessera::cli
