#include "host/cli/points.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "host/cli/terminal.hpp"
#include "host/io/convert.hpp"
#include "host/io/table.hpp"

namespace tessera::cli {
namespace {

/// The narrowest type of the library that holds both.
dtype common_type(dtype a, dtype b) {
  const auto fits_float32 = [](dtype type) { return type == dtype::float32 || size_of(type) <= 2; };
  if (a == b && (size_of(a) == 1 || a == dtype::float16 || a == dtype::bfloat16)) return a;
  return fits_float32(a) && fits_float32(b) ? dtype::float32 : dtype::float64;
}

/// Takes `label` and the number after it from the front of `text`.
std::optional<index_t> take_number(std::string_view& text, std::string_view label) {
  index_t number = 0;
  if (!text.starts_with(label)) return std::nullopt;
  const auto [end, problem] = std::from_chars(text.data() + label.size(), text.data() + text.size(), number);
  if (problem != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

}  // namespace

point_set::point_set(std::span<const std::string> paths, read_options options) {
  index_t rows = 0;
  for (const std::string& path : paths) {
    const table& part = parts_.emplace_back(read_table(path, options));
    const index_t rows_before = rows + std::ssize(dropped_rows_);
    for (const index_t row : part.dropped_rows) dropped_rows_.push_back(rows_before + row);
    first_rows_.push_back(rows);
    rows += part.values.rows();
    options.columns.clear();
    options.like = columns();
  }

  dtype type = parts_.front().values.type();
  for (const table& part : parts_) type = common_type(type, part.values.type());
  if (parts_.size() == 1 && type == parts_.front().values.type()) {
    std::swap(values_, parts_.front().values);
    return;
  }
  values_ = matrix(type, rows, parts_.front().values.columns());
  auto* to = static_cast<std::byte*>(values_.data());
  for (table& part : parts_) {
    io::copy_converted(part.values, to, type, options.threads);  // widening cannot fail
    to += part.values.rows() * values_.columns() * size_of(type);
    part.values = {};
  }
}

std::string point_set::name() const {
  const std::string first = parts_.front().path;
  return parts_.size() == 1 ? first : fmt::format("{} and {} more", first, parts_.size() - 1);
}

std::string point_set::place(index_t row, std::optional<index_t> column) const {
  const index_t part = std::ranges::upper_bound(first_rows_, row) - first_rows_.begin() - 1;
  return io::describe_place(parts_[part], row - first_rows_[part], column);
}

void point_set::report_notes() const {
  for (const table& part : parts_) cli::report_notes(part);
}

void report_notes(const table& contents) {
  for (const std::string& note : contents.notes) report(fmt::format("{}: {}", contents.path.string(), note));
}

input_error blame_file(const input_error& problem, const point_set& points,
                       std::initializer_list<std::pair<std::string_view, const table*>> others) {
  std::string_view rest = problem.what();
  const auto take_subject = [&](std::string_view subject) {
    const bool found = rest.starts_with(fmt::format("{}: ", subject));
    if (found) rest.remove_prefix(subject.size() + 2);
    return found;
  };
  const table* source = nullptr;
  for (const auto& [subject, contents] : others)
    if (source == nullptr && take_subject(subject)) source = contents;
  if (source == nullptr && !take_subject("points")) return problem;

  const auto row = take_number(rest, "row ");
  const auto column = take_number(rest, ", column ");
  if (!row) return input_error(fmt::format("{}: {}", source ? source->path.string() : points.name(), rest));
  return input_error(fmt::format(
      "{}{}", source ? io::describe_place(*source, *row, column) : points.place(*row, column), rest));
}

}  // namespace tessera::cli
