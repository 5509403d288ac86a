// The text has the shortest digits that read back to the same values.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <exception>

#include <tessera/buffer.hpp>
#include <tessera/error.hpp>

#include "host/io/formats/formats.hpp"
#include "host/io/formats/text/cell.hpp"
#include "host/io/messages.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::io {
namespace {

constexpr index_t longest_cell = 32;
constexpr index_t block_cells = index_t{1} << 15;

template <class T>
char* write_number(char* to, T value) {
  if constexpr (std::is_same_v<T, float>) {
    // This float's shortest digits round to its neighbour when they are read by way of a double.
    if (std::abs(value) == 7.038531e-26F) return write_number(to, static_cast<double>(value));
  }
  if constexpr (std::is_arithmetic_v<T>)
    return std::to_chars(to, to + longest_cell, value).ptr;
  else
    return write_number(to, static_cast<double>(value));  // few digits, and all of them exact
}

std::string_view format_cells(matrix_view values, index_t first, index_t count, char delimiter, char* text) {
  char* at = text;
  visit(values.type(), [&]<class T>(T) {
    index_t column = first % values.columns();
    for (const T value : std::span(static_cast<const T*>(values.data()) + first, count)) {
      at = write_number(at, value);
      if (++column == values.columns()) column = 0;
      *at++ = column == 0 ? '\n' : delimiter;
    }
  });
  return {text, at};
}

std::string format_header(const std::vector<std::string>& names, char delimiter) {
  std::string header;
  for (const std::string& name : names) {
    const bool plain =
        classify(name) == cell_kind::word && name.find_first_of("\"#,;| \t\r\n") == std::string::npos;
    if (!plain) header += '"';
    for (const char c : name) header.append(c == '"' ? 2 : 1, c);
    if (!plain) header += '"';
    header += &name == &names.back() ? '\n' : delimiter;
  }
  return header;
}

void write_cells(output_file& file, matrix_view values, char delimiter, int threads) {
  std::atomic<index_t> written = 0;
  std::exception_ptr failure;
  // Threads take the blocks in turn, so that one writes while the others format.
  run_workers(threads, values.rows() * values.columns(), block_cells, [&](work_share& work) {
    const buffer room(block_cells * longest_cell);
    while (const auto block = work.claim()) {
      const std::string_view text =
          format_cells(values, block.begin, block.end - block.begin, delimiter, room.as<char>());
      for (index_t seen = written; seen != block.begin; seen = written) written.wait(seen);
      try {
        if (!failure) file.write(text);
      } catch (...) {
        failure = std::current_exception();
      }
      written = block.end;
      written.notify_all();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

array_writer create_text(output_file& file, const array_shape& shape, char delimiter,
                         const write_options& options) {
  if (const index_t names = std::ssize(options.column_names); names != 0 && names != shape.columns())
    throw input_error(in_file(file.path()),
                      formatted("there are {} names for {} columns", names, shape.columns()));
  file.write(format_header(options.column_names, delimiter));
  return write_rows(shape, [&file, delimiter, threads = resolve_threads(options.threads)](matrix_view rows) {
    write_cells(file, rows, delimiter, threads);
  });
}

}  // namespace tessera::io
