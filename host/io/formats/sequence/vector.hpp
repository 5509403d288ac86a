// Mahout's VectorWritable.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tessera/element.hpp>

#include "host/io/formats/sequence/java_data.hpp"

namespace tessera::io::sequence {

inline constexpr std::string_view vector_class = "org.apache.mahout.math.VectorWritable";

/// A few bytes of a sparse vector can claim any dimension, so a dense copy has this limit: 128 MiB.
inline constexpr index_t max_dimension = index_t{1} << 24;

/// The values are Mahout's flags.
enum class vector_form : std::uint8_t { sparse_random = 0, sparse_sequential = 2, dense = 3 };

/// A vector within the bytes of its record.
class stored_vector {
 public:
  /// Takes one vector from `in`. Throws `malformed`.
  explicit stored_vector(decoder& in);
  /// A record's whole value.
  static stored_vector of(std::string_view value);

  vector_form form() const { return form_; }
  index_t dimension() const { return dimension_; }
  /// The name is in modified UTF-8.
  std::optional<std::string_view> name() const { return name_; }

  /// Calls `take(index, value)` for each stored element, in the order of the file.
  template <class Take>
  void for_each(Take take) const {
    decoder in(elements_);
    walk(in, take);
  }

  /// The dimension. Throws `malformed` if it is above `max_dimension`.
  index_t dense_size() const;
  /// Writes `dimension()` values.
  void densify(double* values) const;

  /// Writes the same elements as float64, under another name.
  void encode(encoder& out, std::optional<std::string_view> name) const;

 private:
  template <class Take>
  void walk(decoder& in, Take take) const {
    index_t index = 0;
    for (index_t i = 0; i < count_; ++i) {
      if (form_ == vector_form::dense)
        index = i;
      else
        index = in.varint() + (form_ == vector_form::sparse_sequential ? index : 0);
      take(index, lax_ ? in.number<float>() : in.number<double>());
    }
  }

  vector_form form_;
  bool lax_;
  index_t dimension_;
  index_t count_;
  std::string_view elements_;
  std::optional<std::string_view> name_;
};

/// Writes dense values in any form; the sparse ones leave out zeros. The name is in modified UTF-8.
void encode_vector(encoder& out, std::span<const double> values, vector_form form = vector_form::dense,
                   std::optional<std::string_view> name = {});

}  // namespace tessera::io::sequence
