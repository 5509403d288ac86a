#include "host/io/formats/sequence/open.hpp"

#include "host/io/formats/sequence/reader.hpp"

namespace tessera::io::sequence {

shared_file make_seekable(const std::shared_ptr<input_stream>& file,
                          const std::shared_ptr<spill_space>& space, std::string_view value_class) {
  if (!signature.starts_with(file->head(std::ssize(signature))))
    file->refuse("byte 0: this is not a SequenceFile");
  if (file->is_seekable()) return file;

  record_reader reader(file, [&](index_t end) {
    while (file->size() < end && file->spool_more(space)) continue;
  });
  if (!value_class.empty()) reader.require_values(value_class);
  while (reader.offset() < reader.file_size()) reader.skip_unit();
  return file;
}

shared_file open_shared(const std::filesystem::path& path, const std::shared_ptr<spill_space>& space,
                        std::string_view value_class) {
  return make_seekable(std::make_shared<input_stream>(path), space, value_class);
}

}  // namespace tessera::io::sequence
