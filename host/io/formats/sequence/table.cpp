// SequenceFiles of Mahout's vectors, as a format of tables.
#include "host/io/formats/formats.hpp"
#include "host/io/formats/sequence/vector_file.hpp"
#include "host/io/formats/sequence/writer.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {

bool is_sequence(input_stream& file) {
  const std::size_t size = sequence::signature.size();
  const std::string_view bytes = file.head(size + 1);
  return bytes.starts_with(sequence::signature) && bytes.size() > size &&
         static_cast<std::uint8_t>(bytes[size]) <= sequence::version;
}

std::unique_ptr<array_reader> read_vectors(const std::shared_ptr<const sequence::vector_file>& file,
                                           index_t begin, index_t end,
                                           const std::shared_ptr<spill_space>& space) {
  const array_shape shape{dtype::float64, {end - begin, file->columns()}};
  const auto decode = [file, begin](index_t first, index_t count, void* to) {
    file->read(begin + first, count, static_cast<double*>(to));
  };
  auto direct = std::make_unique<row_reader>(shape, decode, file->stream());
  if (begin == end || file->head().packing == sequence::compression::none ||
      file->form() != sequence::vector_form::dense)
    return direct;

  // A step has many of Hadoop's 1 MB blocks, since one at its edge is inflated twice.
  constexpr index_t step_bytes = 16 << 20;
  return decode_once(*direct, std::max<index_t>(step_bytes / shape.row_bytes(), 1), space);
}

opened_array open_sequence(const input& source, const open_request& request, table& about) {
  const auto vectors = std::make_shared<sequence::vector_file>(
      sequence::make_seekable(source.file, request.space, sequence::vector_class), request.options.threads);
  const index_range own = request.fraction.of(vectors->rows());
  about.shape = {vectors->rows(), vectors->columns()};
  // A file without records has no columns to choose from.
  return {.reader = read_vectors(vectors, own.first, own.end(), request.space),
          .chose_columns = vectors->rows() == 0,
          .first_row = own.first};
}

/// The vectors are dense and uncompressed. Each key is its row's number, as Text.
array_writer create_sequence(output_file& file, const array_shape& shape, const write_options& /*options*/) {
  if (shape.rows() > 0 && (shape.columns() < 1 || shape.columns() > sequence::max_dimension))
    file.refuse(formatted("there are {} columns, but must be from 1 to {}", shape.columns(),
                          sequence::max_dimension));
  const auto records =
      std::make_shared<sequence::record_writer>(file, sequence::text_class, sequence::vector_class);
  array_writer writer = write_rows(shape, [records, written = index_t{0}](matrix_view rows) mutable {
    std::string value;
    for (index_t row = 0; row < rows.rows(); ++row) {
      value.clear();
      sequence::encoder out(value);
      sequence::encode_vector(out, std::span(static_cast<const double*>(rows.row(row)), rows.columns()));
      records->append(sequence::encode_text(std::to_string(written++)), value);
    }
  });
  writer.finish = [records] { records->flush(); };
  return writer;
}

}  // namespace tessera::io
