#pragma once
#include <cstdint>

namespace tessera {

/// The id is the same for all processes of one running machine, in containers too.
std::uint64_t machine_id();

/// Names a process to others, so that those on its machine can see it end.
struct process_id {
  std::uint64_t numbering;  ///< the machine, and the namespace in which `number` holds
  std::int64_t number;

  static process_id own();
  /// It is also false for a process that this one cannot see.
  bool runs_here() const;

  bool operator==(const process_id&) const = default;
};

}  // namespace tessera
