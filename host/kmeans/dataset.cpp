#include "host/kmeans/dataset.hpp"

#include <tessera/error.hpp>

#include "host/kmeans/checks.hpp"

namespace tessera {

job_shape agree_on_shape(const job& work, const row_source& source) {
  const row_source::shape own = source.describe();
  check_points(own);
  job_shape shape{own.type, static_cast<int>(own.columns), false, 0, 0, own.rows};
  const std::vector<row_source::shape> all = work.ranks.gather(std::vector{own});
  for (int rank = 0; rank < work.ranks.size(); ++rank) {
    if (rank == work.ranks.rank()) shape.first_row = shape.rows;
    shape.rows += all[rank].rows;
    shape.weighted |= all[rank].weighted;
  }
  return shape;
}

dataset::dataset(const job& work, row_source& source, const job_shape& shape, metric measure,
                 kernels::assigner& assigner)
    : job_(work), shape_(shape), labels_(work.on.allocate<label_t>(shape.own_rows)) {
  const auto merge = [&](const device_batch::survey_result& more) {
    found_.points.merge(more.points);
    found_.weights.merge(more.weights);
  };
  for (index_t first = 0; first < shape.own_rows; first += source.batch_rows()) {
    const row_batch rows = source.read(first, std::min(source.batch_rows(), shape.own_rows - first));
    device_batch& batch = batches_.emplace_back(work, rows, shape.first_row + first, measure);
    merge(batch.survey());
    batch.round_for(assigner);
  }
  std::ranges::for_each(work.ranks.gather(std::vector{found_}), merge);
  if (shape.weighted && found_.weights.largest == 0) throw input_error("weights: every weight is 0");
}

void dataset::for_each(const visitor& visit) const {
  for (const device_batch& batch : batches_)
    visit(batch, labels_.as<label_t>() + (batch.rows().first - shape_.first_row));
}

buffer dataset::gather(const std::vector<index_t>& rows) const {
  const index_t size = kernels::point_panels::size_for(std::ssize(rows), shape_.columns);
  buffer panels = job_.on.zeros<double>(size);
  const buffer wanted = job_.on.upload(rows);
  const auto count_below = [&](index_t row) {
    return static_cast<int>(std::ranges::lower_bound(rows, row) - rows.begin());
  };
  for_each([&](const device_batch& batch, label_t*) {
    const kernels::point_rows& own = batch.rows();
    job_.steps.gather(job_.on, own, wanted.as<index_t>(), count_below(own.first),
                      count_below(own.first + own.count), {panels.as<double>(), shape_.columns});
  });
  job_.ranks.sum(job_.on, panels.as<std::int64_t>(), size);  // each value has one owner, and zeros elsewhere
  return panels;
}

std::vector<double> dataset::points(const std::vector<index_t>& rows) const {
  std::vector<index_t> ascending = rows;
  std::ranges::sort(ascending);
  const std::vector<double> found =
      download_points(job_.on, {gather(ascending).as<double>(), shape_.columns}, std::ssize(rows));
  const int pitch = kernels::pitch_of(shape_.columns);
  std::vector<double> result(found.size());
  for (index_t i = 0; i < std::ssize(rows); ++i)
    std::copy_n(&found[(std::ranges::lower_bound(ascending, rows[i]) - ascending.begin()) * pitch], pitch,
                &result[i * pitch]);
  return result;
}

}  // namespace tessera
