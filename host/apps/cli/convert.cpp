#include <memory>

#include "host/apps/cli/commands.hpp"
#include "host/apps/cli/options.hpp"
#include "host/apps/cli/outputs.hpp"
#include "host/apps/cli/points.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

struct convert_settings {
  std::string input;
  std::string output;
  read_options reading = {.keep_ids = true};
  execution how;
};

void run_convert(const convert_settings& given) {
  outputs::check_table_name(given.output);
  if (const auto type = given.reading.type; type && stored_type(given.output, *type) != *type)
    throw usage_error(formatted("--dtype: {} cannot store {}, but would hold it as {}", given.output,
                                to_string(*type), to_string(stored_type(given.output, *type))));
  outputs results({given.output}, input_files({&given.input, 1}, {given.output}));

  file_source rows = open_points({&given.input, 1}, {.reading = given.reading, .keep_type = true}, given.how);
  write_table(results, given.output, rows, given.how.threads);
  results.commit();
  report_notes(rows);
}

}  // namespace

action convert_command(arguments& args) {
  const auto given = std::make_shared<convert_settings>();
  args.text({"INPUT", "FILE", "The table to read, or a folder of its parts", true}, given->input);
  args.text({"OUTPUT", "FILE", "The file to write, in the format that the name tells", true}, given->output);
  declare_reading(args, given->reading);
  declare_threads(args, given->how.threads);
  declare_storage(args, given->how);
  return [given] { run_convert(*given); };
}

}  // namespace tessera::cli
