// Moves rows and centers into the frame, and rounds them to int16.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/round.cpp"
#include <hwy/foreach_target.h>

#include <cstring>
#include <mutex>

#include "host/runtime/workers.hpp"
#include "kernels/backend.hpp"
#include "kernels/cpu/distance-inl.hpp"
#include "kernels/cpu/load-inl.hpp"
#include "kernels/cpu/product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

struct rounding {
  double squared_norm;
  double squared_residual;
  bool outside = false;

  std::int32_t half_norm() const { return static_cast<std::int32_t>(squared_norm / 2); }
  /// For lower bounds, and for upper bounds.
  float residual() const { return residual_from(squared_residual); }
  float upper_residual() const { return outside ? HUGE_VALF : residual(); }
};

HWY_INLINE rounding round_scaled(const double* point, const double* middle, double scale, int pitch,
                                 std::int16_t* out) {
  const hn::Rebind<std::int32_t, decltype(f64)> ints;
  const hn::Rebind<std::int16_t, decltype(f64)> shorts;
  f64_vector norm = hn::Zero(f64);
  f64_vector residual = hn::Zero(f64);
  for (int j = 0; j < pitch; j += f64_lanes) {
    const f64_vector exact = (hn::LoadU(f64, point + j) - hn::LoadU(f64, middle + j)) * hn::Set(f64, scale);
    const f64_vector rounded = hn::Round(exact);
    norm = hn::MulAdd(rounded, rounded, norm);
    residual = hn::MulAdd(exact - rounded, exact - rounded, residual);
    hn::StoreU(hn::DemoteTo(shorts, hn::DemoteTo(ints, rounded)), shorts, out + j);
  }
  return {sum_of_lanes(norm), sum_of_lanes(residual)};
}

/// `sign` is 1 or -1.
HWY_INLINE rounding round_vector(const double* point, const screen_frame& frame, double sign, int pitch,
                                 std::int16_t* out) {
  const rounding found = round_scaled(point, frame.middle, sign * frame.scale, pitch, out);
  if (found.squared_norm <= screen_radius * screen_radius) return found;
  const double scale = frame.scale_within_ball(distance(point, frame.middle, pitch));
  rounding drawn_in = round_scaled(point, frame.middle, sign * scale, pitch, out);
  drawn_in.outside = true;
  return drawn_in;
}

/// Writes pair p of row i to `words[p * tile_height + i]`, for as many rows as a vector has lanes.
/// Four pairs of four rows are turned at a time, and each line of `words` is written in one go.
HWY_INLINE void transpose_pairs(const std::int16_t* rows, index_t pitch, int pairs, std::int32_t* words) {
  index_t pair = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::FixedTag<std::int32_t, 4> four;
  const hn::Repartition<std::int16_t, decltype(four)> shorts;
  const hn::Repartition<std::int64_t, decltype(four)> two;
  for (; pair + 4 <= pairs; pair += 4)
    for (int i = 0; i < i32_lanes; i += 4) {
      const auto row = [&](int r) HWY_ATTR {
        return hn::BitCast(four, hn::LoadU(shorts, rows + (i + r) * pitch + 2 * pair));
      };
      const auto store_two = [&](int p, auto upper_rows, auto lower_rows) HWY_ATTR {
        const auto a = hn::BitCast(two, upper_rows);
        const auto b = hn::BitCast(two, lower_rows);
        hn::Store(hn::BitCast(four, hn::InterleaveLower(two, a, b)), four,
                  words + (pair + p) * tile_height + i);
        hn::Store(hn::BitCast(four, hn::InterleaveUpper(two, a, b)), four,
                  words + (pair + p + 1) * tile_height + i);
      };
      store_two(0, hn::InterleaveLower(four, row(0), row(1)), hn::InterleaveLower(four, row(2), row(3)));
      store_two(2, hn::InterleaveUpper(four, row(0), row(1)), hn::InterleaveUpper(four, row(2), row(3)));
    }
#endif
  for (; pair < pairs; ++pair)
    for (int i = 0; i < i32_lanes; ++i)
      std::memcpy(words + pair * tile_height + i, rows + i * pitch + 2 * pair, sizeof *words);
}

void round_tiles(work_share& work, const point_rows& rows, const int* order, screen_frame frame,
                 row_tiles out) {
  point_block block(rows);
  const index_t pitch = block.pitch();
  std::vector<std::int16_t> staged(i32_lanes * pitch);
  while (const auto chunk = work.claim())
    for (index_t tile = chunk.begin; tile < chunk.end; ++tile) {
      const auto first = static_cast<int>(tile * tile_height);
      const int count = std::min(tile_height, rows.count - first);
      std::int32_t* half_norms = out.half_norms(tile);
      std::int32_t* residuals = out.residuals(tile);
      if (count < tile_height) std::fill_n(out.words(tile), out.tile_size(), 0);
      block.for_each(row_choice{first, order}, count, [&](int row, const double* point) HWY_ATTR {
        const int lane = row % i32_lanes;
        const rounding found = round_vector(point, frame, 1, block.pitch(), &staged[lane * pitch]);
        half_norms[row] = found.half_norm();
        residuals[row] = std::bit_cast<std::int32_t>(found.upper_residual());
        if (lane + 1 < i32_lanes && row + 1 < count) return;
        std::fill(staged.begin() + (lane + 1) * pitch, staged.end(), 0);
        transpose_pairs(staged.data(), pitch, out.pairs, out.words(tile) + (row - lane));
      });
    }
}

/// Returns the widest residual that it met.
float round_center_chunks(work_share& work, const center_table& centers, const screen_frame& frame,
                          rounded_centers& out) {
  const int pitch = pitch_of(centers.columns);
  std::vector<std::int16_t> staged(pitch);
  float widest = 0;
  while (const auto chunk = work.claim())
    for (auto center = static_cast<int>(chunk.begin); center < chunk.end; ++center) {
      const rounding found = round_vector(centers[center], frame, -1, pitch, staged.data());
      std::memcpy(&out.words[index_t{center} * out.pairs], staged.data(), out.pairs * sizeof(std::int32_t));
      out.half_norms[center] = found.half_norm();
      out.residuals[center] = found.upper_residual();
      widest = std::max(widest, found.residual());
    }
  return widest;
}

// Each norm is below 2^15, so the squared distance fits 32 bits and wrapping sums give it exactly.
std::int64_t rounded_distance(const std::int32_t* a, const std::int32_t* b, int pairs) {
  std::uint32_t sum = 0;
  for (int pair = 0; pair < pairs; ++pair) {
    const auto low =
        static_cast<std::uint32_t>(static_cast<std::int16_t>(a[pair]) - static_cast<std::int16_t>(b[pair]));
    const auto high = static_cast<std::uint32_t>((a[pair] >> 16) - (b[pair] >> 16));
    sum += low * low + high * high;
  }
  return sum;
}

int rows_in_tile() { return tile_height; }

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(rounded_distance);
HWY_EXPORT(rows_in_tile);
HWY_EXPORT(round_tiles);
HWY_EXPORT(round_center_chunks);

row_tiles tiles_in(void* copy, int columns) {
  return {static_cast<std::int32_t*>(copy), pairs_of(columns), HWY_DYNAMIC_DISPATCH(rows_in_tile)()};
}

index_t copy_bytes(int rows, int columns) {
  const row_tiles shape = tiles_in(nullptr, columns);
  return ceil_div(rows, shape.height) * shape.tile_size() * index_t{sizeof(std::int32_t)};
}

std::int64_t squared_distance(const std::int32_t* a, const std::int32_t* b, int pairs) {
  return HWY_DYNAMIC_DISPATCH(rounded_distance)(a, b, pairs);
}

void round_rows(const queue& on, const point_rows& rows, const rounded_batch& rounded) {
  round_in_order(on, rows, nullptr, rounded);
}

void round_in_order(const queue& on, const point_rows& rows, const int* order, const rounded_batch& rounded) {
  const row_tiles out = tiles_in(rounded.copy, rows.columns);
  // Chunks of a huge page or more, so that threads do not wait for each other's page faults.
  const index_t tiles = ceil_div(rows.count, out.height);
  const index_t chunk = std::clamp<index_t>(tiles / (4 * on.threads()), tuning::chunk_of(8 * out.tile_size()),
                                            ceil_div<index_t>(1 << 20, out.tile_size()));
  run_workers(on.threads(), tiles, chunk, [&](work_share& work) {
    HWY_DYNAMIC_DISPATCH(round_tiles)(work, rows, order, rounded.frame, out);
  });
}

void round_centers(const queue& on, const center_table& centers, const screen_frame& frame,
                   rounded_centers& out) {
  std::mutex merging;
  out.widest_residual = 0;
  run_workers(on.threads(), centers.k, tuning::chunk_of(4 * pitch_of(centers.columns)),
              [&](work_share& work) {
                const float widest = HWY_DYNAMIC_DISPATCH(round_center_chunks)(work, centers, frame, out);
                const std::scoped_lock lock(merging);
                out.widest_residual = std::max(out.widest_residual, widest);
              });
  out.any_outside = std::ranges::count(out.residuals, HUGE_VALF) > 0;
}

}  // namespace tessera::kernels::cpu
#endif
