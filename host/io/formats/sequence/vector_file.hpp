#pragma once
#include <functional>

#include "host/io/formats/sequence/header.hpp"
#include "host/io/formats/sequence/index.hpp"
#include "host/io/formats/sequence/vector.hpp"

namespace tessera::io::sequence {

/// A SequenceFile of vectors of one dimension, as rows.
/// Every failure is a `file_error` with the name and the offset.
class vector_file {
 public:
  vector_file(shared_file file, int threads, index_spacing spacing = {});

  const std::string& name() const { return file_->name(); }
  const header& head() const { return head_; }
  index_t rows() const { return marks_.back().row; }
  /// A file without rows has 0 columns.
  index_t columns() const { return columns_; }
  /// This is the first row's form.
  vector_form form() const { return form_; }

  /// It may throw `malformed`.
  using visitor = std::function<void(index_t row, std::string_view key, const stored_vector& vector)>;

  /// Calls `take` once for each of `count` rows from `first` on, on several threads and in any order.
  void visit(index_t first, index_t count, const visitor& take) const;
  /// Writes those rows, dense.
  void read(index_t first, index_t count, double* values) const;
  /// See `input_stream::close`.
  void close() const { file_->close(); }

 private:
  shared_file file_;
  int threads_;
  header head_;
  std::vector<mark> marks_;
  index_t columns_ = 0;
  vector_form form_ = vector_form::dense;
};

}  // namespace tessera::io::sequence
