#pragma once
#include <array>
#include <functional>
#include <vector>

#include "host/kmeans/agreement.hpp"
#include "host/points/group_quantizers.hpp"
#include "host/points/label_store.hpp"
#include "host/points/loader.hpp"
#include "host/points/memory_plan.hpp"
#include "host/points/validate.hpp"

namespace tessera {

/// One batch on the device, with the parts that a pass asked for.
struct batch_view {
  kernels::point_rows rows;
  kernels::rounded_batch rounded;
  label_t* labels = nullptr;
};

struct pass_needs {
  bool points = false;   ///< and weights; without them `rows` has only the rows' numbers
  bool rounded = false;  ///< if the workload screens
  bool old_labels = false;
  bool new_labels = false;
  /// Unless null, only the batches that hold one of these ascending rows.
  const std::vector<index_t>* only = nullptr;
};

/// One rank's rows and labels, as batches on its device. What fits stays there; the rest is read again for
/// each pass, one batch ahead of the kernels. In-memory data is the case where everything stays.
class dataset {
 public:
  dataset(const job& work, row_source& source, const job_shape& shape, const workload& load);

  const job& work() const { return job_; }
  const job_shape& shape() const { return shape_; }
  metric measure() const { return load_.measure; }

  /// Whether a pass reads nothing, once the first has.
  bool resident() const { return loader_.bytes_per_row() == 0 || plan_.loaded_rows >= shape_.own_rows; }

  /// Of `workload::sample_bytes`, what the budget has room for.
  index_t sample_bytes() const { return plan_.sample_bytes; }

  /// The plan of an assigner that the batches can serve.
  kernels::assign_plan plan_for(int k) const;
  std::unique_ptr<kernels::assigner> make_assigner(int k);

  /// Runs between the batches of a pass, and may throw to end it.
  std::function<void()> between_batches;

  /// The first pass: checks every row, and finds the ranges of all ranks' values.
  void validate_all(bool will_fingerprint = false);
  kernels::bit_range point_range() const { return found_.points.range(); }
  kernels::bit_range weight_range() const { return found_.weights.range(); }
  bool weightless() const { return shape_.weighted && found_.weights.largest == 0; }

  /// One pass, in the order of the rows. A batch is checked when it is first read.
  void for_each(const pass_needs& needs, const std::function<void(const batch_view&)>& visit);

  /// Ascending rows of any ranks, as panels in the device's memory.
  buffer gather(const std::vector<index_t>& rows);

  /// Rows of any ranks in any order, as padded points on the host.
  std::vector<double> points(const std::vector<index_t>& rows);

  /// Of all ranks' values and weights. `validate_all` must have been told.
  std::uint64_t fingerprint();

 private:
  struct batch {
    index_t first;  ///< among this rank's rows
    int count;
    bool validated = false;
    bool resident = false;  ///< `room` and `norms` are filled, and stay
    batch_buffers room = {};
    buffer norms = {};
    buffer copy = {};  ///< empty unless it stays
    buffer middle = {};
    double scale = 0;
    std::unique_ptr<kernels::batch_cache> notes = {};
    batch_marks marks = {};
  };

  std::vector<batch*> batches_of(const pass_needs& needs);
  const batch_buffers& room_for(batch& next, int turn);
  kernels::point_rows arrive(batch& part, const batch_buffers& room);
  kernels::rounded_batch rounded_form(batch& part, const kernels::point_rows& rows);

  const job& job_;
  job_shape shape_;
  workload load_;
  bool screens_;
  loader loader_;
  memory_plan plan_;
  label_store labels_;
  group_quantizers frames_;
  std::vector<batch> batches_;
  batch_stats found_;
  bool will_fingerprint_ = false;

  // For the batches that do not stay.
  std::array<std::optional<batch_buffers>, 2> passing_rooms_;
  buffer passing_norms_;
  buffer passing_copy_;
};

}  // namespace tessera
