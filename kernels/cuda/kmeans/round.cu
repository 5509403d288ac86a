// Quantizes rows and centers to float16.
#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/load.cuh"
#include "kernels/cuda/kmeans/round.cuh"

namespace tessera::kernels::cuda {
namespace {

/// A lane rounds this many columns at a time: at most one 16-byte load, and one store.
template <class T>
constexpr int packet_columns = std::min<int>(16 / sizeof(T), partial_sums);

template <int Columns>
struct alignas(2 * Columns) half_packet {
  __half values[Columns];
};

/// Caches a packet of the quantizer's offset. Unless rows are wide, a lane needs the same one for each row.
template <int Columns>
class offset_packet {
 public:
  __device__ explicit offset_packet(const double* offset) : offset_(offset) {}

  __device__ const double* from(int first) {
    if (first != first_) {
      const auto* source = static_cast<const double*>(__builtin_assume_aligned(offset_ + first, 16));
#pragma unroll
      for (int i = 0; i < Columns; ++i) values_[i] = source[i];
      first_ = first;
    }
    return values_;
  }

 private:
  const double* offset_;
  int first_ = -1;
  double values_[Columns] = {};
};

/// All three are squared norms.
struct rounding {
  double centered = 0;
  double rounded = 0;
  double residual = 0;
};

template <class T, int Columns>
__device__ rounding round_vector(lane_team team, const point<T>& x, int columns,
                                 offset_packet<Columns>& offset, double scale, const rounded_vectors& out,
                                 int place) {
  rounding sums;
  for (int first = team.lane() * Columns; first < out.pitch(); first += team.size * Columns) {
    half_packet<Columns> packet{};
    if (first < columns) {
      double values[Columns];
      x.load(first, values);
      const double* origin = offset.from(first);
#pragma unroll
      for (int i = 0; i < Columns; ++i) {
        const double centered = values[i] - origin[i];
        const double exact = centered * scale;
        packet.values[i] = __float2half(static_cast<float>(exact));  // the residual covers any rounding
        const double rounded = __half2float(packet.values[i]);
        sums.centered = fma(centered, centered, sums.centered);
        sums.rounded = fma(rounded, rounded, sums.rounded);
        sums.residual = fma(exact - rounded, exact - rounded, sums.residual);
      }
    }
    reinterpret_cast<half_packet<Columns>*>(&out.chunk(place, first / 8))[first % 8 / Columns] = packet;
  }
  return {team.sum(sums.centered), team.sum(sums.rounded), team.sum(sums.residual)};
}

template <class T>
__global__ void round_kernel(point_rows rows, permutation order, lane_team team, quantizer quantizer,
                             double sign, rounded_vectors out, pass_counters* counters) {
  if (counters != nullptr && grid_thread() == 0) counters->undecided = counters->moves = 0;
  offset_packet<packet_columns<T>> offset(quantizer.offset);
  team.for_items(out.count, [&](int place) {
    const bool padding = place >= rows.count;
    const point<T> x(rows, padding ? 0 : order[place]);
    bool outside = false;
    rounding found;
    for (double scale = quantizer.scale;; scale = quantizer.scale_within_ball(found.centered)) {
      found = round_vector(team, x, padding ? 0 : rows.columns, offset, sign * scale, out, place);
      if (outside || found.rounded <= screen_radius * screen_radius) break;
      outside = true;
    }
    if (team.lane() != 0) return;

    const auto half_norm = static_cast<float>(found.rounded / 2);
    const float residual = residual_from(found.residual);
    const float upper_residual = outside ? HUGE_VALF : residual;
    out.half_norms[place] = padding ? HUGE_VALF : half_norm;
    out.residuals[place] = upper_residual;
    if (counters == nullptr) return;
    raise_to(&counters->extremes.half_norm, half_norm);
    raise_to(&counters->extremes.residual, residual);
    raise_to(&counters->extremes.upper_residual, upper_residual);
  });
}

void round_vectors(const queue& on, const point_rows& rows, permutation order, const quantizer& quantizer,
                   double sign, const rounded_vectors& out, pass_counters* counters) {
  visit_point_type(rows.type, [&]<class T>(T) {
    const lane_team team{lanes_for(out.pitch() / packet_columns<T>)};
    launch(on, striding(index_t{out.count} * team.size), round_kernel<T>, rows, order, team, quantizer, sign,
           out, counters);
  });
}

}  // namespace

index_t copy_bytes(int rows, int columns) { return rounded_vectors::bytes_for(rows, columns); }

void round_rows(const queue& on, const point_rows& rows, const rounded_batch& out) {
  round_in_order(on, rows, {}, out.quantizer, {out.copy, rows.count, rows.columns});
}

void round_in_order(const queue& on, const point_rows& rows, permutation order, const quantizer& quantizer,
                    const rounded_vectors& out) {
  round_vectors(on, rows, order, quantizer, 1, out, nullptr);
}

void round_centers(const queue& on, const center_table& centers, permutation order,
                   const quantizer& quantizer, const rounded_vectors& out, pass_counters* counters) {
  round_vectors(on, centers.as_rows(), order, quantizer, -1, out, counters);
}

}  // namespace tessera::kernels::cuda
