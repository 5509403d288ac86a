#pragma once
#include <optional>

#include <tessera/rank_group.hpp>

#include "host/apps/cli/outputs.hpp"

namespace tessera::cli {

/// An output with a value for each row of all ranks. Rank 0 writes it, so it may have any format.
/// All ranks construct it and finish it together.
class joined_column {
 public:
  joined_column(outputs& results, std::filesystem::path target, dtype type, index_t own_rows,
                const execution& how);

  void write(matrix_view values);
  void finish();

 private:
  /// The file is opened late, so that nothing unfinished lies beside the target during a long run.
  const std::function<void(matrix_view)>& writer();

  outputs& results_;
  std::filesystem::path target_;
  source_shape shape_;
  int threads_;
  std::function<void(matrix_view)> writer_;
  std::optional<gather_stream> stream_;
};

}  // namespace tessera::cli
