// The real program, under the real launcher.
#include "tests/cli/program.hpp"
#include "host/runtime/format.hpp"

#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

using ::testing::HasSubstr;

class Launched : public with_program {
 protected:
  void SetUp() override {
    with_program::SetUp();
    for (int row = 0; row < 300; ++row)
      table_ += formatted("{},{}\n", row * row % 101, row % 50 == 7 ? "" : std::to_string(row % 13));
    save("x.csv", table_);
    run("tessera convert x.csv x.npy --drop-missing");
  }

  static std::string on(int ranks, const std::string& arguments) {
    return formatted("'{}' -q -n {} tessera {}", TESSERA_MPIRUN, ranks, arguments);
  }

  void expect_same_model(const std::string& a, const std::string& b) const {
    for (const char* name : {"/centers.npy", "/labels.npy"})
      EXPECT_TRUE(content(a + name) == content(b + name)) << name;
  }

  std::string table_ = "a,b\n";
};

TEST_F(Launched, RanksGiveTheFilesOfOneProcess) {
  for (const std::string input : {"x.npy", "x.csv --drop-missing"}) {
    run("tessera kmeans -k 5 --device cpu -o one " + input);
    const std::string said = run(on(3, "kmeans -k 5 --device cpu -o three " + input));
    EXPECT_EQ(said.find("clusters"), said.rfind("clusters")) << said;
    EXPECT_THAT(said, HasSubstr("294 x 2 in 5 clusters"));
    expect_same_model("one", "three");
  }
  EXPECT_THAT(content("three/summary.json"),
              ::testing::AllOf(HasSubstr("\"processes\": 3"), HasSubstr("\"dropped_rows\": 6")));
  EXPECT_EQ(run("ls -A three"), "centers.npy\nlabels.npy\nsummary.json\n");

  run("tessera predict one x.csv --drop-missing --device cpu -o l1.csv --distances d1.npy");
  run(on(4, "predict one x.csv --drop-missing --device cpu -o l4.csv --distances d4.npy"));
  EXPECT_EQ(content("l1.csv"), content("l4.csv"));
  EXPECT_TRUE(content("d1.npy") == content("d4.npy"));
}

TEST_F(Launched, RanksDrawThePlotOfOneProcess) {
  const std::string job = "kmeans x.csv --drop-missing -k 2:4 --standardize --device cpu ";
  run("tessera " + job + "-o one --plot one.svg");
  run(on(3, job + "-o three --plot three.svg"));
  expect_same_model("one", "three");
  EXPECT_TRUE(content("one.svg") == content("three.svg"));
}

TEST_F(Launched, HelpAndVersionStartNoMpi) {
  EXPECT_THAT(run("SLURM_STEP_NUM_TASKS=4 tessera kmeans --help"), HasSubstr("--max-iter"));
  save("job.sh", "tessera --version && tessera kmeans x.npy -k 2 --device cpu -o m");
  EXPECT_THAT(run(formatted("'{}' -q -n 2 sh job.sh", TESSERA_MPIRUN)), HasSubstr("in 2 clusters"));
}

TEST_F(Launched, RanksMayHaveNoRows) {
  save("two.csv", "1.5\n7\n");
  run(on(4, "kmeans two.csv --init two.csv --device cpu -o out"));
  EXPECT_THAT(numbers("out/labels.npy"), ::testing::ElementsAre(0, 1));
}

TEST_F(Launched, SeveralGpusGiveTheSameFiles) {
  if (list_gpus().size() < 2) GTEST_SKIP() << "needs 2 GPUs";
  const std::string job = "kmeans x.npy -k 5 --max-iter 3 ";
  run("tessera " + job + "--device cpu -o one");
  EXPECT_THAT(run("tessera " + job + "--device cuda -o threads"), HasSubstr("on cuda:0,1"));
  run(on(2, job + "--device cuda -o processes"));
  expect_same_model("one", "threads");
  expect_same_model("one", "processes");
}

TEST_F(Launched, OneRanksBadInputIsOneLineAndLeavesNothing) {
  save("word.csv", table_ + "1,oops\n");
  refused(on(3, "kmeans word.csv -k 2 --drop-missing --device cpu -o out"), "'oops'");
  save("infinite.csv", table_ + "1,inf\n");
  std::string alone = shell("tessera kmeans infinite.csv -k 2 --drop-missing --device cpu -o out").output;
  alone.pop_back();
  refused(on(3, "kmeans infinite.csv -k 2 --drop-missing --device cpu -o out"), alone + " (on rank 2 of 3)");
  refused(on(2, "kmeans x.npy -k 999 --device cpu -o out"), "x.npy: k is 999");
  refused(on(2, "kmeans x.npy -k 2 --device cpu -o x.csv/out"), "cannot create the folder");
  refused(on(1, "kmeans x.npy -k 2 -o out : -n 1 tessera kmeans x.npy -k 3 -o out"),
          "the ranks disagree on the arguments");
}

TEST_F(Launched, OtherCommandsRunOnceAndTheProgramNeedsNoMpi) {
  EXPECT_EQ(run(on(2, "info x.npy")), run("tessera info x.npy"));
  EXPECT_THAT(run(formatted("ldd '{}'", TESSERA_BINARY)),
              ::testing::Not(::testing::ContainsRegex("libmpi|libnccl")));
}

}  // namespace
}  // namespace tessera::testing
