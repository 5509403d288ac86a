// The rows of several files as the one matrix that the library takes, and the way back from it to the files.
#pragma once
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tessera/error.hpp>
#include <tessera/io.hpp>

namespace tessera::cli {

class point_set {
 public:
  /// The first file chooses the columns. Integers that the library does not take are widened to floats.
  point_set(std::span<const std::string> paths, read_options options);

  const matrix& values() const { return values_; }
  const column_choice& columns() const { return parts_.front().columns; }
  /// Rows of the files, counted through all of them, that are not in `values`.
  const std::vector<index_t>& dropped_rows() const { return dropped_rows_; }
  index_t file_rows() const { return values_.rows() + std::ssize(dropped_rows_); }

  /// The first file's name, and how many follow it.
  std::string name() const;
  /// The file, row and column of an element of `values`.
  std::string place(index_t row, std::optional<index_t> column) const;
  void report_notes() const;

  /// From one result for each row of `values` to one for each row of the files.
  template <class T>
  std::vector<T> spread(std::vector<T> results, T for_dropped) const {
    if (dropped_rows_.empty()) return results;
    std::vector<T> all(file_rows(), for_dropped);
    for_each_kept_row([&, next = results.begin()](index_t row) mutable { all[row] = *next++; });
    return all;
  }

  template <class F>
  void for_each_kept_row(F take) const {
    auto dropped = dropped_rows_.begin();
    for (index_t row = 0; row < file_rows(); ++row) {
      if (dropped != dropped_rows_.end() && *dropped == row)
        ++dropped;
      else
        take(row);
    }
  }

 private:
  std::vector<table> parts_;  // without their values
  std::vector<index_t> first_rows_;
  std::vector<index_t> dropped_rows_;
  matrix values_;
};

void report_notes(const table& contents);

/// The library blames an argument, with rows and columns of the matrix that it was given. This blames the
/// file in its place. `others` are the tables behind the arguments other than the points.
input_error blame_file(const input_error& problem, const point_set& points,
                       std::initializer_list<std::pair<std::string_view, const table*>> others);

}  // namespace tessera::cli
