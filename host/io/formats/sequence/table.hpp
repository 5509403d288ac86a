// SequenceFiles of Mahout's vectors, as a format of tables.
#pragma once
#include "host/io/formats/rows.hpp"
#include "host/io/input_stream.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

namespace sequence {
class vector_file;
}

bool is_sequence(std::string_view bytes);

/// The rows from `begin` up to `end`, as float64. Compressed dense rows are decoded once, into `space`.
/// Sparse ones are decoded for each read, since their dense form can be thousands of times larger.
std::unique_ptr<row_reader> read_vectors(std::shared_ptr<const sequence::vector_file> file, index_t begin,
                                         index_t end, const std::shared_ptr<spill_space>& space);

/// A file without records has no columns either.
opened_rows open_sequence(const std::shared_ptr<input_stream>& file, const open_request& request,
                          table& result);

/// Dense and uncompressed. Each key is its row's number, as Text.
std::unique_ptr<row_writer> create_sequence(output_file& file, const array_shape& shape,
                                            const write_options& options);

}  // namespace tessera::io
