#include "host/io/formats/sequence/vector.hpp"

#include <algorithm>

#include "host/runtime/format.hpp"

namespace tessera::io::sequence {
namespace {

enum flags : std::uint8_t { dense_flag = 1, sequential_flag = 2, named_flag = 4, lax_flag = 8 };

/// Writes a vector's fields in their order.
class vector_encoder {
 public:
  vector_encoder(encoder& out, vector_form form, bool named, index_t dimension, index_t count)
      : out_(out), form_(form) {
    out.number<std::uint8_t>(static_cast<std::uint8_t>(form) | (named ? named_flag : 0));
    out.varint(dimension);
    if (form != vector_form::dense) out.varint(count);
  }

  void add(index_t index, double value) {
    if (form_ != vector_form::dense) out_.varint(index - previous_);
    if (form_ == vector_form::sparse_sequential) previous_ = index;
    out_.number(value);
  }

 private:
  encoder& out_;
  vector_form form_;
  index_t previous_ = 0;
};

}  // namespace

stored_vector::stored_vector(decoder& in) {
  const auto bits = in.number<std::uint8_t>();
  if (bits >= 2 * lax_flag)
    throw malformed(formatted("the vector's flags are {:#04x}, but must be below 0x10", bits));
  form_ = (bits & dense_flag) != 0 ? vector_form::dense : static_cast<vector_form>(bits & sequential_flag);
  lax_ = (bits & lax_flag) != 0;
  dimension_ = in.varint();
  if (form_ == vector_form::dense) {
    count_ = dimension_;
    elements_ = in.bytes(count_ * (lax_ ? sizeof(float) : sizeof(double)));
  } else {
    count_ = in.varint();
    elements_ = in.rest();
    walk(in, [&](index_t index, double) {
      if (index >= dimension_)
        throw malformed(formatted("an index is {}, but the dimension is {}", index, dimension_));
    });
    elements_.remove_suffix(in.rest().size());
  }
  if ((bits & named_flag) != 0) name_ = in.utf();
}

stored_vector stored_vector::of(std::string_view value) {
  decoder in(value);
  const stored_vector vector(in);
  in.expect_end();
  return vector;
}

index_t stored_vector::dense_size() const {
  if (dimension_ > max_dimension)
    throw malformed(formatted("the dimension is {}, but at most {} is supported", dimension_, max_dimension));
  return dimension_;
}

void stored_vector::densify(double* values) const {
  if (form_ == vector_form::dense && !lax_)
    return copy_swapped(values, elements_.data(), count_, sizeof(double));
  if (form_ == vector_form::dense) {
    for (index_t i = 0; i < count_; ++i) values[i] = load_big_endian<float>(&elements_[i * sizeof(float)]);
    return;
  }
  std::fill_n(values, dimension_, 0);
  for_each([&](index_t index, double value) { values[index] = value; });
}

void stored_vector::encode(encoder& out, std::optional<std::string_view> name) const {
  vector_encoder fields(out, form_, name.has_value(), dimension_, count_);
  if (lax_)
    for_each([&](index_t index, double value) { fields.add(index, value); });
  else
    out.bytes(elements_);
  if (name) out.utf(*name);
}

void encode_vector(encoder& out, std::span<const double> values, vector_form form,
                   std::optional<std::string_view> name) {
  const index_t size = std::ssize(values);
  const bool dense = form == vector_form::dense;
  vector_encoder fields(out, form, name.has_value(), size,
                        dense ? size : size - std::ranges::count(values, 0));
  if (dense) {
    copy_swapped(out.extend(values.size_bytes()), values.data(), size, sizeof(double));
  } else {
    for (index_t i = 0; i < size; ++i)
      if (values[i] != 0) fields.add(i, values[i]);
  }
  if (name) out.utf(*name);
}

}  // namespace tessera::io::sequence
