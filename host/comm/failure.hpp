#pragma once
#include <exception>

namespace tessera {

/// An exception in a form that can be sent to other ranks.
struct failure {
  enum class kind { none, input, file, device, memory, cancelled, lost_rank, foreign };

  kind type = kind::none;
  char message[1020] = {};

  static failure of(const std::exception_ptr& problem);

  /// As the other ranks throw it: of the same type if that is tessera's, and with the rank named.
  std::exception_ptr on_rank(int rank, int ranks) const;
};

}  // namespace tessera
