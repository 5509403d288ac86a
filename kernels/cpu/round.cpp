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

/// Rounds one vector at a time.
class rounder {
 public:
  rounder(const screen_frame& frame, int columns)
      : frame_(frame), pitch_(pitch_of(columns)), values_(pitch_) {}

  /// `sign` is 1 or -1.
  HWY_INLINE void round(const double* point, double sign) {
    round_scaled(point, sign * frame_.scale);
    outside_ = squared_norm_ > screen_radius * screen_radius;
    if (outside_)
      round_scaled(point, sign * frame_.scale_within_ball(distance(point, frame_.middle, pitch_)));
  }

  std::int32_t word(int pair) const {
    std::int32_t both = 0;
    std::memcpy(&both, &values_[2 * pair], sizeof both);
    return both;
  }
  std::int32_t half_norm() const { return static_cast<std::int32_t>(squared_norm_ / 2); }
  /// For lower bounds, and for upper bounds.
  float residual() const { return residual_from(squared_residual_); }
  float upper_residual() const { return outside_ ? HUGE_VALF : residual(); }

 private:
  HWY_INLINE void round_scaled(const double* point, double scale) {
    const hn::Rebind<std::int32_t, decltype(f64)> ints;
    const hn::Rebind<std::int16_t, decltype(f64)> shorts;
    const double* middle = frame_.middle;
    std::int16_t* out = values_.data();
    f64_vector norm = hn::Zero(f64);
    f64_vector residual = hn::Zero(f64);
    for (int j = 0, pitch = pitch_; j < pitch; j += f64_lanes) {
      const f64_vector exact = (hn::LoadU(f64, point + j) - hn::LoadU(f64, middle + j)) * hn::Set(f64, scale);
      const f64_vector rounded = hn::Round(exact);
      norm = hn::MulAdd(rounded, rounded, norm);
      residual = hn::MulAdd(exact - rounded, exact - rounded, residual);
      hn::StoreU(hn::DemoteTo(shorts, hn::DemoteTo(ints, rounded)), shorts, out + j);
    }
    squared_norm_ = sum_of_lanes(norm);
    squared_residual_ = sum_of_lanes(residual);
  }

  screen_frame frame_;
  int pitch_;
  std::vector<std::int16_t> values_;
  double squared_norm_ = 0;
  double squared_residual_ = 0;
  bool outside_ = false;
};

void round_tiles(work_share& work, const point_rows& rows, const int* order, const screen_frame& frame,
                 row_tiles out) {
  point_block block(rows);
  rounder vector(frame, rows.columns);
  while (const auto chunk = work.claim())
    for (index_t tile = chunk.begin; tile < chunk.end; ++tile) {
      const auto first = static_cast<int>(tile * out.height);
      const int count = std::min(out.height, rows.count - first);
      std::int32_t* words = out.words(tile);
      if (count < out.height) std::fill_n(words, out.tile_size(), 0);
      block.for_each(row_choice{0, order}.from(first), count, [&](int lane, const double* point) HWY_ATTR {
        vector.round(point, 1);
        for (int pair = 0; pair < out.pairs; ++pair)
          words[index_t{pair} * out.height + lane] = vector.word(pair);
        out.half_norms(tile)[lane] = vector.half_norm();
        out.residuals(tile)[lane] = std::bit_cast<std::int32_t>(vector.upper_residual());
      });
    }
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

/// Returns the widest residual that it met.
float round_center_chunks(work_share& work, const center_table& centers, const screen_frame& frame,
                          rounded_centers& out) {
  rounder vector(frame, centers.columns);
  float widest = 0;
  while (const auto chunk = work.claim())
    for (auto center = static_cast<int>(chunk.begin); center < chunk.end; ++center) {
      vector.round(centers[center], -1);
      std::int32_t* words = &out.words[index_t{center} * out.pairs];
      for (int pair = 0, pairs = out.pairs; pair < pairs; ++pair) words[pair] = vector.word(pair);
      out.half_norms[center] = vector.half_norm();
      out.residuals[center] = vector.upper_residual();
      widest = std::max(widest, vector.residual());
    }
  return widest;
}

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
