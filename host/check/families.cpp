#include "host/check/families.hpp"

#include <tessera/array/filters.hpp>
#include <tessera/array/statistics.hpp>
#include <tessera/batched.hpp>

#include "host/kmeans/fit.hpp"
#include "host/runtime/format.hpp"
#include "kernels/common/random.hpp"

namespace tessera {
namespace {

/// Row i lies in cube i % 40. The cubes lie apart, so that skipping starts, and some rows need a recheck.
matrix cubes(index_t rows, index_t columns) {
  const kernels::random_stream corners{1};
  const kernels::random_stream offsets{2};
  matrix points(dtype::float32, rows, columns);
  for (index_t i = 0; float& value : points.values<float>()) {
    value = static_cast<float>(8 * corners.uniform(i % (40 * columns)) + offsets.uniform(i));
    ++i;
  }
  return points;
}

std::string raw_bytes(const auto& values) {
  return {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()};
}

std::string bytes_of(const kmeans_model& model) {
  return formatted("{:a}", model.inertia) + raw_bytes(model.centers.values<float>()) +
         raw_bytes(model.labels);
}

kernel_family fitting(std::string name, int rows, int columns, const kmeans_options& options,
                      std::string_view skipping = "") {
  return {std::move(name), [=](const execution& how) {
            const matrix points = cubes(rows, columns);
            alone ranks;
            job work(how, ranks);
            work.least_gpu_work = 0;
            if (!skipping.empty())
              work.gpu_tuning = work.gpu_tuning.substr(0, work.gpu_tuning.find(':')) += skipping;
            memory_source source(points);
            return bytes_of(fit(work, source, options));
          }};
}

kmeans_options from_random_rows(int k, int iterations, metric measure = metric::euclidean) {
  return {.k = k,
          .init = seeding::random,
          .refine = false,
          .max_iterations = iterations,
          .tolerance = 0,
          .metric = measure};
}

kernel_family screening(int columns, int k) {
  kernel_family family =
      fitting(formatted("screen, {} columns, k = {}", columns, k), 200, columns, from_random_rows(k, 1));
  family.kernel = [=](const execution& how) {
    alone ranks;
    const job work(how, ranks);
    const kernels::assign_plan plan{k, columns, 200, kernels::formula::squares, 2, true, work.gpu_tuning};
    return work.backend.make_screened(work.queue, plan)->kernel_name();
  };
  return family;
}

std::string fit_slices(const execution& how) {
  const matrix points = cubes(100, 24);
  std::string bytes;
  for (const kmeans_model& model : kmeans_batched(column_slices(points, 2), from_random_rows(5, 2), how))
    bytes += bytes_of(model);
  return bytes;
}

template <class T>
array<T> image(const execution& how) {
  const dims shape{33, 40};
  std::vector<T> values(shape.product());
  for (index_t i = 0; T& value : values) value = static_cast<T>(255 * kernels::random_stream{}.uniform(i++));
  return array<T>::from(values, shape, how);
}

template <class... T>
std::string bytes_of(const array<T>&... results) {
  return (raw_bytes(results.to_vector()) + ...);
}

std::string rearrange(const execution& how) {
  const array<float> values = image<float>(how);
  return bytes_of(values.transpose(), values.slice(range{1, 30, 2}), values.slice(index_list{5, 0, 7}),
                  values.astype<float16>());
}

std::string reduce_axes(const execution& how) {
  const array<float> values = image<float>(how);
  return bytes_of(variance(values, {.axes = {0}}), maximum(values), sum(image<std::uint8_t>(how)));
}

std::string fold_windows(const execution& how) {
  return bytes_of(gaussian_filter(image<float>(how), 1),
                  minimum_filter(image<std::uint8_t>(how), footprint::disk(2)));
}

std::string take_medians(const execution& how) {
  const array<std::uint8_t> bytes = image<std::uint8_t>(how);
  return bytes_of(median_filter(bytes, footprint::box(3)), median_filter(bytes, footprint::disk(4)),
                  median_filter(image<float>(how), footprint::disk(4)));
}

}  // namespace

std::vector<kernel_family> kernel_families() {
  return {fitting("direct labels", 300, 3, from_random_rows(7, 6)),
          screening(32, 20),
          screening(32, 130),
          screening(288, 130),
          fitting("skipping", 600, 32, from_random_rows(260, 4), ":eager"),
          fitting("cosine", 100, 20, from_random_rows(5, 2, metric::cosine)),
          fitting("other metrics", 100, 20, from_random_rows(40, 1, metric::chebyshev)),
          fitting("seeding and refinement", 120, 9, {.k = 4, .max_iterations = 1}),
          {"batched problems", fit_slices},
          {"copies and conversions", rearrange},
          {"statistics", reduce_axes},
          {"linear and extreme filters", fold_windows},
          {"medians", take_medians}};
}

kernel_family collectives_family() {
  return {"NCCL",
          [](const execution& how) { return bytes_of(kmeans(cubes(200, 12), from_random_rows(9, 2), how)); }};
}

}  // namespace tessera
