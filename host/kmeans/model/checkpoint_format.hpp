// The state of a fit between two iterations, and its bytes. Labels and sums are not part of it: they follow
// exactly from the centers, on any device and any number of ranks.
#pragma once
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "host/points/center_matrix.hpp"

namespace tessera {

/// Where one start stands.
struct start_state {
  center_matrix centers;  ///< empty before seeding
  int iterations = 0;
  bool converged = false;
  double error = HUGE_VAL;  ///< when it was last measured
};

struct fit_state {
  int restart = 0;
  start_state current;
  start_state best;  ///< of the starts before `restart`
};

/// What tells the fit that a checkpoint belongs to.
struct fit_fingerprints {
  std::uint64_t data;
  std::uint64_t options;
};

inline constexpr std::string_view checkpoint_signature = "TESSCKPT";

std::string encode_checkpoint(fit_fingerprints owner, const fit_state& state);

/// The state, with k centers of so many columns. Throws `file_error`, naming `file`, unless the bytes are a
/// state that a fit can reach, and `input_error` if they are that of another fit than `owner`.
fit_state decode_checkpoint(std::string_view bytes, const std::string& file, fit_fingerprints owner, int k,
                            int columns);

}  // namespace tessera
