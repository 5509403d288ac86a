// Numbers that name columns are years, wavelengths or positions: they are in order, and unlike the values.
#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

#include "host/io/formats/text/header.hpp"

namespace tessera::io {
namespace {

using series = std::vector<double>;

/// So many numbers are hardly ever in order by chance.
constexpr std::size_t long_series = 8;

bool is_whole(double value) { return value == std::floor(value); }
bool is_year(double value) { return value >= 1800 && value <= 2200 && is_whole(value); }
/// Nanometres and wavenumbers.
bool is_in_spectrum(double value) { return value >= 200 && value <= 25000; }

template <class Holds>
bool all_steps(const series& values, Holds holds) {
  return std::ranges::all_of(std::views::pairwise_transform(values, std::minus()), holds);
}

bool is_monotonic(const series& values) {
  return all_steps(values, [](double step) { return step < 0; }) ||
         all_steps(values, [](double step) { return step > 0; });
}

/// Three or more, evenly spaced.
bool is_progression(const series& values) {
  return values.size() >= 3 &&
         all_steps(values, [&](double step) { return step != 0 && step == values[0] - values[1]; });
}

/// 0, 1, 2 and so on, as pandas names columns.
bool is_numbering(const series& values) {
  return values.front() == 0 && all_steps(values, [](double step) { return step == -1; });
}

bool is_run_of_years(const series& values) {
  return values.size() >= 2 && std::ranges::all_of(values, is_year) && is_monotonic(values) &&
         all_steps(values, [](double step) { return std::abs(step) <= 10; });
}

/// The numbers of `row` in the columns where `first` has one.
series numbers_under(const record& first, const record& row) {
  series values;
  for (const auto& [name, c] : std::views::zip(first.cells, row.cells))
    if (const auto value = parse_number(c.text); value && !std::isnan(*value) && is_number(name.text))
      values.push_back(*value);
  return values;
}

/// Writers quote a name that would read as a number.
bool alone_is_quoted(const record& first, const record& second) {
  const auto is_bare_number = [](const cell& c) { return !c.quoted && is_number(c.text); };
  return std::ranges::none_of(first.cells, is_bare_number) &&
         std::ranges::all_of(
             std::views::zip(first.cells, second.cells),
             [&](auto pair) { return !is_number(std::get<0>(pair).text) || !std::get<1>(pair).quoted; }) &&
         std::ranges::any_of(second.cells, is_bare_number);
}

/// The two columns of a cross table.
bool alone_has_booleans(std::span<const record> lines) {
  const auto has_boolean = [](const record& row) {
    return std::ranges::any_of(row.cells, [](const cell& c) { return parse_boolean(c.text).has_value(); });
  };
  return has_boolean(lines.front()) && std::ranges::none_of(lines.subspan(1), has_boolean);
}

class series_below {
 public:
  explicit series_below(std::span<const record> lines) {
    for (const record& row : lines.subspan(1))
      if (series values = numbers_under(lines.front(), row); !values.empty()) {
        all_.append_range(values);
        rows_.push_back(std::move(values));
      }
  }

  bool empty() const { return rows_.empty(); }

  bool are_unlike_years(const series& years) const {
    if (years.size() == 1) return std::ranges::all_of(all_, [](double v) { return std::abs(v) < 1000; });
    return fraction_of(rows_, [](const series& row) { return std::ranges::any_of(row, is_year); }) <= 0.5;
  }

  /// `names` are two or more, and monotonic.
  bool are_unlike(const series& names) const {
    const bool in_spectrum = std::ranges::all_of(names, is_in_spectrum);
    const double monotonic = fraction_of(rows_, is_monotonic);
    if (names.size() >= long_series && monotonic <= 0.05) return true;
    if (is_progression(names) && (in_spectrum || names.size() >= (is_numbering(names) ? 4U : 5U)) &&
        have_no_progression())
      return true;
    if (is_run_of_years(names) && (names.size() > 2 || are_unlike_years(names)) &&
        fraction_of(rows_, is_run_of_years) <= 0.05)
      return true;
    if ((is_numbering(names) || is_progression(names) || (in_spectrum && names.size() > 2)) &&
        std::ranges::all_of(names, is_whole) && all_.size() >= 6 && fraction_of(all_, is_whole) <= 0.1)
      return true;
    if (in_spectrum && names.size() > 2 && !std::ranges::all_of(names, is_whole) && all_.size() >= 6 &&
        fraction_of(all_, is_whole) == 1)
      return true;

    const auto [lowest, highest] = std::ranges::minmax(all_);
    const auto [first, last] = std::ranges::minmax(names);
    if (!in_spectrum)
      return names.size() > 3 && monotonic <= 0.5 && first > 0 && 2 * last < lowest;  // micrometres
    const double margin = names.size() > 2 && monotonic <= 0.5 ? 1 : 2;
    return all_.size() >= 3 && (first > margin * highest || (names.size() > 2 && margin * last < lowest));
  }

  /// This evidence is too weak to refuse a file.
  bool are_somewhat_unlike(const series& names) const {
    if (is_progression(names)) return have_no_progression();
    return names.size() > 2 && std::ranges::all_of(names, is_in_spectrum) &&
           fraction_of(rows_, is_monotonic) == 0;
  }

 private:
  bool have_no_progression() const { return fraction_of(rows_, is_progression) <= 0.05; }

  template <class Items, class Holds>
  static double fraction_of(const Items& items, Holds holds) {
    return static_cast<double>(std::ranges::count_if(items, holds)) / static_cast<double>(items.size());
  }

  std::vector<series> rows_;
  series all_;
};

}  // namespace

first_line judge_first_line(std::span<const record> lines) {
  const record& first = lines.front();
  const series names = numbers_under(first, first);
  if (lines.size() == 1 || names.empty()) return first_line::row;
  if (alone_is_quoted(first, lines[1])) return first_line::header;
  if (alone_has_booleans(lines)) return first_line::ambiguous;
  if (!is_monotonic(names)) return first_line::row;

  const std::string_view corner = first.cells.front().text;
  if (corner.empty() && names.size() + 1 == first.cells.size() && is_numbering(names) &&
      lines[1].cells.front().text == "0")
    return first_line::header;
  const bool years = std::ranges::all_of(names, is_year);
  if (names.size() == 1 && !years) return first_line::row;

  const series_below below(lines);
  if (below.empty()) return first_line::row;
  const bool years_apart = years && below.are_unlike_years(names);
  if (years_apart && (corner.empty() || classify(corner) == cell_kind::word)) return first_line::header;
  if (names.size() > 1 && below.are_unlike(names)) return first_line::ambiguous;
  return years_apart || below.are_somewhat_unlike(names) ? first_line::likely_row : first_line::row;
}

}  // namespace tessera::io
