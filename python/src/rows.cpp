#include <algorithm>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "gil.hpp"
#include "rows.hpp"

namespace tessera::python {
namespace {

constexpr index_t piece_bytes = 64 << 20;

/// The delimiter, the decimal mark and the skipped lines.
using dialect_fields = std::tuple<char, char, index_t>;

nb::bytes to_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

nb::object columns_of(const rows& self) {
  return self.files() != nullptr ? to_columns({.columns = self.files()->files().front()->columns})
                                 : nb::none();
}

std::vector<nb::str> notes_of(const rows& self) {
  std::vector<nb::str> notes;
  if (self.files() == nullptr) return notes;
  for (const table* file : self.files()->files())
    for (const message& note : file->notes.messages()) notes.push_back(to_str(note.text(as_keyword)));
  return notes;
}

std::vector<std::tuple<std::filesystem::path, index_t>> parts_of(const rows& self) {
  std::vector<std::tuple<std::filesystem::path, index_t>> parts;
  if (self.files() == nullptr) return parts;
  for (const table* file : self.files()->files()) parts.emplace_back(file->path, file->shape.front());
  return parts;
}

rows* open_files(const std::vector<std::filesystem::path>& paths, const nb::dict& reading, nb::handle like,
                 const nb::dict& options) {
  const execution how = execution_of(options);
  file_source_options wanted{
      .reading = {.columns = option<std::vector<std::string>>(reading, "columns"), .threads = how.threads},
      .memory = how.memory};
  wanted.reading.header = option<std::optional<bool>>(reading, "header");
  wanted.reading.delimiter = option<std::optional<char>>(reading, "delimiter");
  wanted.reading.decimal = option<std::optional<char>>(reading, "decimal");
  wanted.reading.skip_lines = option<index_t>(reading, "skip_lines");
  const model_origin earlier = from_columns(like);
  wanted.reading.like = earlier.columns;
  wanted.reading.type = earlier.converted_to;
  const without_gil unlocked;
  return new rows(std::make_unique<file_source>(paths, wanted));
}

}  // namespace

nb::object to_columns(const model_origin& origin) {
  if (!origin.columns && !origin.converted_to) return nb::none();
  const column_choice choice = origin.columns.value_or(column_choice{});
  std::vector<nb::bytes> names(choice.names.size());
  std::ranges::transform(choice.names, names.begin(), to_bytes);
  std::optional<dialect_fields> dialect;
  if (const auto& text = choice.dialect) dialect.emplace(text->delimiter, text->decimal, text->skipped_lines);
  if (!names.empty() && dialect == dialect_fields(',', '.', 0)) dialect.reset();  // It would tell nothing.
  return nb::make_tuple(
      choice.count, names, choice.used, dialect,
      origin.converted_to.transform([](dtype type) { return std::string(to_string(type)); }));
}

model_origin from_columns(nb::handle columns) {
  if (columns.is_none()) return {};
  const auto [count, names, used, dialect, type] =
      nb::cast<std::tuple<index_t, std::vector<nb::bytes>, std::vector<index_t>,
                          std::optional<dialect_fields>, std::optional<std::string>>>(columns);
  column_choice choice{.count = count, .used = used};
  for (const nb::bytes& name : names) choice.names.emplace_back(name.c_str(), name.size());
  if (dialect) {
    text_dialect& text = choice.dialect.emplace();
    std::tie(text.delimiter, text.decimal, text.skipped_lines) = *dialect;
  }
  return {.columns = count > 0 ? std::optional(choice) : std::nullopt,
          .converted_to = type.transform(parse_dtype)};
}

void answer_signals(const std::function<void()>& then) {
  with_gil([&] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (then) then();
  });
}

rows::rows(const tensor& values, const nb::dict& options) : given_points_(values) {
  const int threads = execution_of(options).threads;
  const without_gil unlocked;
  points_ = points_of(values, threads);
  source_ = std::make_unique<memory_source>(as_matrix(*points_));
}

rows::rows(const nb::callable& piece, const std::string& type, index_t count, index_t columns) {
  const source_shape shape{parse_dtype(type), count, columns};
  const index_t step = std::max<index_t>(piece_bytes / 8 / std::max<index_t>(columns, 1), 1);
  source_ =
      std::make_unique<callback_source>(shape, [=](index_t first, index_t wanted, void* points, double*) {
        auto* to = static_cast<std::byte*>(points);
        for (index_t done = 0; done < wanted; done += step)
          with_gil([&] {
            const index_t length = std::min(step, wanted - done);
            const auto dense =
                nb::cast<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>(piece(first + done, length));
            if (dense.nbytes() != length * columns * size_of(shape.type))
              throw input_error("the rows changed their shape");
            to = std::copy_n(static_cast<const std::byte*>(dense.data()), dense.nbytes(), to);
          });
      });
}

void rows::weigh(const tensor& weights) {
  const any_array given = view_of(weights);
  const source_shape points = source_->shape();
  if (given.shape() != dims{points.rows})
    throw input_error("weights: the shape is " + to_string(given.shape()) + ", but there are " +
                      std::to_string(points.rows) + " rows");
  given_weights_ = weights;
  weights_ =
      (given.type() == dtype::float64 ? given : given.astype(dtype::float64)).contiguous().as<double>();
  if (!points_) weights_ = weights_->to({.device = device::cpu()});
}

bool rows::on_host() const {
  return !(points_ && points_->how().device.is_cuda()) && !(weights_ && weights_->how().device.is_cuda());
}

source_shape rows::shape() const {
  source_shape shape = source_->shape();
  shape.weighted = weights_.has_value();
  return shape;
}

void rows::read(index_t first, index_t count, void* points, double* weights) {
  source_->read(first, count, points, nullptr);
  if (weights_ && weights != nullptr) std::copy_n(weights_->data() + first, count, weights);
}

std::optional<row_batch> rows::in_memory() const {
  std::optional<row_batch> all = source_->in_memory();
  if (all && weights_) all->weights = weights_->data();
  return all;
}

std::optional<error_place> rows::locate(const error_fields& refused) const {
  return refused.argument == "points" ? source_->locate(refused) : std::nullopt;  // The weights are an array.
}

row_batch rows::load() {
  if (const std::optional<row_batch> all = in_memory()) return *all;
  const source_shape all = shape();
  const without_gil unlocked;
  loaded_ = matrix(all.type, all.rows, all.columns);
  read(0, all.rows, loaded_.data(), nullptr);
  return {loaded_, weights_ ? weights_->data() : nullptr};
}

void define_rows(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<rows>(module, "Rows")
      .def(nb::init<const tensor&, const nb::dict&>())
      .def(nb::init<const nb::callable&, const std::string&, index_t, index_t>())
      .def_static("open", open_files, "paths"_a, "reading"_a, "like"_a.none(), "options"_a)
      .def("weigh", &rows::weigh)
      .def_prop_ro("shape",
                   [](const rows& self) { return std::tuple(self.shape().rows, self.shape().columns); })
      .def_prop_ro("columns", columns_of)
      .def_prop_ro("parts", parts_of)
      .def_prop_ro("notes", notes_of);
}

}  // namespace tessera::python
