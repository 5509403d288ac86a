#include "host/apps/cli/fit_options.hpp"

#include <filesystem>

#include <tessera/options.hpp>

#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

void take_k(std::string_view text, fit_flags& given) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    given.k = parse_number<index_t>(text, 0);
  } else {
    given.k = parse_number<index_t>(text.substr(0, colon), 1);
    given.options.last_k = parse_number<index_t>(text.substr(colon + 1), *given.k);
  }
}

void take_init(const std::string& name, fit_flags& given) {
  try {
    given.options.init = parse_seeding(name);
  } catch (const input_error&) {
    // A name with a colon may be that of a dataset in a file, which the reader looks for.
    if (!name.contains(':') && !std::filesystem::exists(name))
      throw usage_error(formatted("'{}' is not greedy, parallel, random or a file", name));
    given.centers_path = name;
  }
}

template <class T>
void declare(arguments& args, const option_info& option, T& value) {
  const option_spec spec{std::string(option.flag), std::string(option.value), std::string(option.help)};
  if constexpr (std::is_same_v<T, bool>)
    args.flag(spec.names, spec.help, [&value, reversed = !value] { value = reversed; });
  else if constexpr (std::is_enum_v<T>)
    args.option(spec, [&value](const std::string& name) { value = parse_choice<T>(name); });
  else
    args.number(spec, value, static_cast<T>(option.lowest),
                option.highest < static_cast<double>(std::numeric_limits<T>::max())
                    ? static_cast<T>(option.highest)
                    : std::numeric_limits<T>::max());
}

}  // namespace

void declare_fitting(arguments& args, fit_flags& given) {
  args.option({"-k", "K|A:B", "The number of clusters, or a range such as 2:30 to choose it from"},
              [&](const std::string& text) { take_k(text, given); });
  args.option({"--init", "NAME|FILE", "greedy (default), parallel, random, or a file of centers"},
              [&](const std::string& name) { take_init(name, given); });
  for (const option_info& option : kmeans_option_table())
    if (!option.help.empty())
      std::visit([&](auto field) { declare(args, option, given.options.*field); }, option.field);
}

void check_fitting(const fit_flags& given) {
  const bool from_file = !given.centers_path.empty();
  if (!given.k && !from_file) throw usage_error("-k is required, unless --init names a file");
  if (from_file && given.k == 0)
    throw usage_error("-k is 0, but must be the number of rows of --init FILE, or left out");

  // Only the presence of centers and of a checkpoint matters here.
  kmeans_options options = given.options;
  const double center = 0;
  if (from_file) options.initial_centers = {&center, 1, 1};
  options.checkpoint.path = "checkpoint";
  try {
    check_options(options);
  } catch (const input_error& problem) {
    throw usage_error(problem.place(), problem.cause());
  }
}

}  // namespace tessera::cli
