// Infers the decimal mark, and says where a comma might be one.
#pragma once
#include <span>

#include "host/io/formats/text/layout.hpp"

namespace tessera::io {

/// The mark that the first rows show in the `used` columns, or none if they would read alike with a point.
/// Refuses a file whose numbers could mean two things.
std::optional<char> infer_decimal(const text_head& file, const text_layout& layout,
                                  std::span<const index_t> used, const read_options& options,
                                  note_list& notes);

/// `rows` have two cells around a comma and no header. They may be one column with decimal commas.
void doubt_commas(const text_head& file, std::span<const record> rows, bool under_title, note_list& notes);

}  // namespace tessera::io
