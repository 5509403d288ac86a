#include <algorithm>
#include <deque>
#include <ranges>

#include <tessera/buffer.hpp>
#include <tessera/error.hpp>
#include <tessera/io.hpp>

#include "host/io/table/parts.hpp"
#include "host/io/table/table_reader.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera {
namespace {

/// So many parts stay open. Of the others only one is open at a time, since a process may have few files.
constexpr index_t parts_kept_open = 16;

/// The narrowest type of the library that holds both.
dtype common_type(dtype a, dtype b) {
  const auto fits_float32 = [](dtype type) { return type == dtype::float32 || size_of(type) <= 2; };
  if (a == b) return point_type_for(a);
  return fits_float32(a) && fits_float32(b) ? dtype::float32 : dtype::float64;
}

/// The part that holds a row, given the first row of each and the number of all.
index_t part_of(const std::vector<index_t>& firsts, index_t row) {
  return std::upper_bound(firsts.begin(), firsts.end() - 1, row) - firsts.begin() - 1;
}

/// Calls `take(part, first, count)` for each part that holds some of the rows; `first` counts within it.
template <class F>
void for_each_part(const std::vector<index_t>& firsts, index_t first, index_t count, F take) {
  for (index_t row = first; row < first + count;) {
    const index_t part = part_of(firsts, row);
    const index_t rows = std::min(first + count, firsts[part + 1]) - row;
    take(part, row - firsts[part], rows);
    row += rows;
  }
}

void check_range(index_t first, index_t count, index_t rows) {
  if (first < 0 || count < 0 || count > rows - first)
    throw input_error(formatted("files of {} rows have no {} rows from row {} on", rows, count, first));
}

}  // namespace

dtype point_type_for(dtype type) {
  return type <= dtype::int8 ? type : size_of(type) <= 2 ? dtype::float32 : dtype::float64;
}

struct file_source::state {
  std::shared_ptr<spill_space> space;
  std::deque<io::table_reader> parts;
  std::vector<index_t> first_rows = {0};       // of each part, and the number of all
  std::vector<index_t> first_file_rows = {0};  // the same with dropped rows
  dtype type = dtype::float64;
  std::optional<io::table_reader> weights;
  index_t first_weight = 0;
  index_t last_part = 0;  // that was read

  io::table_reader& turn_to(index_t part) {
    if (part != last_part && last_part >= parts_kept_open) parts[last_part].close();
    last_part = part;
    return parts[part];
  }

  void open_parts(const std::vector<std::filesystem::path>& paths, const file_source_options& options) {
    const std::vector<std::filesystem::path> files = io::list_parts(paths);
    const std::vector<io::file_fraction> fractions = io::partition_files(files, options.share);
    read_options reading = options.reading;
    for (std::size_t i = 0; i < files.size(); ++i) {
      const io::table_reader& part =
          parts.emplace_back(files[i], io::open_request{reading, space, fractions[i], options.share});
      if (part.columns() == 0 && (parts.size() > 1 || i + 1 < files.size())) {
        parts.pop_back();  // a SequenceFile without records has no width to match
        continue;
      }
      turn_to(std::ssize(parts) - 1);
      first_rows.push_back(first_rows.back() + part.rows());
      first_file_rows.push_back(first_file_rows.back() + part.file_rows());
      if (parts.size() == 1) type = part.type();
      if (!options.keep_type || type != part.type()) type = common_type(type, part.type());
      reading.columns.clear();
      reading.like = parts.front().description().columns;
    }
    if (const auto note = io::note_on_order(files)) parts.front().add_note(*note);
    if (std::ranges::none_of(parts, [](const auto& part) { return part.description().dialect.has_value(); }))
      io::refuse_text_options(parts.front().description(), options.reading);
  }

  void open_weights(const file_source_options& options) {
    const read_options reading = {.type = dtype::float64, .threads = options.reading.threads};
    weights.emplace(options.weights, io::open_request{reading, space});
    const std::vector<double> counts =
        io::gather(options.share, {static_cast<double>(first_file_rows.back())});
    first_weight = io::total_before(counts, options.share.rank);
    if (const index_t needed = io::total_before(counts, options.share.size);
        weights->columns() != 1 || weights->rows() != needed)
      throw input_error(place_of({.argument = "weights", .file = options.weights}),
                        formatted("the weights are {} x {}, but the input needs {} x 1", weights->rows(),
                                  weights->columns(), needed));
  }
};

file_source::file_source(const std::vector<std::filesystem::path>& paths, const file_source_options& options)
    : state_(std::make_unique<state>()) {
  const default_float_mode mode;
  state_->space = make_spill_space(options.memory, options.scratch);
  state_->open_parts(paths, options);
  if (!options.weights.empty()) state_->open_weights(options);
}

file_source::~file_source() = default;

source_shape file_source::shape() const {
  return {state_->type, state_->first_rows.back(), state_->parts.front().columns(),
          state_->weights.has_value()};
}

void file_source::read(index_t first, index_t count, void* points, double* weights) {
  const default_float_mode mode;
  check_range(first, count, shape().rows);
  auto* to = static_cast<std::byte*>(points);
  for_each_part(state_->first_rows, first, count, [&](index_t part, index_t row, index_t rows) {
    state_->turn_to(part).read(row, rows, to, state_->type);
    to += rows * shape().columns * size_of(state_->type);
  });
  if (!state_->weights || weights == nullptr || count == 0) return;

  const index_t end = file_row(first + count - 1) + 1;
  const index_t step = std::min(io::rows_per_piece(sizeof(double)), end - file_row(first));
  std::vector<double> piece(step);
  for (index_t top = file_row(first); top < end; top += step) {
    const index_t rows = std::min(step, end - top);
    state_->weights->read(state_->first_weight + top, rows, piece.data(), dtype::float64);
    io::for_each_kept_run(top, top + rows, dropped_rows(top, rows), [&](index_t row, index_t length) {
      weights = std::copy_n(&piece[row - top], length, weights);
    });
  }
}

std::optional<row_batch> file_source::in_memory() const {
  const io::table_reader& only = state_->parts.front();
  if (state_->parts.size() > 1 || only.type() != state_->type) return {};
  const void* points = only.in_place(/*may_map=*/false).get();
  const void* weights = state_->weights ? state_->weights->in_place(/*may_map=*/false).get() : nullptr;
  if (points == nullptr || (state_->weights && weights == nullptr)) return {};
  return row_batch{{points, only.type(), only.rows(), only.columns()},
                   static_cast<const double*>(weights) + state_->first_weight};
}

std::vector<const table*> file_source::files() const {
  return {std::from_range,
          state_->parts | std::views::transform([](const auto& part) { return &part.description(); })};
}

const table* file_source::weights_file() const {
  return state_->weights ? &state_->weights->description() : nullptr;
}

std::size_t file_source::resident_bytes() const { return state_->space->used; }

execution file_source::beside(const execution& how) const { return tessera::beside(resident_bytes(), how); }

index_t file_source::file_rows() const { return state_->first_file_rows.back(); }

index_t file_source::file_row(index_t row) const {
  check_range(row, 0, shape().rows);
  const index_t part = part_of(state_->first_rows, row);
  return state_->first_file_rows[part] +
         state_->parts[part].dropped().file_row(row - state_->first_rows[part]);
}

std::vector<index_t> file_source::dropped_rows(index_t first, index_t count) const {
  check_range(first, count, file_rows());
  std::vector<index_t> all;
  for_each_part(state_->first_file_rows, first, count, [&](index_t part, index_t row, index_t rows) {
    for (const index_t dropped : state_->parts[part].dropped().between(row, row + rows))
      all.push_back(state_->first_file_rows[part] + dropped);
  });
  return all;
}

std::optional<error_place> file_source::locate(const error_fields& refused) const {
  error_fields fields = refused;
  if (fields.row && (*fields.row < 0 || *fields.row >= shape().rows)) return {};
  if (fields.argument == "weights" && state_->weights) {
    if (fields.row) fields.row = state_->first_weight + file_row(*fields.row);
    return state_->weights->locate(fields);
  }
  if (fields.argument != "points") return {};
  const index_t part = fields.row ? part_of(state_->first_rows, *fields.row) : 0;
  if (fields.row) *fields.row -= state_->first_rows[part];
  error_place place = state_->parts[part].locate(fields);
  if (!fields.row && !fields.column && state_->parts.size() > 1)
    place.text += formatted(" and {} more", state_->parts.size() - 1);
  return place;
}

std::string file_source::describe_place(index_t row, std::optional<index_t> column) const {
  check_range(row, 1, shape().rows);
  return locate({.argument = "points", .row = row, .column = column}).value_or({}).text.text();
}

std::string file_source::describe_weight(index_t row) const {
  if (!state_->weights) throw input_error("the source has no weights");
  check_range(row, 1, shape().rows);
  return locate({.argument = "weights", .row = row}).value_or({}).text.text();
}

}  // namespace tessera
