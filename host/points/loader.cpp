#include "host/points/loader.hpp"

#include "host/points/download.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/checksum.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera {
namespace {

/// Large enough for a link's full rate, and small enough that reading and copying overlap within a batch.
constexpr index_t piece_bytes = 16 << 20;

std::uint64_t checksum_of(const row_batch& dense) {
  const index_t rows = dense.points.rows();
  return checksum(dense.points.data(), rows * dense.points.columns() * size_of(dense.points.type())) +
         checksum(dense.weights, dense.weights != nullptr ? rows * sizeof(double) : 0);
}

std::uint64_t fingerprint_on_host(int threads, const row_batch& rows, index_t first) {
  const index_t bytes = rows.points.columns() * static_cast<index_t>(size_of(rows.points.type()));
  std::atomic<std::uint64_t> sum = 0;
  parallel_for(threads, rows.points.rows(), (1 << 20) / (bytes + 32), [&](index_t begin, index_t end) {
    std::uint64_t own = 0;
    for (index_t row = begin; row < end; ++row) {
      const std::uint64_t weight = rows.weights != nullptr ? kernels::bits_of(rows.weights[row]) : 0;
      own += kernels::random_stream{checksum(rows.points.row(row), bytes)}.branch(weight).bits(first + row);
    }
    sum += own;
  });
  return sum;
}

}  // namespace

std::uint64_t fingerprint_of(const queue& on, const row_batch& rows, index_t first) {
  const index_t step = std::max<index_t>(piece_bytes / (rows.points.columns() * 8), 1);
  std::uint64_t sum = 0;
  for (index_t done = 0; done < rows.points.rows(); done += step) {
    const index_t count = std::min(step, rows.points.rows() - done);
    batch_buffers copy;
    row_batch piece{on_host(on, rows.points.slice(done, count), copy.points)};
    if (rows.weights != nullptr)
      piece.weights =
          static_cast<const double*>(on_host(on, {rows.weights + done, 1, count}, copy.weights).data());
    sum += fingerprint_on_host(on.threads(), piece, first + done);
  }
  return sum;
}

loader::loader(const job& work, row_source& source, const job_shape& shape)
    : job_(work),
      source_(source),
      shape_(shape),
      in_memory_(source.in_memory()),
      loads_points_(!in_memory_ ||
                    device_of(in_memory_->points.data(), work.queue.how()) != work.queue.where()),
      loads_weights_(shape.weighted &&
                     (!in_memory_ || device_of(in_memory_->weights, work.queue.how()) != work.queue.where())),
      piece_rows_(std::clamp<index_t>(piece_bytes / (shape.row_bytes() + 8), 1,
                                      std::max<index_t>(shape.own_rows, 1))) {
  if (work.queue.where().is_cuda() && bytes_per_row() > 0) {
    work.queue.wait();  // the caller's stream may still be writing what the uploader's will read
    uploader_.emplace(work.queue.where(), in_memory_ ? 0 : piece_rows_ * (shape.row_bytes() + 8));
  }
}

index_t loader::bytes_per_row() const {
  return (loads_points_ ? shape_.row_bytes() : 0) + (loads_weights_ ? 8 : 0);
}

batch_buffers loader::make_room(index_t rows) const {
  batch_buffers room{job_.queue.allocate<std::byte>(loads_points_ ? rows * shape_.row_bytes() : 0),
                     job_.queue.allocate<double>(loads_weights_ ? rows : 0)};
  if (uploader_) job_.queue.wait();  // only now may another stream use it
  return room;
}

std::optional<row_batch> loader::in_memory(index_t first, index_t count) const {
  if (!in_memory_) return {};
  return row_batch{in_memory_->points.slice(first, count),
                   shape_.weighted ? in_memory_->weights + first : nullptr};
}

row_batch loader::locate(index_t first, index_t count, const batch_buffers& room) const {
  row_batch rows = in_memory(first, count).value_or(row_batch{});
  if (loads_points_) rows.points = {room.points.data(), shape_.type, count, shape_.columns};
  if (loads_weights_) rows.weights = room.weights.as<double>();
  return rows;
}

void loader::load(index_t first, index_t count, const batch_buffers& room, batch_marks* marks,
                  bool wants_fingerprint) {
  if (const std::optional<row_batch> own = in_memory(first, count)) {
    const queue copier = uploader_ ? uploader_->open() : queue(job_.queue.how());
    if (loads_points_)
      copier.copy_rows(room.points.data(), shape_.row_bytes(), own->points.data(),
                       own->points.stride() * size_of(shape_.type), shape_.row_bytes(), count);
    if (loads_weights_) copier.copy(room.weights.data(), own->weights, count * sizeof(double));
    return copier.wait();
  }

  wants_fingerprint = wants_fingerprint && marks != nullptr && !marks->fingerprint;
  std::uint64_t sum = 0;
  std::uint64_t fingerprint = 0;
  const auto note = [&](index_t start, const row_batch& rows) {
    if (marks != nullptr) sum = sum * 3 + checksum_of(rows);
    if (wants_fingerprint) fingerprint += fingerprint_on_host(1, rows, shape_.first_row + start);
  };
  if (uploader_) {
    upload(first, count, room, note);
  } else {
    source_.read(first, count, room.points.data(), room.weights.as<double>());
    note(first, locate(first, count, room));
  }
  if (marks == nullptr) return;
  if (marks->checksum.value_or(sum) != sum) refuse_changed_rows(shape_.first_row + first, count);
  marks->checksum = sum;
  if (wants_fingerprint) marks->fingerprint = fingerprint;
}

void loader::upload(index_t first, index_t count, const batch_buffers& room,
                    const std::function<void(index_t, const row_batch&)>& note) {
  const queue copier = uploader_->open();
  const index_t weight_bytes = piece_rows_ * 8;  // a piece is weights, then points
  for (index_t done = 0; done < count; done += piece_rows_) {
    const index_t rows = std::min(piece_rows_, count - done);
    const std::byte* piece = uploader_->next_piece(copier, [&](std::byte* pinned) {
      double* weights = shape_.weighted ? reinterpret_cast<double*>(pinned) : nullptr;
      source_.read(first + done, rows, pinned + weight_bytes, weights);
      note(first + done, {{pinned + weight_bytes, shape_.type, rows, shape_.columns}, weights});
    });
    copier.copy(room.points.as<std::byte>() + done * shape_.row_bytes(), piece + weight_bytes,
                rows * shape_.row_bytes());
    if (shape_.weighted) copier.copy(room.weights.as<double>() + done, piece, rows * sizeof(double));
  }
  copier.wait();
}

}  // namespace tessera
