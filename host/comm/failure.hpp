#pragma once
#include <array>
#include <exception>

#include <tessera/error.hpp>

namespace tessera {

/// An exception in a form that can be sent to other ranks. It has a fixed size, so that a rank which is out
/// of memory can make one. Text that does not fit is cut off.
struct failure {
  enum class kind : std::uint8_t { none, input, file, device, memory, cancelled, lost_rank, foreign };

  kind type = kind::none;
  errc code = errc::other;
  std::optional<std::int64_t> row = {};
  std::optional<std::int64_t> column = {};
  std::size_t place_parts = 0;
  std::size_t cause_parts = 0;
  /// The argument, three strings for each part of the place and of the cause, and the file. Each ends in a 0.
  std::array<char, 4000> strings = {};

  static failure of(const std::exception_ptr& problem);

  /// The exception that the other ranks throw. It has the same type if that is tessera's, and names the rank.
  std::exception_ptr on_rank(int rank, int ranks) const;

  bool operator==(const failure&) const = default;
};

}  // namespace tessera
