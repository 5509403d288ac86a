// How a command declares its arguments. CLI11 stays behind this header, because it is slow to compile.
#pragma once
#include <charconv>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace CLI {
class App;
}

namespace tessera::cli {

/// The arguments themselves are wrong, whatever the files hold.
struct usage_error : error {
  using error::error;
};

/// Stricter than CLI11, which reads 010 as 8 and wraps -1 to an unsigned number.
template <class T>
T parse_number(std::string_view text, T lowest, T highest = std::numeric_limits<T>::max()) {
  T value{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem == std::errc{} && end == text.data() + text.size() && lowest <= value && value <= highest)
    return value;
  throw usage_error(formatted("'{}' is not a {}number from {} to {}", text,
                              std::is_integral_v<T> ? "whole " : "", lowest, highest));
}

struct option_spec {
  std::string names;  ///< "-o,--output"; a name without dashes is positional
  std::string value;  ///< what the help calls its value
  std::string help;
  bool required = false;
};

/// Each call binds an argument to a variable, which must outlive the parsing.
class arguments {
 public:
  explicit arguments(CLI::App& app) : app_(app) {}

  void flag(const std::string& names, const std::string& help, std::function<void()> set);
  /// `take` may throw any `error`, which is reported with the option's name.
  void option(const option_spec& spec, std::function<void(const std::string&)> take);
  void text(const option_spec& spec, std::string& value);
  void texts(const option_spec& spec, std::vector<std::string>& values);
  /// Takes all arguments unparsed, --help too, for a command that has commands of its own.
  void rest(std::vector<std::string>& words);

  template <class T>
  void number(const option_spec& spec, T& value, std::type_identity_t<T> lowest,
              std::type_identity_t<T> highest = std::numeric_limits<T>::max()) {
    option(spec, [&value, lowest, highest](const std::string& given) {
      value = parse_number(given, lowest, highest);
    });
  }

 private:
  CLI::App& app_;
};

/// What a command does once its arguments are parsed.
using action = std::function<void()>;

struct command {
  std::string_view name;
  std::string_view summary;
  action (*declare)(arguments&);
};

/// The action that the command line asks for, which may be to print the help or the version.
/// Throws `usage_error`.
action parse_command_line(int argc, const char* const* argv, std::span<const command> commands,
                          const std::string& name = "tessera",
                          const std::string& summary = "Exact k-means and tiled arrays, on CPUs and GPUs.");

}  // namespace tessera::cli
