// SequenceFiles of Mahout's vectors, as a format of tables.
#pragma once
#include "host/io/formats/array_io.hpp"

namespace tessera::io {

namespace sequence {
class vector_file;
}

/// The rows from `begin` up to `end`, as float64. Compressed dense rows are decoded once, into `space`.
/// Sparse ones are decoded for each read, since their dense form can be thousands of times larger.
std::unique_ptr<array_reader> read_vectors(std::shared_ptr<const sequence::vector_file> file, index_t begin,
                                           index_t end, const std::shared_ptr<spill_space>& space);

}  // namespace tessera::io
