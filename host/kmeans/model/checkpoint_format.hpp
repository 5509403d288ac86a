// The state of a fit between two iterations, and its bytes. Labels and sums are not part of it: they follow
// exactly from the centers, on any device and any number of ranks.
#pragma once
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tessera {

/// Where one start stands.
struct start_state {
  std::vector<double> centers;  ///< padded rows; empty before seeding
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

struct saved_fit {
  fit_fingerprints owner;
  fit_state state;
};

inline constexpr std::string_view checkpoint_signature = "TESSCKPT";

std::string encode_checkpoint(fit_fingerprints owner, const fit_state& state);

/// Throws `file_error`, with `name` before the cause, unless the bytes are a state that a fit can reach.
saved_fit decode_checkpoint(std::string_view bytes, std::string_view name);

[[noreturn]] void refuse_damaged_checkpoint(std::string_view name);

}  // namespace tessera
