#pragma once
#include <functional>
#include <optional>

#include <tessera/io.hpp>
#include <tessera/model_io.hpp>

#include "arrays.hpp"

namespace tessera::python {

/// Python's `Rows`: an array, files, or a function that gives ranges of rows; and their weights, if any.
class rows final : public row_source {
 public:
  rows(const tensor& values, const nb::dict& options);
  /// `piece(first, count)` returns these rows as a dense NumPy array of `type`.
  rows(const nb::callable& piece, const std::string& type, index_t count, index_t columns);
  explicit rows(std::unique_ptr<file_source> files) : source_(std::move(files)) {}

  void weigh(const tensor& weights);
  bool on_host() const;
  const file_source* files() const { return dynamic_cast<const file_source*>(source_.get()); }

  source_shape shape() const override;
  void read(index_t first, index_t count, void* points, double* weights) override;
  std::optional<row_batch> in_memory() const override;
  std::optional<error_place> locate(const error_fields& refused) const override;

  /// All rows, which are read into memory unless they lie there.
  row_batch load();

 private:
  tensor given_points_;
  tensor given_weights_;
  std::optional<any_array> points_;
  std::optional<array<double>> weights_;
  std::unique_ptr<row_source> source_;
  matrix loaded_;
};

/// Runs Python's signal handlers and `then`, and throws what they raise. Call it without the GIL.
void answer_signals(const std::function<void()>& then = {});

/// The fields of Python's `Columns`, or None. They hold the columns and the type of an origin.
nb::object to_columns(const model_origin& origin);
model_origin from_columns(nb::handle columns);

void define_rows(nb::module_& module);

}  // namespace tessera::python
