#pragma once
#include <optional>

#include <tessera/device.hpp>

#include "host/apps/cli/outputs.hpp"
#include "host/io/table/table_writer.hpp"
#include "host/runtime/scratch_file.hpp"

namespace tessera::cli {

/// An output with a value for each row of all ranks. Rank 0 writes it, so it may have any format and the
/// ranks need no common disk; the others keep their values in a scratch file until `finish`. All ranks
/// construct it and finish it together.
class joined_column {
 public:
  joined_column(outputs& results, std::filesystem::path target, dtype type, index_t own_rows,
                const execution& how);

  void write(matrix_view values);
  void finish();

 private:
  /// Opened late, so that nothing unfinished lies beside the target during a long run.
  io::table_writer& writer();

  outputs& results_;
  std::filesystem::path target_;
  source_shape shape_;
  int threads_;
  std::optional<io::table_writer> writer_;
  std::optional<scratch_file> kept_;
  index_t kept_bytes_ = 0;
};

}  // namespace tessera::cli
