// Reduction along axes, in an order that depends on the shape alone.
//
// The input is seen as (outer, length, inner). A step lays each (length, inner) slab out in rows of `lanes`
// entries, and folds every group of up to `depth` rows column by column. Steps repeat until one entry is
// left. Neighbouring columns are neighbours in memory, so one order suits both warps and SIMD registers.
#pragma once
#include <tessera/array/launch.hpp>

namespace tessera::detail {

struct fold_step {
  static constexpr int depth = 64;

  index_t outer;
  index_t length;
  index_t inner;
  index_t lanes;
  index_t groups;
  index_t group_rows = depth;

  static fold_step of(index_t outer, index_t length, index_t inner);
  /// Entries in each slab after this step.
  index_t remaining() const { return groups * lanes; }
};

struct fold_plan {
  strided in;  ///< contiguous, with the folded axes side by side
  fold_step first;
  dims result_shape;
};

/// In rising order; no `axes` means all. `call` names the caller in errors.
dims folded_axes(const char* call, const dims& shape, const dims& axes);
dims folded_shape(dims shape, const dims& folded, bool keep_dims);
fold_plan plan_fold(const strided& array, const dims& axes, bool keep_dims, const char* call);

/// Throws `input_error` if a result would have no element to come from.
void require_elements(index_t folded_count, const char* call);

/// The array's `how`, with one thread if waking others would take longer than a pass over it.
execution threads_for(const strided& array);

/// Index i folds `Run` adjacent columns of one group. `load.bind(r)(x)` prepares an element for result r.
template <int Run, class In, class Total, class Load, class Combine>
struct fold_columns {
  fold_step step;
  const In* in;
  Total* out;
  Load load;
  Combine combine;

  TESSERA_DEVICE_INLINE index_t width() const { return step.lanes * step.inner; }
  TESSERA_DEVICE_INLINE index_t runs() const { return (width() + Run - 1) / Run; }
  index_t count() const { return step.outer * step.groups * runs(); }

  TESSERA_DEVICE_INLINE void operator()(index_t index) const {
    const index_t column = index % runs() * Run;
    const index_t group = index / runs() % step.groups;
    const index_t slab = index / runs() / step.groups;
    const index_t slab_size = step.length * step.inner;
    // The last group also takes the row that the slab ends in the middle of.
    const index_t end = group + 1 == step.groups ? slab_size : (group + 1) * step.group_rows * width();
    const int columns = Run == 1 ? 1 : least<index_t>(Run, width() - column);
    const In* const values = in + slab * slab_size;

    index_t row = group * step.group_rows * width() + column;
    if (Run > 1 && width() == 1) {  // a total in a register, and for integers a loop that vectorises
      const auto prepared = load.bind(slab);
      Total total = prepared(values[row]);
      while (++row < end) total = combine(total, prepared(values[row]));
      out[index] = total;
      return;
    }

    decltype(load.bind(0)) bound[Run];
    alignas(Total) std::byte memory[Run * sizeof(Total)];
    Total* const totals = reinterpret_cast<Total*>(memory);
    for (int i = 0; i < columns; ++i) {
      bound[i] = load.bind(slab * step.inner + (column + i) % step.inner);
      totals[i] = bound[i](values[row + i]);
    }
    row += width();
    if constexpr (Run > 1)  // two rows for each load and store of the totals
      for (const index_t pitch = width(); row + pitch + columns <= end; row += 2 * pitch)
        for (int i = 0; i < columns; ++i)
          totals[i] =
              combine(combine(totals[i], bound[i](values[row + i])), bound[i](values[row + pitch + i]));
    TESSERA_DEVICE_UNROLL(4)
    for (; row < end; row += width()) {
      const int present = Run == 1 ? 1 : least<index_t>(columns, end - row);
      for (int i = 0; i < present; ++i) totals[i] = combine(totals[i], bound[i](values[row + i]));
    }
    for (int i = 0; i < columns; ++i) out[(slab * step.groups + group) * width() + column + i] = totals[i];
  }
};

/// The `Load` that converts an element, whichever result it belongs to.
template <class Total>
struct load_as {
  TESSERA_DEVICE_INLINE load_as bind(index_t) const { return {}; }
  template <class In>
  TESSERA_DEVICE_INLINE Total operator()(const In& value) const {
    return static_cast<Total>(value);
  }
};

inline namespace TESSERA_COMPILER_NAMESPACE {

template <class In, class Total, class Load, class Combine>
strided run_fold_step(const strided& in, const fold_step& step, const Load& load, const Combine& combine) {
  const strided out = allocate(sizeof(Total), {step.outer * step.remaining() * step.inner}, 0, in.how);
  if (out.size() == 0) return out;
  if (in.how.device.is_cuda()) {
    const fold_columns<1, In, Total, Load, Combine> columns = {step, in.as<In>(), out.as<Total>(), load,
                                                               combine};
    run_indices_on_gpu(in.how, columns.count(), columns);
  } else {
    constexpr int run = greatest<int>(32768 / greatest(sizeof(Total), 4), 1);
    const fold_columns<run, In, Total, Load, Combine> columns = {step, in.as<In>(), out.as<Total>(), load,
                                                                 combine};
    run_indices_on_cpu(threads_for(in), columns.count(), columns);
  }
  return out;
}

/// The folded axes must not be empty.
template <class In, class Total, class Load, class Combine>
strided run_fold(const fold_plan& plan, const Load& load, const Combine& combine) {
  fold_step step = plan.first;
  strided totals = run_fold_step<In, Total>(plan.in, step, load, combine);
  while (step.remaining() > 1) {
    step = fold_step::of(step.outer, step.remaining(), step.inner);
    totals = run_fold_step<Total, Total>(totals, step, load_as<Total>{}, combine);
  }
  return reshape(totals, {}, plan.result_shape);
}

}  // namespace TESSERA_COMPILER_NAMESPACE
}  // namespace tessera::detail
