// Draws rows by priority, and copies chosen rows out as points.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/sample.cpp"
#include <hwy/foreach_target.h>

#include <cstring>
#include <vector>

#include "host/runtime/workers.hpp"
#include "kernels/backend.hpp"
#include "kernels/cpu/kmeans/load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

void gather_chunks(work_share& work, const point_rows& rows, const index_t* wanted, int begin,
                   point_panels out) {
  point_block block(rows);
  while (const auto chunk = work.claim())
    for (index_t point = begin + chunk.begin; point < begin + chunk.end; ++point) {
      block.load({static_cast<int>(wanted[point] - rows.first)}, 1);
      for (int j = 0; j < rows.columns; ++j) out(point, j) = block[0][j];
    }
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(gather_chunks);

void gather(const queue& on, const point_rows& rows, const index_t* wanted, int begin, int end,
            point_panels out) {
  run_workers(on.threads(), end - begin,
              round_up(tuning::chunk_of(4 * pitch_of(rows.columns)), point_panels::height),
              [&](work_share& work) { HWY_DYNAMIC_DISPATCH(gather_chunks)(work, rows, wanted, begin, out); });
}

void copy_rows(const queue& on, const row_moves& moves) {
  parallel_for(on.threads(), moves.count, tuning::chunk_of(moves.width / 4 + 16),
               [&](index_t begin, index_t end) {
                 constexpr int ahead = 8;
                 for (auto i = static_cast<int>(begin); i < end; ++i) {
                   if (i + ahead < end) __builtin_prefetch(moves.source(i + ahead));
                   std::memcpy(moves.target(i), moves.source(i), moves.width);
                 }
               });
}

void count_priorities(const queue& on, const point_rows& rows, const double* distances, random_stream random,
                      std::int64_t* bins) {
  run_workers(on.threads(), rows.count, tuning::chunk_of(8), [&](work_share& work) {
    std::vector<int> own(priority_bins);
    while (const auto chunk = work.claim())
      for (auto row = static_cast<int>(chunk.begin); row < chunk.end; ++row)
        if (const double priority = priority_of(rows, distances, random, row); priority > 0)
          ++own[bin_of(priority)];
    for (int bin = 0; bin < priority_bins; ++bin)
      if (own[bin] != 0) std::atomic_ref(bins[bin]) += own[bin];
  });
}

void collect_sample(const queue& on, const point_rows& rows, const double* distances, const sample_rule& rule,
                    sampled_row* out, index_t capacity, std::int64_t* count) {
  run_workers(on.threads(), rows.count, tuning::chunk_of(8), [&](work_share& work) {
    std::vector<sampled_row> own;
    while (const auto chunk = work.claim())
      for (auto row = static_cast<int>(chunk.begin); row < chunk.end; ++row)
        rule.offer(rows, distances, row, [&](const sampled_row& taken) { own.push_back(taken); });
    const index_t start = std::atomic_ref(*count).fetch_add(std::ssize(own));
    if (start + std::ssize(own) <= capacity) std::ranges::copy(own, out + start);
  });
}

}  // namespace tessera::kernels::cpu
#endif
