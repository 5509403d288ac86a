// K-means on the rows of several ranks.
#pragma once
#include <exception>
#include <type_traits>

#include <tessera/kmeans.hpp>
#include <tessera/rank_group.hpp>

namespace tessera {

/// A `matrix_view` as an argument of a call on ranks, made from the same values. If those are refused, it is
/// the call that throws, so that the other ranks hear of it and do not wait for this one.
class rank_view {
 public:
  template <class... Values>
    requires std::is_constructible_v<matrix_view, const Values&...>
  rank_view(const Values&... values) {
    try {
      view_ = matrix_view(values...);
    } catch (const input_error&) {
      refusal_ = std::current_exception();
    }
  }

  matrix_view get() const {
    if (refusal_) std::rethrow_exception(refusal_);
    return view_;
  }

 private:
  matrix_view view_;
  std::exception_ptr refusal_;
};

/// Clusters the rows of all ranks, taken in rank order, with the bits that one device gives for them.
///
/// A rank may have no rows. The options must agree, but for the weights, the labels' destinations and the
/// callback, which concern this rank alone. A label sink and error messages number rows through the whole
/// job. The model is the same on every rank, but for its labels. Only rank 0 reads and writes the checkpoint.
kmeans_model kmeans(const rank_group& ranks, const rank_view& own_points, const kmeans_options& options);
kmeans_model kmeans(const rank_group& ranks, row_source& own_points, const kmeans_options& options);

/// Updates every rank's copy of `model` with the rows of all ranks.
void partial_fit(const rank_group& ranks, kmeans_model& model, const rank_view& own_points,
                 const kmeans_options& options);

/// Labels each rank's rows with the same centers.
void predict(const rank_group& ranks, const rank_view& own_points, const rank_view& centers,
             std::span<label_t> labels, const predict_options& options = {});
void predict(const rank_group& ranks, row_source& own_points, const rank_view& centers,
             const prediction_sink& take, const stream_predict_options& options = {});

}  // namespace tessera
