#include "host/io/table/columns.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include <tessera/error.hpp>

#include "host/io/file_name.hpp"
#include "host/io/formats/text/scanner.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

[[noreturn]] void refuse(const table& file, message cause) {
  throw input_error(in_file(file.path), std::move(cause));
}

/// Letter case counts only where it tells two columns apart.
std::optional<index_t> find_name(const table& file, const std::string& name) {
  const auto& names = file.columns.names;
  if (std::ranges::count(names, name) > 1)
    refuse(file, formatted("several columns are named {}; give ", quote(name)) + option_name{"columns"} +
                     " by number");
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, lower_case(name), lower_case);
  return found == names.end() ? std::nullopt : std::optional(found - names.begin());
}

/// The ends of "3" or "2-5".
std::optional<std::pair<index_t, index_t>> parse_range(std::string_view text) {
  const char* end = text.data() + text.size();
  index_t first = -1;
  const char* at = std::from_chars(text.data(), text.data() + text.size(), first).ptr;
  index_t last = first;
  if (end - at > 1 && *at == '-') {
    last = -1;
    at = std::from_chars(at + 1, end, last).ptr;
  }
  if (at != end || first < 0 || last < first) return std::nullopt;
  return std::pair(first, last);
}

std::vector<index_t> listed_columns(const table& file, const std::vector<std::string>& list) {
  std::vector<index_t> used;
  std::vector<bool> taken(file.columns.count);
  for (const std::string& item : list) {
    const auto named = find_name(file, item);
    const auto range = named ? std::pair(*named, *named) : parse_range(item);
    if (!range || range->second >= file.columns.count)
      refuse(file, formatted("there is no column {}; give {}numbers from 0 to {}", quote(item),
                             file.columns.names.empty() ? "" : "names from the header, or ",
                             file.columns.count - 1));
    for (index_t column = range->first; column <= range->second; ++column) {
      if (taken[column]) refuse(file, describe_column(file.columns, column) + " is chosen twice");
      taken[column] = true;
      used.push_back(column);
    }
  }
  return used;
}

std::vector<index_t> matching_columns(const table& file, const column_choice& like) {
  const column_choice& own = file.columns;
  if (!own.names.empty() && !like.names.empty() && own.names != like.names) {
    std::vector<std::string> names;
    for (const index_t column : like.used) {
      names.push_back(like.names.at(column));
      if (!find_name(file, names.back()))
        refuse(file, formatted("the header has no column {}", quote(names.back())));
    }
    return listed_columns(file, names);
  }
  if (own.count == like.count) return like.used;
  if (own.used.size() != like.used.size())
    refuse(file,
           formatted("it has {} columns of numbers, but {} are needed", own.used.size(), like.used.size()));
  return own.used;
}

/// Other names may stand for the same things, but the same names in another order cannot.
void refuse_other_order(const table& file, const std::vector<index_t>& used, const column_choice& like) {
  if (file.columns.names.empty() || like.names.empty() || used.size() != like.used.size()) return;
  std::vector<std::string> own;
  std::vector<std::string> wanted;
  for (std::size_t i = 0; i < used.size(); ++i) {
    own.push_back(file.columns.names[used[i]]);
    wanted.push_back(like.names.at(like.used[i]));
  }
  if (const auto [found, due] = std::ranges::mismatch(own, wanted);
      found != own.end() && std::ranges::is_permutation(own, wanted))
    refuse(file, formatted("the columns are the model's in another order: {} stands in place of {}",
                           quote(*found), quote(*due)));
}

}  // namespace

std::vector<index_t> requested_columns(const table& file, const read_options& options) {
  if (options.columns.empty())
    return options.like ? matching_columns(file, *options.like) : std::vector<index_t>{};
  std::vector<index_t> used = listed_columns(file, options.columns);
  if (options.like) refuse_other_order(file, used, *options.like);
  return used;
}

std::string describe_column(const column_choice& columns, index_t column) {
  if (columns.names.empty() || columns.names[column].empty()) return formatted("column {}", column);
  return formatted("column {} ({})", column, quote(columns.names[column]));
}

error_place place_in(const table& file, error_fields fields) {
  fields.file = file.path;
  const std::optional<index_t> column = std::exchange(fields.column, {});
  error_place place = place_of(std::move(fields));
  if (!column) return place;
  place.fields.column = file.columns.used.at(*column);
  place.text += (place.fields.row ? ", " : ": ") + describe_column(file.columns, *place.fields.column);
  return place;
}

}  // namespace tessera::io

std::vector<std::string> tessera::split_list(std::string_view list) {
  return {std::from_range, io::scanner::split(list, ',') | std::views::transform(&io::cell::unescaped)};
}
