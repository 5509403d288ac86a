#include "host/points/dataset.hpp"

#include <future>
#include <numeric>

#include "host/points/download.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/trace.hpp"
#include "host/runtime/workers.hpp"

namespace tessera {

dataset::dataset(const job& work, row_source& source, const job_shape& shape, const workload& load)
    : job_(work),
      shape_(shape),
      load_(load),
      loader_(work, source, shape),
      plan_(plan_memory(work, shape, load, loader_.bytes_per_row())) {
  for (index_t first = 0; first < shape.own_rows; first += plan_.batch_rows)
    batches_.push_back({first, static_cast<int>(std::min(plan_.batch_rows, shape.own_rows - first))});
}

void dataset::validate_all(bool will_fingerprint) {
  const traced phase("survey");
  will_fingerprint_ = will_fingerprint;
  for_each({}, [](const kernels::point_rows&) {});
  for (const batch_stats& other : job_.ranks.gather(std::vector{found_})) found_.merge(other);
}

void dataset::for_each(const pass_needs& needs,
                       const std::function<void(const kernels::point_rows&)>& visit) {
  const std::vector<batch*> wanted = batches_of(needs);
  const auto must_load = [&](const batch* part) {
    return needs.points && !part->resident && loader_.bytes_per_row() > 0;
  };

  int turn = 0;
  const auto start_loading = [&](auto from, std::launch when) -> std::future<const batch_buffers*> {
    const auto next = std::find_if(from, wanted.end(), must_load);
    if (next == wanted.end()) return {};
    batch& part = **next;
    const batch_buffers& room = room_for(part, turn++);
    batch_marks* marks = load_.single_pass || &room == &part.room ? nullptr : &part.marks;
    return std::async(when, [this, &part, &room, marks] {
      gpu::settle_on(job_.queue.where());
      loader_.load(part.first, part.count, room, marks, will_fingerprint_);
      return &room;
    });
  };

  std::future<const batch_buffers*> loading = start_loading(wanted.begin(), std::launch::deferred);
  for (auto at = wanted.begin(); at != wanted.end(); ++at) {
    batch& part = **at;
    if (at != wanted.begin()) job_.progress->poll();
    const bool loads = must_load(&part);
    const batch_buffers* room = loads ? loading.get() : &part.room;
    if (loads) loading = start_loading(at + 1, in_background);

    visit(needs.points ? arrive(part, *room)
                       : kernels::point_rows{nullptr, shape_.type, part.count, shape_.columns, 0,
                                             shape_.first_row + part.first});
    if (loads && !part.resident) job_.queue.wait();  // the load after next overwrites its room
  }
}

std::vector<dataset::batch*> dataset::batches_of(const pass_needs& needs) {
  std::vector<batch*> wanted;
  for (batch& part : batches_) {
    const index_t first = shape_.first_row + part.first;
    if (needs.only == nullptr || std::ranges::lower_bound(*needs.only, first) !=
                                     std::ranges::lower_bound(*needs.only, first + part.count))
      wanted.push_back(&part);
  }
  return wanted;
}

const batch_buffers& dataset::room_for(batch& next, int turn) {
  if (next.first < plan_.loaded_rows) return next.room = loader_.make_room(next.count);
  std::optional<batch_buffers>& room = passing_rooms_[turn % 2];
  return room ? *room : room.emplace(loader_.make_room(plan_.batch_rows));
}

kernels::point_rows dataset::arrive(batch& part, const batch_buffers& room) {
  const auto [points, weights] = loader_.locate(part.first, part.count, room);
  kernels::point_rows rows{points.data(),  shape_.type,     part.count,
                           shape_.columns, points.stride(), shape_.first_row + part.first,
                           weights};
  const bool stays = part.first < plan_.loaded_rows;
  if (load_.metric == metric::cosine) {
    buffer& norms = stays ? part.norms : passing_norms_;
    if (!part.resident) {
      job_.queue.reserve<double>(norms, part.count);
      job_.backend.compute_norms(job_.queue, rows, norms.as<double>());
    }
    rows.norms = norms.as<double>();
  }
  part.resident = stays;
  if (!std::exchange(part.validated, true))
    found_.merge(validate(job_, rows, load_.metric, shape_.standardized));
  return rows;
}

buffer dataset::gather(const std::vector<index_t>& rows) {
  const index_t size = kernels::point_panels::size_for(std::ssize(rows), shape_.columns);
  buffer panels = job_.queue.zeros<double>(size);
  const buffer wanted = job_.queue.upload(rows);
  const auto count_below = [&](index_t row) {
    return static_cast<int>(std::ranges::lower_bound(rows, row) - rows.begin());
  };
  for_each({.only = &rows}, [&](const kernels::point_rows& own) {
    job_.backend.gather(job_.queue, own, wanted.as<index_t>(), count_below(own.first),
                        count_below(own.first + own.count), {panels.as<double>(), shape_.columns});
  });
  // Each value has one owner, and is zero on the other ranks.
  job_.ranks.all_reduce(job_.queue, panels.as<std::int64_t>(), size);
  return panels;
}

center_matrix dataset::points(const std::vector<index_t>& rows) {
  std::vector<index_t> ascending = rows;
  std::ranges::sort(ascending);
  const center_matrix found =
      download_points(job_.queue, {gather(ascending).as<double>(), shape_.columns}, std::ssize(rows));
  center_matrix result(0, shape_.columns);
  for (const index_t row : rows)
    result.append(found[std::ranges::lower_bound(ascending, row) - ascending.begin()]);
  return result;
}

std::uint64_t dataset::fingerprint() {
  std::uint64_t own = 0;
  for (batch& part : batches_) {
    if (!part.marks.fingerprint) {
      const std::optional<row_batch> callers = loader_.in_memory(part.first, part.count);
      part.marks.fingerprint =
          fingerprint_of(job_.queue, callers ? *callers : loader_.locate(part.first, part.count, part.room),
                         shape_.first_row + part.first);
    }
    own += *part.marks.fingerprint;
  }
  const std::vector<std::uint64_t> all = job_.ranks.gather(std::vector{own});
  return std::accumulate(all.begin(), all.end(), std::uint64_t{0});
}

}  // namespace tessera
