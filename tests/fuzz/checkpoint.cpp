#include "host/kmeans/model/checkpoint_format.hpp"
#include "host/runtime/checksum.hpp"
#include "tests/fuzz/harness.hpp"

void tessera::fuzzing::fuzz(std::string_view bytes) {
  // No mutation would find the checksum.
  const std::uint64_t sum = checksum(bytes.data(), bytes.size());
  const std::string file = std::string(bytes).append(reinterpret_cast<const char*>(&sum), sizeof sum);
  const saved_fit saved = decode_checkpoint(file, "checkpoint");
  require(saved.state.restart >= 0 && saved.state.current.iterations >= 0);
  require(saved.state.best.centers.empty() == (saved.state.restart == 0));
  require(encode_checkpoint(saved.owner, saved.state).size() == file.size());
}
