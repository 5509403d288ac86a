#include "host/apps/cli/points.hpp"

#include "host/apps/cli/launch.hpp"
#include "host/apps/cli/terminal.hpp"

namespace tessera::cli {

file_source open_points(std::span<const std::string> paths, file_source_options options,
                        const execution& how) {
  options.reading.threads = how.threads;
  options.memory = how.memory;
  options.scratch = how.scratch;
  options.share = share_of_input();
  return file_source({paths.begin(), paths.end()}, options);
}

message about_side_file(const message& text) {
  if (!text.names_options()) return text;
  return text + " (such options apply to the inputs only, so pass this file through tessera convert)";
}

table read_centers_file(const std::string& path, const read_options& options) {
  try {
    return read_table(path, options);
  } catch (const file_error& problem) {
    throw file_error(problem.place(), about_side_file(problem.cause()));
  }
}

input_error reworded(const input_error& problem, std::string_view name, const table& centers) {
  const error_fields& refused = problem.fields();
  if (refused.argument == name && !centers.path.empty()) return {locate(centers, refused), problem.cause()};
  if (refused.argument == "points" && refused.code == errc::zero_row)
    return {problem.place(), problem.cause() + "; --drop-missing leaves zero rows out"};
  return problem;
}

void report_side_notes(const table& contents) {
  for (const message& note : contents.notes.messages())
    report(about_side_file(contents.path.string() + ": " + note));
}

void report_notes(const file_source& points) {
  for (const table* file : points.files())
    for (const message& note : file->notes.messages()) report(file->path.string() + ": " + note);
  if (points.weights_file() != nullptr) report_side_notes(*points.weights_file());
}

}  // namespace tessera::cli
