#include "host/io/formats/sequence/table.hpp"

#include "host/io/formats/sequence/open.hpp"
#include "host/io/formats/sequence/vector_file.hpp"
#include "host/io/formats/sequence/writer.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

/// Many of Hadoop's 1 MB blocks, since one at the edge of a step is inflated twice.
constexpr index_t spill_step_bytes = 16 << 20;

class direct_reader final : public row_reader {
 public:
  direct_reader(std::shared_ptr<const sequence::vector_file> file, index_t begin, array_shape shape)
      : row_reader(std::move(shape)), file_(std::move(file)), begin_(begin) {}

  void read(index_t first, index_t count, void* to) override {
    file_->read(begin_ + first, count, static_cast<double*>(to));
  }
  void close() override { file_->close(); }

 private:
  std::shared_ptr<const sequence::vector_file> file_;
  index_t begin_;
};

class vector_writer final : public row_writer {
 public:
  explicit vector_writer(output_file& file) : records_(file, sequence::text_class, sequence::vector_class) {}

  void write(matrix_view rows) override {
    for (index_t row = 0; row < rows.rows(); ++row) {
      value_.clear();
      sequence::encoder out(value_);
      sequence::encode_vector(out, std::span(static_cast<const double*>(rows.row(row)), rows.columns()));
      records_.append(sequence::encode_text(std::to_string(written_++)), value_);
    }
  }
  void finish() override { records_.flush(); }

 private:
  sequence::record_writer records_;
  std::string value_;
  index_t written_ = 0;
};

}  // namespace

bool is_sequence(std::string_view bytes) {
  const std::size_t size = sequence::signature.size();
  return bytes.starts_with(sequence::signature) && bytes.size() > size &&
         static_cast<std::uint8_t>(bytes[size]) <= sequence::version;
}

std::unique_ptr<row_reader> read_vectors(std::shared_ptr<const sequence::vector_file> file, index_t begin,
                                         index_t end, const std::shared_ptr<spill_space>& space) {
  const array_shape shape{dtype::float64, {end - begin, file->columns()}};
  if (begin == end || file->head().packing == sequence::compression::none ||
      file->form() != sequence::vector_form::dense)
    return std::make_unique<direct_reader>(std::move(file), begin, shape);

  auto store = std::make_shared<spill_store>(space);
  const index_t step = std::max<index_t>(spill_step_bytes / shape.row_bytes(), 1);
  for (index_t first = begin; first < end; first += step) {
    const index_t count = std::min(step, end - first);
    file->read(first, count, reinterpret_cast<double*>(store->room(count * shape.row_bytes())));
    store->commit(count * shape.row_bytes());
  }
  return read_store(std::move(store), shape);
}

opened_rows open_sequence(const std::shared_ptr<input_stream>& file, const open_request& request,
                          table& result) {
  const auto vectors = std::make_shared<sequence::vector_file>(
      sequence::share(file, request.space, sequence::vector_class), request.options.threads);
  const auto [begin, end] = request.share.of(vectors->rows());
  opened_rows opened{read_vectors(vectors, begin, end, request.space)};
  if (vectors->rows() > 0) opened = as_table(std::move(opened.reader), request.options, result);
  result.shape = {vectors->rows(), vectors->columns()};
  opened.first_row = begin;
  return opened;
}

std::unique_ptr<row_writer> create_sequence(output_file& file, const array_shape& shape,
                                            const write_options& /*options*/) {
  if (shape.rows() > 0 && (shape.columns() < 1 || shape.columns() > sequence::max_dimension))
    file.refuse(formatted("there are {} columns, but must be from 1 to {}", shape.columns(),
                          sequence::max_dimension));
  return std::make_unique<vector_writer>(file);
}

}  // namespace tessera::io
