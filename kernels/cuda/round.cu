// Moves rows and centers into the frame, and rounds them to float16.
#include "kernels/backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/load.cuh"
#include "kernels/cuda/round.cuh"

namespace tessera::kernels::cuda {
namespace {

/// What a lane rounds at a time: one 16-byte store.
constexpr int packet_columns = strands;
struct alignas(16) half_packet {
  __half values[packet_columns];
};

/// Squared norms.
struct rounding {
  double centered = 0;
  double rounded = 0;
  double residual = 0;
};

template <class T>
__device__ rounding round_vector(lane_team team, const point<T>& x, int columns, const double* middle,
                                 double scale, const rounded_vectors& out, int row) {
  rounding sums;
  for (int first = team.lane() * packet_columns; first < out.pitch(); first += team.size * packet_columns) {
    half_packet packet{};
    if (first < columns) {
      double values[packet_columns];
      x.load(first, values);
      const auto* origin = static_cast<const double*>(__builtin_assume_aligned(middle + first, 16));
#pragma unroll
      for (int i = 0; i < packet_columns; ++i) {
        const double centered = values[i] - origin[i];
        const double exact = centered * scale;
        packet.values[i] = __float2half(static_cast<float>(exact));  // any rounding will do: it is measured
        const double rounded = __half2float(packet.values[i]);
        sums.centered = fma(centered, centered, sums.centered);
        sums.rounded = fma(rounded, rounded, sums.rounded);
        sums.residual = fma(exact - rounded, exact - rounded, sums.residual);
      }
    }
    *reinterpret_cast<half_packet*>(&out.chunk(row, first / packet_columns)) = packet;
  }
  return {team.sum(sums.centered), team.sum(sums.rounded), team.sum(sums.residual)};
}

template <class T>
__global__ void round_kernel(point_rows rows, lane_team team, screen_frame frame, double sign,
                             rounded_vectors out, center_extremes* extremes) {
  team.for_items(out.count, [&](int row) {
    const bool padding = row >= rows.count;
    const point<T> x(rows, padding ? 0 : row);
    bool outside = false;
    rounding found;
    for (double scale = frame.scale;; scale = frame.scale_within_ball(found.centered)) {
      found = round_vector(team, x, padding ? 0 : rows.columns, frame.middle, sign * scale, out, row);
      if (outside || found.rounded <= screen_radius * screen_radius) break;
      outside = true;
    }
    if (team.lane() != 0) return;

    const auto half_norm = static_cast<float>(found.rounded / 2);
    const float residual = residual_from(found.residual);
    const float upper_residual = outside ? HUGE_VALF : residual;
    out.half_norms[row] = padding ? HUGE_VALF : half_norm;
    out.residuals[row] = upper_residual;
    if (extremes == nullptr) return;
    raise_to(&extremes->half_norm, half_norm);
    raise_to(&extremes->residual, residual);
    raise_to(&extremes->upper_residual, upper_residual);
  });
}

void round_vectors(const queue& on, const point_rows& rows, const screen_frame& frame, double sign,
                   const rounded_vectors& out, center_extremes* extremes) {
  const lane_team team{lanes_for(out.pitch() / packet_columns)};
  visit_point_type(rows.type, [&]<class T>(T) {
    launch(on, striding(index_t{out.count} * team.size), round_kernel<T>, rows, team, frame, sign, out,
           extremes);
  });
}

}  // namespace

index_t copy_bytes(int rows, int columns) { return rounded_vectors::bytes_for(rows, columns); }

void round_rows(const queue& on, const point_rows& rows, const rounded_batch& out) {
  round_vectors(on, rows, out.frame, 1, {out.copy, rows.count, rows.columns}, nullptr);
}

void round_centers(const queue& on, const center_table& centers, const screen_frame& frame,
                   const rounded_vectors& out, center_extremes* extremes) {
  round_vectors(on, centers.as_rows(), frame, -1, out, extremes);
}

}  // namespace tessera::kernels::cuda
