#pragma once
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#ifdef __CUDACC__
#define TESSERA_HOST_DEVICE __host__ __device__
#else
#define TESSERA_HOST_DEVICE
#endif

namespace tessera {

/// Row counts, offsets and extents.
using index_t = std::int64_t;

/// IEEE binary16, with the layout of CUDA's `__half`.
struct float16 {
  std::uint16_t bits;

  /// The nearest value, ties to even; infinity beyond 65,504.
  static float16 nearest(double value);

  TESSERA_HOST_DEVICE explicit operator float() const {
    // Free of branches and of subnormal operands, so that loops over it vectorise and stay fast.
    const std::uint32_t magnitude = bits & 0x7fffU;
    const std::uint32_t rebias = magnitude >= 0x7c00U ? 224U << 23 : 112U << 23;
    const auto normal = __builtin_bit_cast(float, (magnitude << 13) + rebias);
    const float subnormal = static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F;
    const float value = magnitude < 0x400U ? subnormal : normal;
    return (bits & 0x8000U) != 0 ? -value : value;
  }
  TESSERA_HOST_DEVICE explicit operator double() const { return static_cast<float>(*this); }
};

/// The upper half of a float32, with the layout of CUDA's `__nv_bfloat16`.
struct bfloat16 {
  std::uint16_t bits;

  /// The nearest value, ties to even.
  static bfloat16 nearest(double value);

  TESSERA_HOST_DEVICE explicit operator float() const {
    return __builtin_bit_cast(float, static_cast<std::uint32_t>(bits) << 16);
  }
  TESSERA_HOST_DEVICE explicit operator double() const { return static_cast<float>(*this); }
};

/// An element type, as a value.
enum class dtype {
  float64,
  float32,
  float16,
  bfloat16,
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64
};

/// Calls `f(T{})` for the C++ type `T` of `type`.
template <class F>
constexpr decltype(auto) visit(dtype type, F&& f) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type
  switch (type) {
    case dtype::float64: return f(double{});
    case dtype::float32: return f(float{});
    case dtype::float16: return f(float16{});
    case dtype::bfloat16: return f(bfloat16{});
    case dtype::uint8: return f(std::uint8_t{});
    case dtype::int8: return f(std::int8_t{});
    case dtype::uint16: return f(std::uint16_t{});
    case dtype::int16: return f(std::int16_t{});
    case dtype::uint32: return f(std::uint32_t{});
    case dtype::int32: return f(std::int32_t{});
    case dtype::uint64: return f(std::uint64_t{});
    case dtype::int64: break;
  }
  // NOLINTEND(bugprone-branch-clone)
  return f(std::int64_t{});
}

namespace detail {
inline constexpr int dtype_count = static_cast<int>(dtype::int64) + 1;

template <class T>
constexpr int dtype_index() {
  int index = 0;
  while (index < dtype_count &&
         !visit(static_cast<dtype>(index), [](auto zero) { return std::is_same_v<decltype(zero), T>; }))
    ++index;
  return index;
}
}  // namespace detail

/// A C++ type that has a `dtype`.
template <class T>
concept element = detail::dtype_index<T>() < detail::dtype_count;

template <element T>
inline constexpr dtype dtype_of = static_cast<dtype>(detail::dtype_index<T>());

constexpr std::size_t size_of(dtype type) {
  return visit(type, [](auto zero) { return sizeof zero; });
}

/// "float32", "uint8" and so on.
std::string_view to_string(dtype type);

/// The inverse of `to_string`. Throws `input_error`, listing the names.
dtype parse_dtype(std::string_view name);

}  // namespace tessera
