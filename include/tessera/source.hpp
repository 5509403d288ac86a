#pragma once
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include <tessera/error.hpp>
#include <tessera/matrix.hpp>

namespace tessera {

struct source_shape {
  dtype type;
  index_t rows;
  index_t columns;
  bool weighted = false;
};

/// Rows and their weights, in host or device memory.
struct row_batch {
  matrix_view points;
  const double* weights = nullptr;
};

/// Rows that need not fit in memory. They are read batch by batch, once for each pass that they are not kept
/// for.
class row_source {
 public:
  virtual ~row_source() = default;

  virtual source_shape shape() const = 0;

  /// Writes `count` dense rows from `first` on to host memory, and their weights if the source has any.
  /// Calls come one at a time, possibly on another thread; within a pass they ascend, but may skip rows.
  /// With several GPUs, the calls for their shares of the rows interleave.
  /// An exception ends the job and reaches its caller. So does a row that differs between two reads.
  virtual void read(index_t first, index_t count, void* points, double* weights) = 0;

  /// All rows, if they lie in memory already. They are then used where they are, and `read` is not called.
  virtual std::optional<row_batch> in_memory() const { return {}; }

  /// Where a refused row, value or weight came from, if the source can tell more than its number. `refused`
  /// has the argument "points" or "weights", and counts in this source's rows and columns.
  virtual std::optional<error_place> locate(const error_fields& /*refused*/) const { return {}; }
};

/// A source made of a function with the parameters of `row_source::read`.
class callback_source final : public row_source {
 public:
  using reader = std::function<void(index_t first, index_t count, void* points, double* weights)>;

  callback_source(source_shape shape, reader read) : shape_(shape), read_(std::move(read)) {}

  source_shape shape() const override { return shape_; }
  void read(index_t first, index_t count, void* points, double* weights) override {
    read_(first, count, points, weights);
  }

 private:
  source_shape shape_;
  reader read_;
};

/// A source made of the caller's host or device memory.
class memory_source final : public row_source {
 public:
  /// Throws `input_error` unless there is one weight a row, or none.
  explicit memory_source(matrix_view points, std::span<const double> weights = {});

  source_shape shape() const override;
  /// For host memory only.
  void read(index_t first, index_t count, void* points, double* weights) override;
  std::optional<row_batch> in_memory() const override { return rows_; }

 private:
  row_batch rows_;
};

}  // namespace tessera
