#include "host/points/dataset.hpp"

#include <future>
#include <numeric>

#include "host/kmeans/checks.hpp"
#include "host/points/download.hpp"
#include "host/points/quantizer.hpp"
#include "host/runtime/trace.hpp"
#include "host/runtime/workers.hpp"

namespace tessera {

dataset::dataset(const job& work, row_source& source, const job_shape& shape, const workload& load)
    : job_(work),
      shape_(shape),
      load_(load),
      screens_(work.backend.screens(plan_for(load.k))),
      loader_(work, source, shape),
      plan_(plan_memory(work, shape, load,
                        {.loaded = loader_.bytes_per_row(),
                         .norm = load.measure == metric::cosine ? 8 : 0,
                         .copy = screens_ ? work.backend.copy_bytes(1024, shape.columns) / 1024 : 0})),
      labels_(work.queue, shape.own_rows, plan_.keeps_labels ? shape.own_rows : plan_.batch_rows),
      frames_(work, plan_.groups_a_batch) {
  for (index_t first = 0; first < shape.own_rows; first += plan_.batch_rows)
    batches_.push_back({first, static_cast<int>(std::min(plan_.batch_rows, shape.own_rows - first))});
}

kernels::assign_plan dataset::plan_for(int k) const {
  return {k,          shape_.columns, shape_.own_rows, kernels::formula_of(load_.measure), load_.most_passes,
          job_.bound, job_.gpu_tuning};
}

std::unique_ptr<kernels::assigner> dataset::make_assigner(int k) {
  const kernels::assign_plan plan = plan_for(k);
  return job_.backend.screens(plan) ? frames_.make_screened(plan)
                                    : job_.backend.make_direct(job_.queue, plan);
}

void dataset::validate_all(bool will_fingerprint) {
  const traced phase("survey");
  will_fingerprint_ = will_fingerprint;
  for_each({.points = true}, [](const batch_view&) {});
  for (const batch_stats& other : job_.ranks.gather(std::vector{found_})) found_.merge(other);
}

void dataset::for_each(const pass_needs& needs, const std::function<void(const batch_view&)>& visit) {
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
    if (at != wanted.begin() && between_batches) between_batches();
    const bool loads = must_load(&part);
    const batch_buffers* room = loads ? loading.get() : &part.room;
    if (loads) loading = start_loading(at + 1, in_background);

    batch_view view{{nullptr, shape_.type, part.count, shape_.columns, 0, shape_.first_row + part.first}, {}};
    if (needs.points) view.rows = arrive(part, *room);
    if (needs.rounded && screens_) view.rounded = rounded_form(part, view.rows);
    if (needs.old_labels || needs.new_labels)
      view.labels = labels_.open(part.first, part.count, needs.old_labels);
    visit(view);
    if (needs.new_labels && !load_.single_pass) labels_.save(part.first, part.count);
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
  if (load_.measure == metric::cosine) {
    buffer& norms = stays ? part.norms : passing_norms_;
    if (!part.resident) {
      job_.queue.reserve<double>(norms, part.count);
      job_.backend.compute_norms(job_.queue, rows, norms.as<double>());
    }
    rows.norms = norms.as<double>();
  }
  part.resident = stays;
  if (!std::exchange(part.validated, true))
    found_.merge(validate(job_, rows, load_.measure, shape_.standardized));
  return rows;
}

kernels::rounded_batch dataset::rounded_form(batch& part, const kernels::point_rows& rows) {
  if (part.scale == 0) {
    const quantizer_choice frame = choose_quantizer(job_, rows);
    part.middle = job_.queue.upload(frame.middle);
    part.scale = frame.scale;
  }
  const bool ready = part.copy.size() > 0;
  buffer& copy = part.first < plan_.copy_rows ? part.copy : passing_copy_;
  job_.queue.reserve<std::byte>(copy, job_.backend.copy_bytes(rows.count, rows.columns));
  const kernels::rounded_batch rounded{copy.data(),
                                       {part.middle.as<double>(), part.scale},
                                       &copy == &part.copy ? &part.notes : nullptr,
                                       plan_.spare_per_row};
  if (!ready) job_.backend.round_rows(job_.queue, rows, rounded);
  return rounded;
}

buffer dataset::gather(const std::vector<index_t>& rows) {
  const index_t size = kernels::point_panels::size_for(std::ssize(rows), shape_.columns);
  buffer panels = job_.queue.zeros<double>(size);
  const buffer wanted = job_.queue.upload(rows);
  const auto count_below = [&](index_t row) {
    return static_cast<int>(std::ranges::lower_bound(rows, row) - rows.begin());
  };
  for_each({.points = true, .only = &rows}, [&](const batch_view& view) {
    const kernels::point_rows& own = view.rows;
    job_.backend.gather(job_.queue, own, wanted.as<index_t>(), count_below(own.first),
                        count_below(own.first + own.count), {panels.as<double>(), shape_.columns});
  });
  job_.ranks.all_reduce(job_.queue, panels.as<std::int64_t>(),
                        size);  // each value has one owner, and zeros elsewhere
  return panels;
}

std::vector<double> dataset::points(const std::vector<index_t>& rows) {
  std::vector<index_t> ascending = rows;
  std::ranges::sort(ascending);
  const std::vector<double> found =
      download_points(job_.queue, {gather(ascending).as<double>(), shape_.columns}, std::ssize(rows));
  const int pitch = kernels::pitch_of(shape_.columns);
  std::vector<double> result(found.size());
  for (index_t i = 0; i < std::ssize(rows); ++i)
    std::copy_n(&found[(std::ranges::lower_bound(ascending, rows[i]) - ascending.begin()) * pitch], pitch,
                &result[i * pitch]);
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
