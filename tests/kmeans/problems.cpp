#include "tests/kmeans/problems.hpp"

#include "host/kmeans/fit.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera::testing {

kmeans_model problem::solve(const execution& how, index_t batch_rows) const {
  alone ranks;
  job work(resolve(how, nullptr), ranks);
  work.max_batch_rows = batch_rows;
  work.least_gpu_work = 0;
  memory_source source(points, weights);
  return fit(work, source, options);
}

std::vector<problem> problems(index_t scale) {
  const auto weights = [](index_t rows) {
    std::vector<double> values = values_of(make_portable_blobs({rows, 1, dtype::float64}));
    for (double& weight : values) weight = std::max(weight + 1, 0.0);
    return values;
  };
  const index_t rows = 700 * scale;
  matrix outlier = make_portable_blobs({rows, 9, dtype::float64});
  outlier.values<double>()[40] = 1e30;
  std::vector<problem> all = {
      {make_portable_blobs({rows, 2, dtype::float64, 9, 1, 4}), {.k = 4, .restarts = 2}},
      {make_portable_blobs({rows, 3, dtype::uint8, 1, 2, 0, 9}),
       {.k = 140, .init = seeding::random, .max_iterations = 4}},
      {make_portable_blobs({rows, 7, dtype::float16}),
       {.k = 9, .max_iterations = 5, .metric = metric::cosine},
       weights(rows)},
      {make_portable_blobs({rows, 35, dtype::float32, 12, 1, 1, 1e3}),
       {.k = 70, .seed = 5, .max_iterations = 5}},
      {make_portable_blobs({rows, 20, dtype::float64}), {.k = 6, .tolerance = 0.05}, weights(rows)},
      {make_portable_blobs({rows, 130, dtype::bfloat16}),
       {.k = 5, .max_iterations = 3, .metric = metric::cosine}},
      {make_portable_blobs({rows, 10, dtype::int8, 4, 0.3, 5}),
       {.k = 30, .init = seeding::random, .max_iterations = 6}},
      {make_portable_blobs({rows, 12, dtype::float32, 20, 1, 3}),
       {.k = 9, .init = seeding::parallel, .max_iterations = 2},
       weights(rows)},
      {make_portable_blobs({rows, 5, dtype::float32}),
       {.k = 5, .max_iterations = 3, .metric = metric::minkowski}},
      {make_portable_blobs({rows, 19, dtype::float64}),
       {.k = 3, .max_iterations = 3, .metric = metric::tanimoto},
       weights(rows)},
      {outlier, {.k = 8, .max_iterations = 3}},
  };
  for (problem& each : all) each.options.refine = false;
  all.insert(all.end(),
             {{make_portable_blobs({rows / 4, 9, dtype::float32, 5, 1, 2}),
               {.k = 4, .max_iterations = 1},
               weights(rows / 4)},
              {make_portable_blobs({rows * 3, 3, dtype::float16, 5, 1, 2}),
               {.k = 6, .method = method::minibatch, .init = seeding::random, .refine = false, .passes = 4},
               weights(rows * 3)},
              {make_portable_blobs({rows, 6, dtype::int8, 5, 9, 20}),
               {.k = 7, .method = method::bisecting, .standardize = true}},
              {make_portable_blobs({rows / 4, 4, dtype::float64, 3, 1, 6}),
               {.k = 2, .last_k = 4, .refine = false, .max_iterations = 2, .record_errors = true}}});
  return all;
}

}  // namespace tessera::testing
