// Where some of a SequenceFile's records begin, so that any range of them can be read, and by many threads.
#pragma once
#include <vector>

#include "host/io/formats/sequence/window.hpp"

namespace tessera::io::sequence {

struct mark {
  index_t row;     ///< the records before it
  index_t offset;  ///< of a unit
};

/// These change the speed and the size of an index, never what is read through it.
struct index_spacing {
  index_t mark_bytes = 128 << 10;
  index_t piece_bytes = 32 << 20;  ///< what a thread takes at a time
};

/// Reads the file once, and checks its structure but not its values. The first mark is at the end of the
/// header, and the last at the end of the file. Throws `file_error` for the first fault.
std::vector<mark> index_records(const shared_file& file, int threads, index_spacing spacing = {});

}  // namespace tessera::io::sequence
