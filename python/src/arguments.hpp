// Options come from Python as dictionaries, so that a wrong one is refused by its name.
#pragma once
#include <optional>
#include <string>
#include <type_traits>

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <tessera/device.hpp>

namespace tessera::python {

namespace nb = nanobind;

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
