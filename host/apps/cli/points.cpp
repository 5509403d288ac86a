#include "host/apps/cli/points.hpp"

#include "host/apps/cli/launch.hpp"
#include "host/apps/cli/terminal.hpp"
#include "host/io/table/parts.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {

std::vector<std::string> input_files(std::span<const std::string> arguments,
                                     const std::vector<std::filesystem::path>& outputs) {
  std::error_code absent;
  for (const std::filesystem::path& output : outputs) {
    std::filesystem::path whole = std::filesystem::absolute(output, absent).lexically_normal();
    if (!whole.has_filename()) whole = whole.parent_path();
    for (const std::string& argument : arguments)
      if (std::filesystem::equivalent(argument, whole.parent_path(), absent) &&
          io::is_part_name(whole.filename()))
        throw input_error(formatted("{}: this would become a part of the input {}; choose another output",
                                    output.string(), argument));
  }
  const std::vector<std::filesystem::path> files = io::list_parts({arguments.begin(), arguments.end()});
  return {files.begin(), files.end()};
}

file_source open_points(std::span<const std::string> paths, file_source_options options,
                        const execution& how) {
  options.reading.threads = how.threads;
  options.memory = how.memory;
  options.scratch = how.scratch;
  options.share = share_of_input();
  return file_source({paths.begin(), paths.end()}, options);
}

std::string about_side_file(std::string message) {
  if (!message.contains(" --")) return message;
  return message += " (such options apply to the inputs only, so pass this file through tessera convert)";
}

table read_centers_file(const std::string& path, const read_options& options) {
  try {
    return read_table(path, options);
  } catch (const file_error& problem) {
    throw file_error(about_side_file(problem.text(as_flag)));
  }
}

void report_notes(const table& contents) {
  for (const message& note : contents.notes.messages())
    report(formatted("{}: {}", contents.path.string(), note.text(as_flag)));
}

void report_side_notes(const table& contents) {
  for (const message& note : contents.notes.messages())
    report(about_side_file(formatted("{}: {}", contents.path.string(), note.text(as_flag))));
}

void report_notes(const file_source& points) {
  for (const table* file : points.files()) report_notes(*file);
  if (points.weights_file() != nullptr) report_side_notes(*points.weights_file());
}

}  // namespace tessera::cli
