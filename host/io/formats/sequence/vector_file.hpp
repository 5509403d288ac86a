#pragma once
#include <functional>

#include "host/io/formats/array_io.hpp"
#include "host/io/formats/sequence/reader.hpp"
#include "host/io/formats/sequence/vector.hpp"

namespace tessera::io::sequence {

/// Where a record begins. An index of some lets any range of them be read, and by many threads.
struct mark {
  index_t row;     ///< the records before it
  index_t offset;  ///< of a unit
};

/// These change the speed and the size of an index, never what is read through it.
struct index_spacing {
  index_t mark_bytes = 128 << 10;
  index_t piece_bytes = 32 << 20;  ///< what a thread takes at a time
};

/// A SequenceFile of vectors of one dimension, as rows.
/// Every failure is a `file_error` with the name and the offset.
class vector_file {
 public:
  vector_file(shared_file file, int threads, index_spacing spacing = {});

  const std::string& name() const { return file_->name(); }
  const shared_file& stream() const { return file_; }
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

 private:
  shared_file file_;
  int threads_;
  header head_;
  std::vector<mark> marks_;
  index_t columns_ = 0;
  vector_form form_ = vector_form::dense;
};

}  // namespace tessera::io::sequence

namespace tessera::io {

/// The rows from `begin` up to `end`, as float64. Compressed dense rows are decoded once, into `space`.
/// Sparse ones are decoded for each read, since their dense form can be thousands of times larger.
std::unique_ptr<array_reader> read_vectors(const std::shared_ptr<const sequence::vector_file>& file,
                                           index_t begin, index_t end,
                                           const std::shared_ptr<spill_space>& space);

}  // namespace tessera::io
