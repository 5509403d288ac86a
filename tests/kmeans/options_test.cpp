// Every option is in the table, and every use of the table heeds every row.
#include <tessera/options.hpp>
#include <tessera/ranks.hpp>

#include "tests/io/scratch.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

using Options = with_scratch;

/// Options under which each one may take the next value too.
const kmeans_options usual = {.k = 2, .method = method::minibatch};

kmeans_options with_another(const option_info& option) {
  kmeans_options options = usual;
  std::visit(
      [&]<class T>(T kmeans_options::* field) {
        if constexpr (std::is_same_v<T, bool>)
          options.*field = !(options.*field);
        else if constexpr (std::is_enum_v<T>)
          options.*field = static_cast<T>(static_cast<int>(options.*field) ^ 1);
        else
          options.*field += std::is_integral_v<T> ? T{2} : static_cast<T>(0.5);
      },
      option.field);
  return options;
}

TEST_F(Options, TheTableHasEveryField) {
  // A new field stops this from compiling until it is listed here, and then fails unless it has a row.
  kmeans_options options;
  const auto& [k, last_k, way, init, refine, initial_centers, seed, max_iterations, tolerance, restarts,
               passes, distance, standardize, record_errors, weights, labels_out, on_labels, checkpoint,
               on_progress] = options;
  const std::vector<const void*> scalars = {&k,        &last_k,         &way,          &init,     &refine,
                                            &seed,     &max_iterations, &tolerance,    &restarts, &passes,
                                            &distance, &standardize,    &record_errors};
  std::vector<const void*> listed;
  for (const option_info& option : kmeans_option_table()) {
    listed.push_back(std::visit([&](auto field) -> const void* { return &(options.*field); }, option.field));
    EXPECT_EQ(find_option(option.name), &option);
    EXPECT_FALSE(option.flag.empty()) << option.name;
  }
  EXPECT_THAT(listed, ::testing::UnorderedElementsAreArray(scalars));
}

TEST_F(Options, EachIsComparedBetweenRanks) {
  const matrix points = make_blobs({40, 2});
  for (const option_info& option : kmeans_option_table())
    expect_refusal(
        [&] {
          run_on_each({device::cpu(), device::cpu()}, [&](const rank_group& ranks) {
            kmeans(ranks, points, ranks.rank() == 0 ? usual : with_another(option));
          });
        },
        std::format("the ranks disagree on {}:", option.name));
}

TEST_F(Options, EachThatChangesTheCentersIsInTheCheckpoint) {
  const matrix points = make_blobs({40, 2});
  const auto run = [&](kmeans_options options, bool resume) {
    options.checkpoint = {path("checkpoint"), resume, 0};
    return kmeans(points, options, {device::cpu()});
  };
  for (const option_info& option : kmeans_option_table()) {
    SCOPED_TRACE(option.name);
    const kmeans_model model = run(usual, false);
    if (option.changes_centers) {
      expect_refusal([&] { run(with_another(option), true); }, "the checkpoint belongs to");
    } else if (option.name != "last_k") {
      EXPECT_EQ(run(with_another(option), true).inertia, model.inertia);
    }
  }
}

TEST_F(Options, EachNumberIsHeldToItsRange) {
  for (const option_info& option : kmeans_option_table())
    std::visit(
        [&]<class T>(T kmeans_options::* field) {
          if constexpr (std::is_signed_v<T>) {
            kmeans_options options = usual;
            options.*field = static_cast<T>(option.lowest - 1);
            try {
              check_options(options);
              ADD_FAILURE() << option.name;
            } catch (const input_error& problem) {
              EXPECT_EQ(problem.fields().code, errc::bad_option);
              EXPECT_EQ(problem.fields().argument, option.name);
            }
          }
        },
        option.field);
}

}  // namespace
}  // namespace tessera::testing
