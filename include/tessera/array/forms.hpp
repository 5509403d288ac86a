// The element, stencil and summary forms, each written as a tile function.
#pragma once
#include <cstdint>

#include <tessera/array/launch.hpp>
#include <tessera/array/window.hpp>

namespace tessera::detail {

template <class In, class Out, class F>
struct element_tiles {
  F f;

  TESSERA_DEVICE_INLINE void operator()(team group, tile<const In, 3> in, tile<Out, 3> out) const {
    group.fill(out, [in, this](int i, int j, int k) { return f(in(i, j, k)); });
  }
};

/// For contiguous arrays on a GPU: a thread takes as many elements as one 16-byte access can move.
template <class In, class Out, class F>
struct element_packs {
  static constexpr int width =
      16 % sizeof(In) == 0 && 16 % sizeof(Out) == 0 ? 16 / greatest(sizeof(In), sizeof(Out)) : 1;

  template <class T>
  struct alignas(16 % sizeof(T) == 0 ? width * sizeof(T) : alignof(T)) pack {
    slot<T> elements[width];
  };

  const In* in;
  Out* out;
  index_t size;
  F f;

  static bool suits(const strided& from, const strided& to) {
    return from.is_contiguous() && reinterpret_cast<std::uintptr_t>(from.data) % alignof(pack<In>) == 0 &&
           to.is_contiguous() && reinterpret_cast<std::uintptr_t>(to.data) % alignof(pack<Out>) == 0;
  }
  index_t count() const { return (size + width - 1) / width; }

  TESSERA_DEVICE_INLINE void operator()(index_t index) const {
    if ((index + 1) * width <= size) {
      const pack<In> loaded = reinterpret_cast<const pack<In>*>(in)[index];
      pack<Out> results;
      for (int i = 0; i < width; ++i) results.elements[i].value = f(loaded.elements[i].value);
      reinterpret_cast<pack<Out>*>(out)[index] = results;
    } else {
      TESSERA_DEVICE_UNROLL(1)
      for (index_t i = index * width; i < size; ++i) out[i] = f(in[i]);
    }
  }
};

TESSERA_DEVICE_INLINE void raise_flag(int* flag) {
#ifdef __CUDA_ARCH__
  atomicExch(flag, 1);
#else
  __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}

template <class In, int Rank, class Out, class F>
struct stencil_tiles {
  F f;
  per_axis<int, Rank> radius;
  border mode;
  In fill;
  int* past_radius;  ///< set to 1 if `f` looks there

  TESSERA_DEVICE_INLINE void operator()(team group, tile<const In, Rank> in, tile<Out, Rank> out) const {
    per_axis<int, Rank> shape;
    for (int axis = 0; axis < Rank; ++axis) shape[axis] = in.shape[axis] + 2 * radius[axis];
    const auto padded = tile<In, Rank>::dense(group.scratch<In>(shape.product()), shape);
    load_padded(group, in, padded, radius, mode, fill);
    group.sync();

    tile<const In, Rank> staged = in;
    staged.data = &call_at(padded, radius);
    staged.strides = padded.strides;
    int past = 0;
    group.fill(out, [staged, reach = radius, &past, this](auto... index) {
      return f(window<In, Rank>(staged.part({{index...}}, {}), reach, past));
    });
    if (past != 0) raise_flag(past_radius);
  }
};

template <class In, int Rank, class Out, class F>
struct summary_tiles {
  F f;

  TESSERA_DEVICE_INLINE void operator()(team group, tile<const In, Rank> in, tile<Out, 0> out) const {
    const Out result = f(group, in);
    if (group.member() == 0) out() = result;
  }
};

inline namespace TESSERA_COMPILER_NAMESPACE {

/// Sets each element of `out` to `f` of the same element of `in`.
template <class In, class Out, class F>
void run_elements(const strided& in, const strided& out, const F& f) {
  using packs = element_packs<In, Out, F>;
  if (in.how.device.is_cuda() && packs::suits(in, out)) {
    const packs all_packs = {in.as<In>(), out.as<Out>(), in.size(), f};
    run_indices_on_gpu(in.how, all_packs.count(), all_packs);
  } else {
    run_tiles<In, 3, Out, 3, scratch_use::small>(plan_elements(in, out), element_tiles<In, Out, F>{f});
  }
}

}  // namespace TESSERA_COMPILER_NAMESPACE
}  // namespace tessera::detail
