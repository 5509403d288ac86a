// Tests of `Job` run on every way to form a group: each test program lists its own.
#pragma once
#include <functional>
#include <string>

#include <tessera/ranks.hpp>

#include "host/comm/group_member.hpp"
#include "host/runtime/index_range.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {

using rank_work = std::function<void(const rank_group&)>;

struct launcher {
  std::string name;
  int gpus;  ///< that it needs
  std::function<void(const rank_work&)> run;
};

inline std::string launcher_name(const ::testing::TestParamInfo<launcher>& test) { return test.param.name; }
inline std::ostream& operator<<(std::ostream& out, const launcher& each) { return out << each.name; }

class Job : public ::testing::TestWithParam<launcher> {
 protected:
  void SetUp() override {
    if (std::ssize(list_gpus()) >= GetParam().gpus) return;
    ASSERT_FALSE(gpu_required()) << "TESSERA_REQUIRE_GPU=1, but there are too few GPUs";
    GTEST_SKIP() << "needs " << GetParam().gpus << " GPUs";
  }
  static bool on_gpu() { return GetParam().gpus > 0; }
  static void on_every_rank(const rank_work& work) { GetParam().run(work); }
};

inline const execution one_thread{.device = device::cpu(), .threads = 1};

inline bool is_last(const rank_group& ranks) { return ranks.rank() == ranks.size() - 1; }

/// Shares that grow with the rank. Among three or more, rank 1 has none.
inline index_range uneven_share(index_t total, const rank_group& ranks) {
  const auto start = [&](index_t rank) {
    if (rank == 1 && ranks.size() > 2) rank = 2;
    return total * rank * rank / ranks.size() / ranks.size();
  };
  return {start(ranks.rank()), start(ranks.rank() + 1) - start(ranks.rank())};
}

inline matrix_view rows_in(const matrix& points, index_range rows) {
  return points.view().slice(rows.first, rows.count);
}

/// `whole` has the labels of all rows, and `own` those of `rows`.
inline void expect_share_of(kmeans_model whole, index_range rows, const kmeans_model& own) {
  whole.labels = {whole.labels.begin() + rows.first, whole.labels.begin() + rows.end()};
  expect_same_bits(own, whole);
}

/// A path that is the same on all ranks. Rank 0 removes the file.
class shared_file {
 public:
  explicit shared_file(const rank_group& ranks) : owner_(ranks.rank() == 0) {
    ranks.together([&] { path += std::to_string(ranks.member().gather(std::vector{getpid()}).front()); });
  }
  ~shared_file() {
    if (owner_) std::remove(path.c_str());
  }

  std::string path = std::filesystem::temp_directory_path() / "tessera-ranks-";

 private:
  bool owner_;
};

}  // namespace tessera::testing
