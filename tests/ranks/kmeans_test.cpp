// The second promise across ranks: however the rows are dealt out, the bits are those of one CPU thread.
#include <random>

#include "tests/kmeans/oracle.hpp"
#include "tests/ranks/job.hpp"

namespace tessera::testing {
namespace {

struct problem {
  problem(matrix rows, kmeans_options wanted, bool weighted = false)
      : points(std::move(rows)), options(std::move(wanted)) {
    for (index_t row = 0; weighted && row < points.rows(); ++row) weights.push_back(row % 7 * 0.3);
    kmeans_options whole = options;
    whole.weights = weights;
    expected = kmeans(points, whole, one_thread);
  }

  void check(const rank_group& ranks, index_range rows) const {
    kmeans_options own = options;
    own.weights = rows.in(std::span(weights));
    expect_share_of(expected, rows, kmeans(ranks, rows_in(points, rows), own));
  }

  matrix points;
  kmeans_options options;
  std::vector<double> weights;
  kmeans_model expected;
};

TEST_P(Job, UnevenAndEmptySharesGiveTheSameBits) {
  const index_t rows = on_gpu() ? 300 : 20'000;  // enough on the CPU for seeding to take a sample
  matrix outlier = make_blobs({rows, 9, dtype::float64});
  outlier.values<double>().back() = 1e30;  // one rank's values widen every rank's sums
  const std::vector<problem> problems = {
      {make_blobs({rows, 2, dtype::float64, 9, 1, 4}), {.k = 4, .max_iterations = 6, .restarts = 2}},
      {make_blobs({rows, 1, dtype::uint8, 1, 2, 0, 9}),
       {.k = 13, .init = seeding::random, .max_iterations = 3}},
      {make_blobs({rows, 7, dtype::float16}), {.k = 9, .max_iterations = 3, .metric = metric::cosine}, true},
      {make_blobs({rows, 35, dtype::float32, 12, 1, 1, 1e3}),
       {.k = 17, .init = seeding::parallel, .tolerance = 0.1},
       true},
      {outlier, {.k = 2, .max_iterations = 2}},
      {make_blobs({rows, 5, dtype::float32, 9, 1, 4}),
       {.k = 11, .method = method::minibatch, .init = seeding::random, .refine = false, .max_iterations = 8},
       true},
      {make_blobs({rows, 3, dtype::int8, 9, 5, 20}),
       {.k = 5, .method = method::bisecting, .standardize = true},
       true},
      {make_blobs({rows, 2, dtype::float32, 3, 1, 9}), {.k = 2, .last_k = 3, .max_iterations = 2}}};
  on_every_rank([&](const rank_group& ranks) {
    for (const problem& each : problems) each.check(ranks, uneven_share(rows, ranks));
  });
}

TEST_P(Job, RowsThatArriveOverTimeGiveTheSameBits) {
  const std::vector<matrix> arrivals = {make_blobs({200, 3, dtype::float32, 4, 1, 5}),
                                        make_blobs({90, 3, dtype::float32, 2, 1, 5, 40})};
  kmeans_model expected;
  for (const matrix& points : arrivals) partial_fit(expected, points, {.k = 5}, one_thread);
  on_every_rank([&](const rank_group& ranks) {
    kmeans_model model;
    for (const matrix& points : arrivals)
      partial_fit(ranks, model, rows_in(points, uneven_share(points.rows(), ranks)), {.k = 5});
    expect_share_of(expected, uneven_share(90, ranks), model);
  });
}

TEST_P(Job, RandomProblemsAndCutsGiveTheSameBits) {
  for (unsigned seed = 0; seed < (on_gpu() ? 2 : 16); ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](index_t limit) { return static_cast<index_t>(random() % limit); };
    const index_t rows = 2 + below(150);
    const problem each(make_blobs({rows, 1 + below(20), point_types[below(4)], 3, 1, 2, 0, seed}),
                       {.k = 1 + below(std::min<index_t>(rows, 12)),
                        .init = static_cast<seeding>(below(3)),
                        .seed = seed,
                        .max_iterations = 4,
                        .metric = static_cast<metric>(below(7))},
                       below(2) == 0);
    on_every_rank([&](const rank_group& ranks) {
      SCOPED_TRACE(seed);
      std::mt19937 same_on_all = random;
      std::vector<index_t> cuts = {0, rows};
      while (std::ssize(cuts) <= ranks.size())
        cuts.push_back(static_cast<index_t>(same_on_all() % (rows + 1)));
      std::ranges::sort(cuts);
      each.check(ranks, {cuts[ranks.rank()], cuts[ranks.rank() + 1] - cuts[ranks.rank()]});
    });
  }
}

TEST_P(Job, SummationOrderDoesNotShow) {
  const bool large = full_size && !on_gpu();
  const problem normal(make_blobs({large ? 100'000 : 500, 16}), {.k = large ? 256 : 24, .max_iterations = 4});
  on_every_rank([&](const rank_group& ranks) {
    for (int run = 0; run < 2; ++run)
      normal.check(ranks, index_range::of(normal.points.rows(), ranks.rank(), ranks.size()));
  });
}

TEST_P(Job, OnlyTheTotalOfRowsIsComparedWithK) {
  const matrix points = column_of({0, 1, 10, 11, 20});
  const matrix start = column_of({0, 10, 20});
  on_every_rank([&](const rank_group& ranks) {
    const auto first = [&](int rank) {
      return rank < std::min(ranks.size(), 4) ? std::array{0, 2, 2, 4}[rank] : 5;
    };
    const index_range rows = {first(ranks.rank()), first(ranks.rank() + 1) - first(ranks.rank())};
    const matrix_view own = rows.count > 0 ? rows_in(points, rows) : matrix_view();
    for (const kmeans_options& options : {kmeans_options{.k = 3}, kmeans_options{.initial_centers = start}}) {
      const kmeans_model model = kmeans(ranks, own, options);
      EXPECT_THAT(sorted_values_of(model.centers), ::testing::ElementsAre(0.5, 10.5, 20));
      EXPECT_EQ(model.inertia, 1);
    }
    expect_refusal([&] { kmeans(ranks, own, {.k = 6}); },
                   "k is 6, but must be from 1 to the number of rows, which is 5");
  });
}

TEST_P(Job, StreamedSharesGiveTheSameBits) {
  const problem each(make_blobs({900, 12, dtype::float32, 5, 1, 2}), {.k = 5, .max_iterations = 3});
  on_every_rank([&](const rank_group& ranks) {
    const index_range rows = uneven_share(900, ranks);
    memory_source stored(rows_in(each.points, rows));
    callback_source source(stored.shape(), std::bind_front(&memory_source::read, &stored));
    callback_source whole({dtype::float32, 900, 12}, nullptr);  // refused before it is read
    const std::size_t before = ranks.how().memory;
    if (is_last(ranks)) ranks.set_memory(least_memory(whole, each.options, ranks.how()));
    expect_share_of(each.expected, rows, kmeans(ranks, source, each.options));
    ranks.set_memory(before);
  });
}

TEST_P(Job, PredictLabelsEachRanksRows) {
  const matrix points = make_blobs({300, 20});
  const matrix centers = make_blobs({.rows = 9, .columns = 20, .seed = 2});
  const oracle::labelling expected = oracle::label(points, centers);
  on_every_rank([&](const rank_group& ranks) {
    const index_range rows = uneven_share(300, ranks);
    std::vector<label_t> labels(rows.count);
    std::vector<double> distances(rows.count);
    predict(ranks, rows_in(points, rows), centers, labels, {.distances_out = distances});
    EXPECT_TRUE(std::ranges::equal(labels, rows.in(std::span(expected.labels))));
    EXPECT_TRUE(std::ranges::equal(distances, rows.in(std::span(expected.distances))));

    memory_source source(rows_in(points, rows));
    index_t next = rows.first;
    predict(ranks, source, centers, [&](index_t first, auto found, auto) {
      EXPECT_EQ(first, next);
      for (const label_t label : found) EXPECT_EQ(label, expected.labels[next++]);
    });
    EXPECT_EQ(next, rows.end());
  });
}

TEST_P(Job, ARunResumesOnAnotherNumberOfRanks) {
  const problem each(make_blobs({400, 4}), {.k = 6, .refine = false, .max_iterations = 6, .tolerance = 0});
  on_every_rank([&](const rank_group& ranks) {
    const shared_file file(ranks);
    int first_seen = 0;
    const auto stopping_at = [&](int last, bool resume) {
      kmeans_options options = each.options;
      options.checkpoint = {file.path, resume, 0};
      first_seen = 0;
      options.on_progress = [&first_seen, last](const kmeans_progress& progress) {
        if (progress.at == kmeans_progress::stage::seeding) return true;
        if (first_seen == 0) first_seen = static_cast<int>(progress.done);
        return progress.done != last;
      };
      return options;
    };
    const index_range rows = uneven_share(400, ranks);
    const bool leads = ranks.rank() == 0;
    EXPECT_THROW(kmeans(ranks, rows_in(each.points, rows), stopping_at(leads ? 2 : -1, false)), cancelled);
    ranks.together([&] {
      if (!leads) return;
      EXPECT_THROW(kmeans(each.points, stopping_at(4, true), one_thread), cancelled);
      EXPECT_EQ(first_seen, 3);
    });
    expect_share_of(each.expected, rows, kmeans(ranks, rows_in(each.points, rows), stopping_at(-1, true)));
    EXPECT_EQ(first_seen, 5);
  });
}

TEST_P(Job, TrafficDependsOnKAndColumnsAlone) {
  constexpr index_t k = 24;
  constexpr index_t columns = 16;
  const matrix points = make_blobs({1000, columns, dtype::int8, 1, 20});
  const matrix_view start = points.view().slice(0, k);
  on_every_rank([&](const rank_group& ranks) {
    for (const index_t rows : {250, 1000}) {
      std::vector<traffic> seen;
      const auto note = [&](const kmeans_progress& progress) {
        if (progress.done == std::ssize(seen) + 1) seen.push_back(ranks.traffic());
        return true;
      };
      kmeans(ranks, rows_in(points, uneven_share(rows, ranks)),
             {.initial_centers = start, .max_iterations = 2, .tolerance = 0, .on_progress = note});
      ASSERT_EQ(seen.size(), 2);
      // One limb of sums and a center for each column; a size for each cluster, and two counters.
      const bool several = ranks.size() > 1;
      EXPECT_EQ(seen[1].bytes - seen[0].bytes, several ? 8 * (2 * k * columns + k + 2) : 0);
      EXPECT_EQ(seen[1].collectives - seen[0].collectives, several ? 3 : 0);
      // Threads with a GPU each also meet after each collective.
      const bool meet = GetParam().name.starts_with("cuda") && GetParam().name != "cuda";
      EXPECT_EQ(seen[1].roll_calls - seen[0].roll_calls, !several ? 0 : meet ? 5 : on_gpu() ? 2 : 3);
    }
  });
}

}  // namespace
}  // namespace tessera::testing
