#include <memory>

#include "host/cli/commands.hpp"
#include "host/cli/options.hpp"
#include "host/cli/outputs.hpp"
#include "host/cli/points.hpp"
#include "host/io/formats.hpp"
#include "host/io/table.hpp"

namespace tessera::cli {
namespace {

struct settings {
  std::string input;
  std::string output;
  read_options reading = {.keep_ids = true};
};

void run(const settings& given) {
  const io::format& target = io::format_to_write(given.output);
  if (const auto type = given.reading.type; type && target.stored_type(*type) != *type)
    throw usage_error(fmt::format("--dtype: {} cannot store {}, but would hold it as {}", given.output,
                                  to_string(*type), to_string(target.stored_type(*type))));
  outputs results({given.output}, {&given.input, 1});

  table contents = read_table(given.input, given.reading);
  // Here and not in the writer, so that a value that does not fit is named by its place in the input.
  io::convert(contents, target.stored_type(contents.values.type()), given.reading.threads);
  write_options writing = {.as_vector = contents.shape.size() == 1, .threads = given.reading.threads};
  if (!contents.columns.names.empty())
    for (const index_t column : contents.columns.used)
      writing.column_names.push_back(contents.columns.names[column]);
  io::write_table(results.open(given.output), contents.values, writing);
  results.commit();
  report_notes(contents);
}

}  // namespace

action convert_command(arguments& args) {
  const auto given = std::make_shared<settings>();
  args.text({"INPUT", "FILE", "The table to read", true}, given->input);
  args.text({"OUTPUT", "FILE", "The file to write, in the format that the name tells", true}, given->output);
  declare_reading(args, given->reading);
  declare_threads(args, given->reading.threads);
  return [given] { run(*given); };
}

}  // namespace tessera::cli
