// Options come from Python as dictionaries, so that a wrong one is refused by its name.
#pragma once
#include <optional>
#include <string>
#include <type_traits>

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <tessera/device.hpp>
#include <tessera/error.hpp>

namespace tessera::python {

namespace nb = nanobind;

/// Python's name for an argument or an option of the library.
std::string keyword_for(const std::string& name);

/// Python's `option_spelling`: what a caller would write, such as "Files(header=False)".
std::string as_keyword(const option_name& option);

/// Replaces bytes that are not UTF-8, since a message may quote any file.
inline nb::str to_str(const std::string& text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

template <class T>
constexpr const char* kind_of() {
  if (std::is_same_v<T, bool>) return "True or False";
  if (std::is_same_v<T, std::optional<bool>>) return "True, False or None";
  if (std::is_same_v<T, std::optional<char>>) return "one character, or None";
  if (std::is_unsigned_v<T>) return "a whole number from 0 to 2**64 - 1";
  if (std::is_integral_v<T>) return sizeof(T) < 8 ? "a whole number below 2**31" : "a whole number";
  if (std::is_floating_point_v<T>) return "a number";
  return std::is_same_v<T, std::string> ? "a string" : "a sequence of whole numbers";
}

template <class T>
T argument(nb::handle given, const char* name) {
  T value{};
  if (!nb::try_cast(given, value))
    throw nb::type_error(
        (std::string(name) + " is " + nb::repr(given).c_str() + ", but must be " + kind_of<T>()).c_str());
  return value;
}

template <class T>
T option(const nb::dict& options, const char* name) {
  return argument<T>(nb::object(options[name]), name);
}

inline execution execution_of(const nb::dict& options) {
  return {.device = parse_device(option<std::string>(options, "device")),
          .threads = option<int>(options, "threads"),
          .memory = option<std::size_t>(options, "memory")};
}

}  // namespace tessera::python
