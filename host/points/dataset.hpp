#pragma once
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "host/points/center_matrix.hpp"
#include "host/points/loader.hpp"
#include "host/points/memory_plan.hpp"
#include "host/points/validate.hpp"

namespace tessera {

struct pass_needs {
  bool points = true;  ///< and weights; without them a batch has only the rows' numbers
  /// Unless null, only the batches that hold one of these ascending rows.
  const std::vector<index_t>* only = nullptr;
};

/// One rank's rows, as batches on its device. What fits stays there; the rest is read again for each pass,
/// one batch ahead of the kernels. In-memory data is the case where everything stays.
class dataset {
 public:
  dataset(const job& work, row_source& source, const job_shape& shape, const workload& load);

  const job& work() const { return job_; }
  const job_shape& shape() const { return shape_; }
  const workload& load() const { return load_; }
  const memory_plan& plan() const { return plan_; }
  tessera::metric metric() const { return load_.metric; }
  /// Whether a pass reads nothing, once the first has.
  bool resident() const { return loader_.bytes_per_row() == 0 || plan_.loaded_rows >= shape_.own_rows; }

  /// The first pass: checks every row, and finds the ranges of all ranks' values.
  void validate_all(bool will_fingerprint = false);
  kernels::bit_range point_range() const { return found_.points.range(); }
  kernels::bit_range weight_range() const { return found_.weights.range(); }
  bool weightless() const { return shape_.weighted && found_.weights.largest == 0; }

  /// One pass, in the order of the rows. A batch is checked when it is first read, and the job may be
  /// cancelled between two.
  void for_each(const pass_needs& needs, const std::function<void(const kernels::point_rows&)>& visit);

  /// Ascending rows of any ranks, as panels in the device's memory.
  buffer gather(const std::vector<index_t>& rows);
  /// Rows of any ranks in any order.
  center_matrix points(const std::vector<index_t>& rows);

  /// Of all ranks' values and weights. `validate_all` must have been told.
  std::uint64_t fingerprint();

  /// Where assigners keep what they derive from the rows, so that it serves the next one too.
  std::unique_ptr<kernels::batch_cache>& assigner_cache() { return assigner_cache_; }

 private:
  struct batch {
    index_t first;  ///< among this rank's rows
    int count;
    bool validated = false;
    bool resident = false;  ///< `room` and `norms` are filled, and stay
    batch_buffers room = {};
    buffer norms = {};
    batch_marks marks = {};
  };

  std::vector<batch*> batches_of(const pass_needs& needs);
  const batch_buffers& room_for(batch& next, int turn);
  kernels::point_rows arrive(batch& part, const batch_buffers& room);

  const job& job_;
  job_shape shape_;
  workload load_;
  loader loader_;
  memory_plan plan_;
  std::vector<batch> batches_;
  batch_stats found_;
  bool will_fingerprint_ = false;
  std::unique_ptr<kernels::batch_cache> assigner_cache_;

  // For the batches that do not stay.
  std::array<std::optional<batch_buffers>, 2> passing_rooms_;
  buffer passing_norms_;
};

}  // namespace tessera
