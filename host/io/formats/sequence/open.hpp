// Makes a SequenceFile ready to be read at any offset.
#pragma once
#include "host/io/formats/sequence/window.hpp"

namespace tessera::io::sequence {

/// Checks the signature, and keeps a pipe or a gzipped file in `space` for as long as its structure is sound,
/// and its values are of any `value_class` that is given. Throws `file_error`.
shared_file make_seekable(const std::shared_ptr<input_stream>& file,
                          const std::shared_ptr<spill_space>& space, std::string_view value_class = {});
shared_file open_shared(const std::filesystem::path& path,
                        const std::shared_ptr<spill_space>& space = make_spill_space(0, {}),
                        std::string_view value_class = {});

}  // namespace tessera::io::sequence
