// The table of k-means options. It drives their checks, the comparison between ranks, the checkpoint's
// fingerprint, the program's flags and Python's keywords.
#pragma once
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include <tessera/kmeans.hpp>

namespace tessera {

/// One number, switch or choice of `kmeans_options`.
struct option_info {
  template <class... Types>
  using member_of = std::variant<Types kmeans_options::*...>;

  member_of<bool, int, index_t, std::uint64_t, double, method, seeding, metric> field;
  std::string_view name;     ///< in C++
  std::string_view keyword;  ///< in Python; empty if another keyword sets it
  std::string_view flag;     ///< of the program; that of a switch reverses its default
  std::string_view value;    ///< what the help calls the flag's value
  std::string_view help;     ///< empty if the program declares the flag by hand
  double lowest = 0;
  double highest = 0x1p64;
  /// If so, a checkpoint serves only a run with the same value.
  bool changes_centers = true;

  /// The value in `options`, such as "0.001", "true" or "cosine".
  std::string text(const kmeans_options& options) const;
};

std::span<const option_info> kmeans_option_table();

/// The row with this name in C++, or null.
const option_info* find_option(std::string_view name);

/// `parse_method`, `parse_seeding` or `parse_metric`, by type.
template <class Choice>
Choice parse_choice(std::string_view name) {
  if constexpr (std::is_same_v<Choice, method>)
    return parse_method(name);
  else if constexpr (std::is_same_v<Choice, seeding>)
    return parse_seeding(name);
  else
    return parse_metric(name);
}

/// Throws the `input_error` that `kmeans` would throw, whatever the rows, for an option that is out of its
/// range or conflicts with another.
void check_options(const kmeans_options& options);

}  // namespace tessera
