// Walks two views of one shape in step, with as few and as long axes as their strides allow.
#include <algorithm>
#include <cstdlib>
#include <vector>

#include <tessera/array/tile_job.hpp>

#include "host/array/views/layout.hpp"
#include "kernels/common/array/steps.hpp"
#include "kernels/common/array/tuning.hpp"

namespace tessera::detail {
namespace {

namespace tiled = kernels::tiled;

using paired_axes = std::vector<key_axis>;

paired_axes pair_axes(const strided& in, const strided& out, index_t scale) {
  paired_axes axes;
  for (int axis = 0; axis < in.rank(); ++axis)
    axes.push_back({in.shape[axis], in.strides[axis] * scale, out.strides[axis] * scale});
  return axes;
}

/// Sorts the axes into the output's memory order, drops those of extent 1, and merges contiguous ones.
paired_axes simplify(paired_axes axes) {
  std::ranges::stable_sort(axes, std::greater{}, [](key_axis axis) { return std::abs(axis.out_stride); });
  paired_axes joined;
  for (const key_axis axis : axes) {
    if (axis.extent == 1) continue;
    if (!joined.empty() && joined.back().in_stride == axis.extent * axis.in_stride &&
        joined.back().out_stride == axis.extent * axis.out_stride)
      joined.back() = {joined.back().extent * axis.extent, axis.in_stride, axis.out_stride};
    else
      joined.push_back(axis);
  }
  return joined;
}

/// Moves the axis along which the input is densest, of all but the last `kept`, to just before those.
void bring_forward(paired_axes& axes, int kept) {
  const auto others = axes.end() - kept;
  const auto densest = std::min_element(axes.begin(), others, [](key_axis a, key_axis b) {
    return std::abs(a.in_stride) < std::abs(b.in_stride);
  });
  std::rotate(densest, densest + 1, others);
}

/// The last axes, one for each entry of `piece`, are cut into pieces; the others become keys.
tile_job plan_pairs(const paired_axes& axes, const dims& piece, strided in, strided out) {
  const int keys = std::ssize(axes) - piece.size();
  in.shape = in.strides = out.strides = {};
  for (const key_axis& axis : std::span(axes).subspan(keys)) {
    in.shape.push_back(axis.extent);
    in.strides.push_back(axis.in_stride);
    out.strides.push_back(axis.out_stride);
  }
  out.shape = in.shape;
  in.split = out.split = 0;
  const chunking whole = whole_values(in);
  tile_job job = plan_tiles(whole, out, fit_piece(whole, piece));
  for (const key_axis& axis : std::span(axes).first(keys)) {
    job.keys[job.key_rank++] = axis;
    job.count *= axis.extent;
  }
  return job;
}

tile_job plan_direct(paired_axes axes, const strided& in, const strided& out) {
  // A GPU thread walks down a tile's first axis, and a CPU thread along its last: unit axes go elsewhere.
  const bool on_gpu = in.how.device.is_cuda();
  if (axes.size() > 3) bring_forward(axes, 2);
  while (axes.size() < 3) axes.insert(axes.begin() + (on_gpu && !axes.empty()), {1, 0, 0});
  return plan_pairs(axes, tiled::element_piece(in.how), in, out);
}

bool is_run(const key_axis& axis) { return axis.in_stride == 1 && axis.out_stride == 1; }

/// Turns axes in bytes into axes in the widest words that every access is aligned to, and returns their size.
int widen_elements(paired_axes& axes, const strided& in, const strided& out) {
  if (axes.empty() || !is_run(axes.back())) return 1;
  const std::span outer(axes.begin(), axes.end() - 1);
  std::uintptr_t offsets =
      reinterpret_cast<std::uintptr_t>(in.data) | reinterpret_cast<std::uintptr_t>(out.data);
  for (const key_axis& axis : outer) offsets |= axis.in_stride | axis.out_stride;
  const int word = tiled::widest_word(offsets | axes.back().extent);
  for (key_axis& axis : outer) axis = {axis.extent, axis.in_stride / word, axis.out_stride / word};
  axes.back().extent /= word;
  if (axes.back().extent == 1) axes.pop_back();
  return word;
}

/// Returns whether input and output are contiguous along different axes, in a plane worth staging.
bool crosses(const key_axis& across, const key_axis& last) {
  return across.in_stride == 1 && last.out_stride == 1 && std::abs(last.in_stride) > 1 &&
         across.extent * last.extent >= tiled::smallest_staged_plane;
}

}  // namespace

tile_job plan_elements(const strided& in, const strided& out) {
  return plan_direct(simplify(pair_axes(in, out, 1)), in, out);
}

void copy_elements(const strided& to, const strided& from) {
  if (to.size() == 0) return;
  paired_axes axes = pair_axes(from, to, to.element_size);
  axes.push_back({to.element_size, 1, 1});
  axes = simplify(axes);
  const int word = widen_elements(axes, from, to);

  if (axes.size() >= 2) {
    paired_axes plane = axes;
    bring_forward(plane, 1);
    if (crosses(plane.end()[-2], plane.back())) {
      const tile_job job = plan_pairs(plane, tiled::transpose_piece(to.how, word), from, to);
      return tiled::on_device_of(job, tiled::cpu::transpose, tiled::cuda::transpose)(job, word);
    }
  }
  tiled::copy_words(plan_direct(axes, from, to), word);
}

}  // namespace tessera::detail
