#include <algorithm>

#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/io/formats/hdf5/packing.hpp"

namespace tessera::io {

namespace {

/// It takes whole chunks where memory allows, since a part of one costs as much to decode.
std::unique_ptr<array_reader> decompress(hdf5::dataset& data, const std::shared_ptr<spill_space>& space) {
  const index_t piece = rows_per_piece(data.shape().row_bytes());
  const index_t chunk = data.compressed_rows();
  const index_t most = piece * std::clamp<index_t>(space->budget >> 21, 4, 32);  // A piece has 1 MiB.
  return decode_once(data, std::min((piece + chunk - 1) / chunk * chunk, most), space);
}

class unpacking_reader final : public array_reader {
 public:
  unpacking_reader(std::unique_ptr<array_reader> stored, const hdf5::packing& packing)
      : array_reader({packing.type(), stored->shape().extents}),
        stored_(std::move(stored)),
        packing_(packing) {}

  void read(const box& part, void* to) override {
    stored_->read(part, to);
    packing_.unpack(
        to, product_of(part.counts) * product_of(std::span(shape().extents).subspan(part.counts.size())));
  }

  void close() override { stored_->close(); }

 private:
  std::unique_ptr<array_reader> stored_;
  hdf5::packing packing_;
};

}  // namespace

opened_array open_hdf5(const input& source, const open_request& request, table& /*about*/) {
  auto data = std::make_unique<hdf5::dataset>(source.file);
  data->require_chunks_within(request.chunk_memory.value_or(request.space->budget));
  const hdf5::packing packing(*data);
  std::unique_ptr<array_reader> reader = data->compressed_rows() > 0 && !request.chunk_memory
                                             ? decompress(*data, request.space)
                                             : std::move(data);
  if (packing.changes_values() || packing.type() != reader->shape().type)
    reader = std::make_unique<unpacking_reader>(std::move(reader), packing);
  return {.reader = std::move(reader), .marks_missing = packing.marks_missing()};
}

std::vector<std::filesystem::path> files_with_elements(const std::filesystem::path& path) try {
  if (!std::filesystem::is_regular_file(file_of(path))) return {};  // A look would use up a pipe.
  const auto file = std::make_shared<input_stream>(path);
  if (!is_hdf5(*file)) return {};
  return hdf5::dataset(file).holders();
} catch (const std::runtime_error&) {
  return {};  // Reading the file will give the cause.
}

}  // namespace tessera::io
