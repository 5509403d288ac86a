#include <algorithm>
#include <memory>

#include "host/apps/cli/commands.hpp"
#include "host/apps/cli/options.hpp"
#include "host/apps/cli/outputs.hpp"
#include "host/apps/cli/points.hpp"
#include "host/io/formats/formats.hpp"
#include "host/io/table/convert.hpp"
#include "host/io/table/table_writer.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

struct convert_settings {
  std::string input;
  std::string output;
  read_options reading = {.keep_ids = true};
  execution how;
};

write_options writing_like(const table& input, int threads) {
  write_options writing = {.as_vector = input.shape.size() == 1, .threads = threads};
  if (!input.columns.names.empty())
    for (const index_t column : input.columns.used)
      writing.column_names.push_back(input.columns.names[column]);
  return writing;
}

void copy_rows(file_source& from, io::table_writer& to, int threads) {
  const source_shape shape = from.shape();
  const index_t step = std::min(io::rows_per_piece(shape.columns), shape.rows);
  matrix piece(shape.type, step, shape.columns);
  matrix converted(to.stored_type(), to.stored_type() == shape.type ? 0 : step, shape.columns);
  for (index_t first = 0; first < shape.rows; first += step) {
    const index_t count = std::min(step, shape.rows - first);
    from.read(first, count, piece.data(), nullptr);
    matrix_view rows = piece.view().slice(0, count);
    // Here and not in the writer, so that a value that does not fit is named by its place in the input.
    if (converted.rows() > 0) {
      if (const auto bad = io::copy_converted(rows, converted.data(), converted.type(), threads))
        throw input_error(
            formatted("{}: {}", from.describe_place(first + bad->row, bad->column), bad->cause.text()));
      if (const auto bad =
              io::find_lost_digits(rows, converted.type(), from.files().front()->dialect.has_value()))
        throw input_error(formatted("{}: {}; choose another format, or round it with --dtype {}",
                                    from.describe_place(first + bad->row, bad->column), bad->cause.text(),
                                    to_string(converted.type())));
      rows = converted.view().slice(0, count);
    }
    to.write(rows);
  }
  to.finish();
}

void run_convert(const convert_settings& given) {
  const std::filesystem::path output = given.output;
  const io::format& target = io::format_to_write(output);
  if (const auto type = given.reading.type; type && target.stored_type(*type) != *type)
    throw usage_error(formatted("--dtype: {} cannot store {}, but would hold it as {}", given.output,
                                to_string(*type), to_string(target.stored_type(*type))));
  outputs results({given.output}, input_files({&given.input, 1}, {given.output}));

  file_source rows = open_points({&given.input, 1}, {.reading = given.reading, .keep_type = true}, given.how);
  io::table_writer writer(results.open(given.output), rows.shape(),
                          writing_like(*rows.files().front(), given.how.threads));
  copy_rows(rows, writer, given.how.threads);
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
