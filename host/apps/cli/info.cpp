#include <algorithm>
#include <memory>
#include <print>

#include "host/apps/cli/commands.hpp"
#include "host/apps/cli/options.hpp"
#include "host/apps/cli/points.hpp"
#include "host/apps/cli/terminal.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

struct info_settings {
  std::string input;
  read_options reading = {.drop_missing = true, .flatten = true};
  execution how;
};

void print_fact(std::string_view name, std::string_view text) {
  std::string value(text);
  std::ranges::replace_if(value, [](unsigned char c) { return c < ' '; }, '?');
  std::println("{:<11}{}", formatted("{}:", name), value);
}

void describe_machine() {
  const build_info build = describe_build();
  print_fact("version", build.version);
  print_fact("cpu", formatted("{}, {} threads", build.simd_target, build.threads));
  print_fact("cuda", build.cuda_version.empty() ? "not in this build" : build.cuda_version);
  const std::vector<gpu_info> gpus = list_gpus();
  if (gpus.empty()) print_fact("gpu", "none");
  for (const gpu_info& gpu : gpus)
    print_fact("gpu", formatted("cuda:{}, {}, sm_{}, {} MiB", gpu.ordinal, gpu.name, gpu.compute_capability,
                                gpu.memory_bytes >> 20));
}

/// The ranges have the form that --columns takes, such as "0-3,5".
std::string format_ranges(std::span<const index_t> columns) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < columns.size(); first = ++last) {
    while (last + 1 < columns.size() && columns[last + 1] == columns[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(columns[first])
                                   : formatted("{}-{}", columns[first], columns[last]));
  }
  return join_text(ranges, ",");
}

void describe_dialect(const text_dialect& dialect) {
  print_fact("delimiter", dialect.delimiter == '\t'  ? "tab"
                          : dialect.delimiter == ' ' ? "space"
                                                     : std::string(1, dialect.delimiter));
  print_fact("decimal", {&dialect.decimal, 1});
  if (dialect.escapes) print_fact("escapes", "backslash");
  print_fact("header", dialect.header_line == 0 ? "none" : formatted("line {}", dialect.header_line));
}

/// Of a folder, the first file stands for all.
void describe_files(const file_source& source) {
  const std::vector<const table*> files = source.files();
  const table& contents = *files.front();
  std::vector<index_t> shape = contents.shape;
  shape.front() = source.file_rows();
  if (files.size() > 1) print_fact("files", std::to_string(files.size()));
  const column_choice& columns = contents.columns;
  print_fact("format", contents.format);
  print_fact("shape", join_text(shape, " x "));
  print_fact("type", to_string(source.shape().type));
  if (contents.dialect) describe_dialect(*contents.dialect);
  print_fact("rows", std::to_string(source.file_rows()));
  print_fact("columns", formatted("{} ({})", columns.used.size(), format_ranges(columns.used)));
  if (!columns.names.empty()) {
    std::vector<std::string> names(columns.used.size());
    for (std::size_t i = 0; i < names.size(); ++i)
      names[i] = formatted("'{}'", columns.names[columns.used[i]]);
    print_fact("names", join_text(names, ", "));
  }
  if (files.size() > 1)
    for (const table* file : files)
      print_fact("part", formatted("{}, {} row{}", file->path.filename().string(), file->shape.front(),
                                   file->shape.front() == 1 ? "" : "s"));
  for (const table* file : files)
    for (const message& note : file->notes.messages())
      print_fact("note",
                 (files.size() > 1 ? file->path.filename().string() + ": " : "") + note.text(as_flag));
}

}  // namespace

action info_command(arguments& args) {
  const auto given = std::make_shared<info_settings>();
  args.text({"INPUT", "FILE", "A file, or a folder of parts, to describe"}, given->input);
  declare_reading(args, given->reading);
  declare_storage(args, given->how);
  return [given] {
    if (given->input.empty()) return describe_machine();
    describe_files(
        open_points({&given->input, 1}, {.reading = given->reading, .keep_type = true}, given->how));
  };
}

}  // namespace tessera::cli
