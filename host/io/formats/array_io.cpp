#include "host/io/formats/array_io.hpp"

#include <cstring>

#include <tessera/buffer.hpp>

#include "host/runtime/format.hpp"

namespace tessera::io {

namespace {

class decoded_reader final : public array_reader {
 public:
  /// `store` is needed only if there is no `memory`.
  decoded_reader(array_shape shape, std::shared_ptr<void> memory, std::shared_ptr<spill_store> store)
      : array_reader(std::move(shape)), memory_(std::move(memory)), store_(std::move(store)) {}

  void read(const box& part, void* to) override {
    for_each_run(shape(), part, [this, to](index_t in_box, index_t in_array, index_t size) {
      char* const target = static_cast<char*>(to) + in_box;
      if (!memory_) return store_->read(in_array, target, size);
      std::memcpy(target, static_cast<const char*>(memory_.get()) + in_array, size);
    });
  }
  std::shared_ptr<void> in_place(bool /*may_map*/) override { return memory_; }

 private:
  std::shared_ptr<void> memory_;
  std::shared_ptr<spill_store> store_;
};

}  // namespace

std::optional<index_t> array_shape::bytes() const {
  auto size = static_cast<index_t>(size_of(type));
  for (const index_t extent : extents)
    if (extent < 0 || __builtin_mul_overflow(size, std::max<index_t>(extent, 1), &size)) return {};
  return std::ranges::contains(extents, 0) ? 0 : size;
}

std::optional<index_range> array_shape::whole_rows(const box& part) const {
  if (part.counts.empty()) return index_range{0, rows()};
  if (!std::equal(part.counts.begin() + 1, part.counts.end(), extents.begin() + 1)) return {};
  return index_range{part.first.front(), part.counts.front()};
}

void for_each_run(const array_shape& shape, const box& part,
                  const std::function<void(index_t, index_t, index_t)>& move) {
  // The box takes all axes from `whole` on whole, so a run begins on the axis before that.
  std::size_t whole = part.counts.size();
  while (whole > 1 && part.counts[whole - 1] == shape.extents[whole - 1]) --whole;
  const index_t inner = product_of(std::span(shape.extents).subspan(whole)) * index_t(size_of(shape.type));
  const index_t run = whole == 0 ? inner : part.counts[whole - 1] * inner;
  const index_t total = product_of(part.counts.first(whole)) * inner;
  for (index_t done = 0; done < total; done += run) {
    index_t offset = 0;
    index_t stride = inner;
    index_t number = done / inner;
    for (std::size_t axis = whole; axis-- > 0; number /= part.counts[axis], stride *= shape.extents[axis])
      offset += (part.first[axis] + number % part.counts[axis]) * stride;
    move(done, offset, run);
  }
}

void row_reader::read(const box& part, void* to) {
  if (const auto rows = shape().whole_rows(part)) return decode_(rows->first, rows->count, to);
  const index_t step = std::min(rows_per_piece(shape().row_bytes()), part.counts.front());
  const buffer piece(step * shape().row_bytes());
  std::vector first(std::from_range, part.first);
  std::vector counts(std::from_range, part.counts);
  first.front() = 0;
  char* next = static_cast<char*>(to);
  for (index_t top = 0; top < part.counts.front(); top += step) {
    counts.front() = std::min(step, part.counts.front() - top);
    decode_(part.first.front() + top, counts.front(), piece.data());
    for_each_run(shape(), {first, counts}, [&](index_t /*in_box*/, index_t in_piece, index_t size) {
      next = std::copy_n(piece.as<char>() + in_piece, size, next);
    });
  }
}

std::unique_ptr<array_reader> read_store(const std::shared_ptr<spill_store>& store, array_shape shape) {
  store->trim();
  return std::make_unique<decoded_reader>(std::move(shape), std::shared_ptr<void>(store, store->memory()),
                                          store);
}

std::unique_ptr<array_reader> read_memory(std::shared_ptr<void> elements, array_shape shape) {
  return std::make_unique<decoded_reader>(std::move(shape), std::move(elements), nullptr);
}

std::unique_ptr<array_reader> decode_once(array_reader& source, index_t step,
                                          const std::shared_ptr<spill_space>& space) {
  const array_shape& shape = source.shape();
  const auto store = std::make_shared<spill_store>(space);
  for (index_t first = 0; first < shape.rows(); first += step) {
    const index_t count = std::min(step, shape.rows() - first);
    source.read_rows(first, count, store->room(count * shape.row_bytes()));
    store->commit(count * shape.row_bytes());
  }
  return read_store(store, shape);
}

array_writer write_rows(const array_shape& shape, std::function<void(matrix_view)> encode) {
  return {[shape, encode = std::move(encode), begun = std::vector<char>()](const void* elements,
                                                                           index_t bytes) mutable {
    const index_t row_bytes = shape.row_bytes();
    for (std::span rest(static_cast<const char*>(elements), bytes); !rest.empty();) {
      const index_t rows = begun.empty() ? std::ssize(rest) / row_bytes : 0;
      const index_t taken =
          rows > 0 ? rows * row_bytes : std::min(std::ssize(rest), row_bytes - std::ssize(begun));
      if (rows > 0)
        encode({rest.data(), shape.type, rows, shape.columns()});
      else
        begun.append_range(rest.first(taken));
      rest = rest.subspan(taken);
      if (std::ssize(begun) < row_bytes) continue;
      encode({begun.data(), shape.type, 1, shape.columns()});
      begun.clear();
    }
  }};
}

std::string describe_shape(std::span<const index_t> shape) {
  return shape.empty() ? "a single" : join_text(shape, " x ");
}

}  // namespace tessera::io
