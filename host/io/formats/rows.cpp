#include "host/io/formats/rows.hpp"

#include <tessera/error.hpp>

#include "host/io/formats/nd_array.hpp"
#include "host/io/table/columns.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

/// Without rows, a file's length vouches for no width.
constexpr index_t widest_without_rows = index_t{1} << 20;

class store_reader final : public row_reader {
 public:
  store_reader(std::shared_ptr<spill_store> store, array_shape shape)
      : row_reader(std::move(shape)), store_(std::move(store)) {
    store_->trim();
  }

  void read(index_t first, index_t count, void* to) override {
    store_->read(first * shape().row_bytes(), to, count * shape().row_bytes());
  }
  std::shared_ptr<void> in_place(bool /*may_map*/) override { return {store_, store_->memory()}; }

 private:
  std::shared_ptr<spill_store> store_;
};

class function_writer final : public row_writer {
 public:
  explicit function_writer(std::function<void(matrix_view)> write) : write_(std::move(write)) {}
  void write(matrix_view rows) override { write_(rows); }

 private:
  std::function<void(matrix_view)> write_;
};

}  // namespace

opened_rows as_table(std::unique_ptr<row_reader> reader, const read_options& options, table& result) {
  const auto refuse = [&](const message& cause) { throw file_error(in_file(result.path), cause); };
  const array_shape& shape = reader->shape();
  const index_t width = shape.columns();
  if (shape.extents.empty()) refuse("a 0-d array has no rows");
  if (width == 0) refuse(formatted("a {} array has no columns", describe_shape(shape.extents)));
  if (shape.rows() == 0 && width > widest_without_rows)
    refuse(formatted("the header says 0 rows of {} columns", width));

  result.shape = shape.extents;
  result.columns = {.count = width, .used = std::vector<index_t>(width)};
  std::ranges::iota(result.columns.used, 0);
  const std::vector<index_t> requested = requested_columns(result, options);
  if (requested.empty() || requested == result.columns.used) return {std::move(reader)};
  result.columns.used = requested;
  return {std::move(reader), requested};
}

opened_rows as_flat_table(std::unique_ptr<row_reader> reader, const read_options& options, table& result) {
  if (const auto& extents = reader->shape().extents; extents.size() > 2 && !options.flatten)
    throw file_error(in_file(result.path), formatted("a {}-d array of {}: a table has 1 or 2 axes",
                                                     extents.size(), describe_shape(extents)));
  return as_table(std::move(reader), options, result);
}

std::unique_ptr<row_reader> read_store(std::shared_ptr<spill_store> store, array_shape shape) {
  return std::make_unique<store_reader>(std::move(store), std::move(shape));
}

std::unique_ptr<row_writer> write_each(std::function<void(matrix_view)> write) {
  return std::make_unique<function_writer>(std::move(write));
}

}  // namespace tessera::io
