// Quantizes rows and centers to int16.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/round.cpp"
#include <hwy/foreach_target.h>

#include <cstring>
#include <mutex>

#include "host/runtime/workers.hpp"
#include "kernels/backend.hpp"
#include "kernels/cpu/kmeans/distance-inl.hpp"
#include "kernels/cpu/kmeans/load-inl.hpp"
#include "kernels/cpu/kmeans/product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

inline constexpr hn::Rebind<std::int32_t, decltype(f64)> few_ints;

/// Holds the squared norms of the rounded point and of its rounding error, with one point in each lane.
struct rounding {
  f64_vector rounded;
  f64_vector residual;
};

/// Calls `put(pair, words)` for each pair of columns of as many padded points as a vector has lanes.
template <class Put>
HWY_INLINE rounding round_scaled(const double* points, int columns, const double* offset, f64_vector scale,
                                 Put put) {
  const rounding zeros{hn::Zero(f64), hn::Zero(f64)};
  rounding sums[2] = {zeros, zeros};  // even and odd columns have separate dependency chains
  const index_t pitch = pitch_of(columns);
  for (int first = 0; first < columns; first += partial_sums) {
    const transposed_block transposed(points + first, pitch);
    const auto round_column = [&](int s) HWY_ATTR {
      const f64_vector exact = (transposed.columns[s] - hn::Set(f64, offset[first + s])) * scale;
      const f64_vector rounded = hn::Round(exact);
      sums[s % 2].rounded = hn::MulAdd(rounded, rounded, sums[s % 2].rounded);
      sums[s % 2].residual = hn::MulAdd(exact - rounded, exact - rounded, sums[s % 2].residual);
      return hn::DemoteTo(few_ints, rounded);
    };
#pragma GCC unroll 4
    for (int s = 0; s < partial_sums; s += 2)
      if (first + s < columns)
        put((first + s) / 2, hn::Or(hn::And(round_column(s), hn::Set(few_ints, 0xffff)),
                                    hn::ShiftLeft<16>(round_column(s + 1))));
  }
  return {sums[0].rounded + sums[1].rounded, sums[0].residual + sums[1].residual};
}

/// The bounds need these facts about each rounded point.
struct rounded_points {
  std::int32_t half_norms[f64_lanes];
  float residuals[f64_lanes];        ///< for lower bounds
  float upper_residuals[f64_lanes];  ///< infinite outside the ball
};

/// `sign` is 1 or -1.
template <class Put>
HWY_INLINE rounded_points round_points(const double* points, int columns, quantizer quantizer, double sign,
                                       Put put) {
  const f64_vector ball = hn::Set(f64, screen_radius * screen_radius);
  f64_vector scales = hn::Set(f64, sign * quantizer.scale);
  rounding found;
  double first_norms[f64_lanes] = {};
  bool projected = false;
  for (;; projected = true) {
    found = round_scaled(points, columns, quantizer.offset, scales, put);
    if (projected || hn::AllTrue(f64, found.rounded <= ball)) break;
    hn::StoreU(found.rounded, f64, first_norms);
    double lanes[f64_lanes];
    for (index_t i = 0, pitch = pitch_of(columns); i < f64_lanes; ++i)
      lanes[i] = sign * (first_norms[i] <= screen_radius * screen_radius
                             ? quantizer.scale
                             : quantizer.scale_within_ball(
                                   distance(points + i * pitch, quantizer.offset, pitch_of(columns))));
    scales = hn::LoadU(f64, lanes);
  }

  rounded_points out;
  hn::StoreU(hn::DemoteTo(few_ints, found.rounded * hn::Set(f64, 0.5)), few_ints, out.half_norms);
  double squares[f64_lanes];
  hn::StoreU(found.residual, f64, squares);
#pragma omp simd
  for (int i = 0; i < f64_lanes; ++i) out.upper_residuals[i] = out.residuals[i] = residual_from(squares[i]);
  for (int i = 0; projected && i < f64_lanes; ++i)
    if (first_norms[i] > screen_radius * screen_radius) out.upper_residuals[i] = HUGE_VALF;
  return out;
}

void round_tiles(work_share& work, const point_rows& rows, const int* order, quantizer quantizer,
                 row_tiles out) {
  point_block block(rows, f64_lanes);
  const int columns = rows.columns;
  while (const auto chunk = work.claim()) {
    const auto end = static_cast<int>(std::min<index_t>(chunk.end * tile_height, rows.count));
    for (auto first = static_cast<int>(chunk.begin * tile_height); first < end;) {
      const int loaded = block.load({first, order}, end - first);
      for (int i = 0; i < loaded; i += f64_lanes) {
        for (int lane = 0; lane < f64_lanes; ++lane)
          block.prefetch_ahead({0, order}, first + loaded + i + lane, end);
        const int tile = (first + i) / tile_height;
        const int place = (first + i) % tile_height;
        std::int32_t* words = out.words(tile) + place;
        const rounded_points found =
            round_points(block[i], columns, quantizer, 1, [&](index_t pair, auto values) HWY_ATTR {
              hn::StoreU(values, few_ints, words + pair * tile_height);
            });
        std::memcpy(out.half_norms(tile) + place, found.half_norms, sizeof found.half_norms);
        std::memcpy(out.residuals(tile) + place, found.upper_residuals, sizeof found.upper_residuals);
      }
      first += loaded;
    }
    // Places past the last row hold zeros, which stand for the quantizer's offset.
    if (const int used = end % tile_height; used > 0)
      for (std::int32_t* line = out.words(end / tile_height); line < out.words(end / tile_height + 1);
           line += tile_height)
        std::fill(line + used, line + tile_height, 0);
  }
}

/// Returns the widest residual that it met.
float round_center_chunks(work_share& work, const center_table& centers, quantizer quantizer,
                          rounded_centers& out) {
  point_block block(centers.as_rows(), f64_lanes);
  const index_t pairs = out.pairs;
  std::vector<std::int32_t> transposed(pairs * f64_lanes);
  float widest = 0;
  while (const auto chunk = work.claim())
    for (auto first = static_cast<int>(chunk.begin); first < chunk.end; first += f64_lanes) {
      const int count = block.load({first}, std::min<index_t>(f64_lanes, chunk.end - first));
      const rounded_points found =
          round_points(block[0], centers.columns, quantizer, -1, [&](index_t pair, auto values) HWY_ATTR {
            hn::StoreU(values, few_ints, &transposed[pair * f64_lanes]);
          });
      for (int i = 0; i < count; ++i) {
        std::int32_t* words = &out.words[(first + i) * pairs];
        for (index_t pair = 0; pair < pairs; ++pair) words[pair] = transposed[pair * f64_lanes + i];
        out.half_norms[first + i] = found.half_norms[i];
        out.residuals[first + i] = found.upper_residuals[i];
        widest = std::max(widest, found.residuals[i]);
      }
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
  // A chunk is a huge page or more, so that threads do not wait for each other's page faults.
  const index_t tiles = ceil_div(rows.count, out.height);
  const index_t chunk = std::clamp<index_t>(tiles / (4 * on.threads()), tuning::chunk_of(2 * out.tile_size()),
                                            ceil_div<index_t>(1 << 20, out.tile_size()));
  run_workers(on.threads(), tiles, chunk, [&](work_share& work) {
    HWY_DYNAMIC_DISPATCH(round_tiles)(work, rows, order, rounded.quantizer, out);
  });
}

void round_centers(const queue& on, const center_table& centers, const quantizer& quantizer,
                   rounded_centers& out) {
  std::mutex merging;
  out.widest_residual = 0;
  run_workers(on.threads(), centers.k,
              round_up(tuning::chunk_of(4 * pitch_of(centers.columns)), partial_sums), [&](work_share& work) {
                const float widest = HWY_DYNAMIC_DISPATCH(round_center_chunks)(work, centers, quantizer, out);
                const std::scoped_lock lock(merging);
                out.widest_residual = std::max(out.widest_residual, widest);
              });
  out.duplicates.update(centers);
  out.outside = std::ranges::count(out.residuals, HUGE_VALF);
}

}  // namespace tessera::kernels::cpu
#endif
