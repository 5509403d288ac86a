#pragma once
#include <chrono>
#include <optional>
#include <vector>

#include "host/kmeans/model/checkpoint_format.hpp"
#include "host/points/dataset.hpp"

namespace tessera {

/// Keeps the checkpoint file of one fit. It does nothing if the options name none.
class checkpointer {
 public:
  /// `given` is the initial centers, if there are any.
  checkpointer(dataset& data, const kmeans_options& options, int k, const center_matrix& given);

  /// The state to go on from, which is the beginning unless the options resume from a file that exists.
  fit_state restore();

  /// Whether the last checkpoint is older than the interval.
  bool due() const;
  void save(const fit_state& state);
  /// Removes a checkpoint that a faulty kernel may have spoilt.
  void discard() const;

 private:
  std::uint64_t data_fingerprint();

  dataset& data_;
  checkpoint_options options_;
  int k_;
  std::uint64_t options_fingerprint_;
  std::optional<std::uint64_t> data_fingerprint_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace tessera
