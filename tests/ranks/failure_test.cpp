// When one rank fails, all end with its cause, and the group still works. A hang is what failing looks like.
#include <cmath>
#include <mdspan>
#include <thread>

#include "host/runtime/format.hpp"
#include "host/runtime/poll.hpp"
#include "tests/ranks/job.hpp"

namespace tessera::testing {
namespace {

const matrix points = make_blobs({240, 3});
const kmeans_options plain = {.k = 4, .max_iterations = 4, .tolerance = 0};

index_range own_share(const rank_group& ranks) {
  return index_range::of(points.rows(), ranks.rank(), ranks.size());
}
matrix_view own_rows(const rank_group& ranks) { return rows_in(points, own_share(ranks)); }

std::string on_last(const rank_group& ranks) {
  return ranks.size() == 1 ? "" : formatted(" (on rank {} of {})", ranks.size() - 1, ranks.size());
}

void expect_still_usable(const rank_group& ranks) {
  expect_share_of(kmeans(points, plain, one_thread), own_share(ranks), kmeans(ranks, own_rows(ranks), plain));
}

/// The last rank calls `act` between two reductions.
kmeans_options midway(const rank_group& ranks, const std::function<bool()>& act) {
  kmeans_options options = plain;
  if (is_last(ranks))
    options.on_progress = [act](const kmeans_progress& progress) { return progress.done != 2 || act(); };
  return options;
}

TEST_P(Job, AViewThatOneRankCannotMakeEndsAll) {
  on_every_rank([&](const rank_group& ranks) {
    // One row is row-major in any layout.
    const std::mdspan<const float, std::dextents<int, 2>, std::layout_left> columns(
        points.values<float>().data(), is_last(ranks) ? 80 : 1, 3);
    expect_refusal([&] { kmeans(ranks, columns, plain); }, "row-major");
    std::vector<label_t> labels(1);
    const std::vector<float> centers(is_last(ranks) ? 7 : 6);
    expect_refusal([&] { predict(ranks, points.view().slice(0, 1), {centers, 3}, labels); }, on_last(ranks));
    expect_still_usable(ranks);
  });
}

TEST_P(Job, BadInputOnOneRankEndsAll) {
  matrix bad = make_blobs({240, 3});
  bad.values<float>().back() = NAN;
  on_every_rank([&](const rank_group& ranks) {
    const matrix_view own = rows_in(bad, own_share(ranks));
    const std::string cause = "points: row 239, column 2: nan is not a finite number" + on_last(ranks);
    expect_refusal([&] { kmeans(ranks, own, plain); }, cause);
    std::vector<label_t> labels(own.rows());
    expect_refusal([&] { predict(ranks, own, points.view().slice(0, 2), labels); }, cause);

    callback_source unreadable({dtype::float32, 9, 3}, [&](index_t, index_t count, void* rows, double*) {
      if (is_last(ranks)) throw file_error("x.npy: Input/output error");
      std::memcpy(rows, points.data(), count * 3 * sizeof(float));
    });
    expect_refusal<file_error>([&] { kmeans(ranks, unreadable, plain); },
                               "x.npy: Input/output error" + on_last(ranks));
    expect_still_usable(ranks);
  });
}

TEST_P(Job, AnErrorKeepsItsFieldsAndOptionNamesOnEveryRank) {
  const error_place place = place_of({errc::missing_value, "points", 7, 0, "x.csv"});
  const message advice = "a cell is empty; try " + message(option_name{"header", "false"});
  on_every_rank([&](const rank_group& ranks) {
    try {
      ranks.together([&] {
        if (is_last(ranks)) throw input_error(place, advice);
      });
      ADD_FAILURE() << "nothing was thrown";
    } catch (const input_error& problem) {
      const auto& [code, argument, row, column, file] = problem.fields();
      EXPECT_EQ(std::tuple(code, argument, row, column, file),
                std::tuple(errc::missing_value, "points", 7, 0, "x.csv"));
      EXPECT_EQ(problem.place().text.text(), "x.csv: row 7, column 0");
      EXPECT_EQ(problem.text([](const option_name& option) { return "--" + option.name + option.value; }),
                "x.csv: row 7, column 0: a cell is empty; try --headerfalse" + on_last(ranks));
    }
    const auto throw_long = [&] {
      if (is_last(ranks)) throw file_error(place, std::string(9000, 'x') + advice);
    };
    expect_refusal<file_error>([&] { ranks.together(throw_long); }, "column 0: xxx");
  });
}

TEST_P(Job, AGatherStreamReachesRankZeroInRankOrder) {
  on_every_rank([&](const rank_group& ranks) {
    std::vector<std::byte> joined;
    ranks.together([&] {
      const std::vector own(ranks.rank() == 1 ? 0 : 3, static_cast<std::byte>(ranks.rank()));
      gather_stream stream(ranks, [&](std::span<const std::byte> bytes) { joined.append_range(bytes); });
      stream.write(own);
      stream.finish();
      const std::vector<std::byte> all = ranks.all_gather(own);
      EXPECT_EQ(joined, ranks.rank() == 0 ? all : std::vector<std::byte>());
    });
  });
}

TEST_P(Job, AFailureBetweenReductionsEndsAll) {
  on_every_rank([&](const rank_group& ranks) {
    const auto run = [&](const std::function<bool()>& act) {
      kmeans(ranks, own_rows(ranks), midway(ranks, act));
    };
    expect_refusal<cancelled>([&] { run([] { return false; }); }, "k-means was cancelled" + on_last(ranks));
    const auto allocate_too_much = [&] {
      if (!on_gpu()) throw memory_error("host memory: 1125899906842624 more bytes are needed");
      return buffer(std::size_t{1} << 50, ranks.how().device).size() > 0;
    };
    expect_refusal<memory_error>([&] { run(allocate_too_much); }, "1125899906842624 more bytes are needed");

    const auto throw_own = [&] { run([]() -> bool { throw std::domain_error("the caller's own"); }); };
    if (is_last(ranks))
      expect_refusal<std::domain_error>(throw_own, "the caller's own");
    else
      expect_refusal<rank_error>(throw_own, "the caller's own" + on_last(ranks));
    expect_still_usable(ranks);
  });
}

TEST_P(Job, AFailureInTheCallersCodeReachesRanksThatWentAhead) {
  on_every_rank([&](const rank_group& ranks) {
    const auto read_then_cluster = [&] {
      if (is_last(ranks)) throw file_error("x.npy: no such file");
      expect_refusal<file_error>([&] { kmeans(ranks, own_rows(ranks), plain); }, "no such file");
      kmeans(ranks, own_rows(ranks), plain);  // catching it does not bring the last rank back
    };
    expect_refusal<file_error>([&] { ranks.together(read_then_cluster); }, "no such file" + on_last(ranks));
    expect_still_usable(ranks);
  });
}

TEST_P(Job, RanksThatDisagreeAreToldSo) {
  const matrix wider = make_blobs({240, 4});
  const matrix doubles = make_blobs({240, 3, dtype::float64});
  const std::vector<double> weights(240, 1);
  on_every_rank([&](const rank_group& ranks) {
    if (ranks.size() == 1) return expect_still_usable(ranks);
    const auto differ = [&](const matrix& rows, const auto& change, const std::string& message) {
      kmeans_options options = {.initial_centers = points.view().slice(0, 4)};
      if (is_last(ranks)) change(options);
      expect_refusal([&] { kmeans(ranks, is_last(ranks) ? rows : points, options); },
                     "the ranks disagree on " + message);
    };
    const auto same = [](kmeans_options&) {};
    const int last = ranks.size() - 1;
    differ(wider, same, formatted("the number of columns: rank 0 has 3, but rank {} has 4", last));
    differ(doubles, same, "the element type");
    differ(
        points, [](auto& options) { options = {.k = 5}; },
        formatted("k: rank 0 has 4, but rank {} has 5", last));
    differ(points, [](auto& options) { options.seed = 1; }, "seed");
    differ(
        points, [](auto& options) { options.initial_centers = points.view().slice(1, 4); },
        "initial_centers");
    differ(points, [&](auto& options) { options.weights = weights; }, "whether there are weights");

    const auto skip_a_call = [&] {
      if (!is_last(ranks)) kmeans(ranks, own_rows(ranks), plain);
    };
    expect_refusal([&] { ranks.together(skip_a_call); }, "the ranks did not make the same calls");
    expect_still_usable(ranks);
  });
}

TEST_P(Job, ASlowRankIsWaitedFor) {
  on_every_rank([&](const rank_group& ranks) {
    const auto dawdle = [] { return std::this_thread::sleep_for(std::chrono::milliseconds(300)), true; };
    expect_share_of(kmeans(points, plain, one_thread), own_share(ranks),
                    kmeans(ranks, own_rows(ranks), midway(ranks, dawdle)));
  });
}

TEST_P(Job, AnAlarmEndsALongPassAndAStuckCollective) {
  if (GetParam().name.starts_with("callers_nccl")) GTEST_SKIP() << "NCCL alone has no alarm";
  on_every_rank([&](const rank_group& ranks) {
    group_member& member = ranks.member();
    queue on(ranks.how());
    member.watch(on);
    const auto fail_during = [&](const std::function<void()>& others_work) {
      const buffer all = on.zeros<double>(ranks.size());
      const buffer own = on.zeros<double>(1);
      const auto work = [&] {
        member.reduce_scatter(on, all.as<std::int64_t>(), own.as<std::int64_t>(), 1);
        if (is_last(ranks)) throw device_error("a launch failed");
        others_work();
      };
      expect_refusal<device_error>([&] { ranks.together(work); }, "a launch failed" + on_last(ranks));
    };
    fail_during([&] { poll_until([&] { return on.wait(), false; }); });
    fail_during([&] {
      const buffer centers = on.zeros<double>(ranks.size());
      member.all_gather(on, centers.as<double>(), 1);
      on.download(centers.as<double>(), ranks.size());
    });
    expect_still_usable(ranks);
  });
}

}  // namespace
}  // namespace tessera::testing
