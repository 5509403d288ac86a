// What holds for every method.
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

TEST(Methods, OptionsThatCannotGoTogetherAreRefusedByName) {
  const matrix points = make_blobs({20, 2});
  const matrix_view two = points.view().slice(0, 2);
  const std::vector<std::pair<kmeans_options, std::string>> cases = {
      {{.method = method::bisecting, .initial_centers = two},
       "method = bisecting cannot go with initial_centers"},
      {{.last_k = 4, .initial_centers = two}, "last_k cannot go with initial_centers"},
      {{.k = 5, .last_k = 4}, "last_k goes up to 4, but must end between k"},
      {{.k = 5, .last_k = 21}, "last_k goes up to 21"},
      {{.k = 2, .last_k = 4, .checkpoint = {"unused", true}}, "resume cannot go with last_k"},
      {{.k = 2, .passes = 2}, "passes cannot go with method = lloyd"},
      {{.k = 2, .method = method::minibatch, .passes = -1}, "passes is -1"}};
  for (const auto& each : cases) expect_refusal([&] { kmeans(points, each.first, on_cpu); }, each.second);
  expect_refusal([] { parse_method("elkan"); }, "lloyd, minibatch, bisecting");
}

TEST(Methods, LloydsErrorsAreThoseOfRunsThatStopEarlier) {
  const matrix points = make_blobs({500, 3});
  kmeans_options options{
      .initial_centers = points.view().slice(0, 6), .max_iterations = 5, .record_errors = true};
  const std::vector<double> errors = kmeans(points, options, on_cpu).errors;
  ASSERT_EQ(errors.size(), 6U);
  for (options.max_iterations = 0; options.max_iterations <= 5; ++options.max_iterations)
    EXPECT_EQ(kmeans(points, options, on_cpu).inertia, errors[options.max_iterations]);
}

}  // namespace
}  // namespace tessera::testing
