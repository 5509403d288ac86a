#include "host/kmeans/model/checkpoint_format.hpp"
#include "host/runtime/checksum.hpp"
#include "tests/fuzz/harness.hpp"

void tessera::fuzzing::fuzz(std::string_view bytes) {
  // No mutation would find the checksum.
  const std::uint64_t sum = checksum(bytes.data(), bytes.size());
  const std::string file = std::string(bytes).append(reinterpret_cast<const char*>(&sum), sizeof sum);
  // Nor would one find the fingerprints, which follow the signature and the version.
  fit_fingerprints owner{};
  if (file.size() >= 32) file.copy(reinterpret_cast<char*>(&owner), sizeof owner, 16);
  const fit_state state = decode_checkpoint(file, "checkpoint", owner, 2, 3);
  require(state.restart >= 0 && state.current.iterations >= 0);
  require(state.best.centers.empty() == (state.restart == 0));
  require(encode_checkpoint(owner, state).size() == file.size());
}
