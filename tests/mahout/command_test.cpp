#include <cmath>
#include <random>

#include <tessera/mahout.hpp>

#include "host/mahout/reservoir.hpp"
#include "tests/mahout/hadoop.hpp"
#include "tests/mahout/results.hpp"

namespace tessera::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

rows centers_in(const fs::path& folder) {
  rows centers;
  for (const mahout::cluster& each : clusters_by_id(folder)) centers.push_back(each.center.values);
  return centers;
}

/// The cluster id and the distance of each point.
rows points_in(const fs::path& folder) {
  rows points;
  for (const auto& [key, value] : records_in(folder))
    points.push_back({static_cast<double>(io::load_big_endian<std::int32_t>(key.data())),
                      std::stod(std::string(mahout::decode_point(value).properties.at(0).second))});
  return points;
}

TEST(MahoutSeeds, AreTheRowsThatMahoutDraws) {
  EXPECT_THAT(mahout::draw_rows(300, 20, 42),
              ::testing::ElementsAre(113, 187, 90, 101, 56, 253, 34, 102, 162, 186, 118, 269, 244, 163, 27,
                                     257, 194, 81, 38, 19));
  EXPECT_THAT(mahout::draw_rows(2, 2147483647, -1), ::testing::ElementsAre(0, 1));
}

class MahoutRules : public with_program_on_each_device {};
TESSERA_ON_EACH_DEVICE(MahoutRules);

TEST_P(MahoutRules, AnEmptyClusterStays) {
  save("x.seq", hadoop::vectors({{0}, {1}, {2}, {10}, {11}, {12}}).bytes);
  save("start", hadoop::canopies({{1}, {11}, {1000}}));
  run(kmeans("-i x.seq -c start -o out -x 9 -cl"));
  EXPECT_EQ(centers_in(path("out/clusters-1-final")), (rows{{1}, {11}, {1000}}));
  EXPECT_EQ(points_in(path("out/clusteredPoints")), (rows{{0, 1}, {0, 0}, {0, 1}, {1, 1}, {1, 0}, {1, 1}}));
}

TEST_P(MahoutRules, HardInputsEndAtTheirCenters) {
  struct example {
    rows points;
    rows start;
    rows centers;
  };
  const auto wide = [](double fill) { return std::vector<double>(100, fill); };
  constexpr double far = 1e6;
  const std::vector<example> examples = {
      {{wide(0), wide(1), wide(10), wide(11)}, {wide(0), wide(10)}, {wide(0.5), wide(10.5)}},
      {{{-far}, {1 - far}, {far}, {far + 1}, {far + 10}, {far + 11}},
       {{-far}, {far}, {far + 10}},
       {{0.5 - far}, {far + 0.5}, {far + 10.5}}},
      {rows(50, {7}), {{7}, {7}}, {{7}, {7}}},
      {{{1, 2}, {3, 6}, {8, 1}}, {{0, 0}}, {{4, 3}}},
      {{{5}}, {{4}, {6}}, {{5}, {6}}}};
  for (const auto& [points, start, centers] : examples) {
    save("x.seq", hadoop::vectors(points).bytes);
    save("start", hadoop::canopies(start));
    run("rm -rf out; " + kmeans("-i x.seq -c start -o out -x 1"));
    EXPECT_EQ(centers_in(path("out/clusters-1-final")), centers);
  }
}

TEST_P(MahoutRules, UnderCosineAZeroVectorIsNearEverything) {
  save("x.seq", hadoop::vectors({{1, 0}, {0, 0}, {0, 1}}).bytes);
  save("start", hadoop::canopies({{0, 1}, {1, 0}}, "Cosine"));
  run(kmeans("-i x.seq -c start -o out -x 9 -cl"));
  EXPECT_EQ(centers_in(path("out/clusters-1-final")), (rows{{0, 0.5}, {1, 0}}));
  EXPECT_EQ(points_in(path("out/clusteredPoints")), (rows{{1, 0}, {0, 0}, {0, 0}}));

  save("x.seq", hadoop::vectors({{1, 0}, {-1, 0}}).bytes);
  save("start", hadoop::canopies({{1, 0}}, "Cosine"));
  run(kmeans("-i x.seq -c start -o out -x 9 -cl -ow"));
  EXPECT_EQ(centers_in(path("out/clusters-1-final")), (rows{{0, 0}}));
  EXPECT_EQ(points_in(path("out/clusteredPoints")), (rows{{0, 0}, {0, 0}}));
}

TEST_P(MahoutRules, ASeedCountsOnceMoreForEachTask) {
  fs::create_directory(path("in"));
  save("in/a", hadoop::vectors({{0}, {3}}).bytes);
  save("in/b", hadoop::vectors({{9}, {12}}, hadoop::packing::block).bytes);
  save("zero.seq", hadoop::vectors({{0}}).bytes);
  run(kmeans("-i zero.seq -c seeds -o first -k 5 -x 1"));
  run(kmeans("-i in -c seeds -o tasks -x 1 -cl"));
  run(kmeans("-i in -c first/clusters-0 -o alone -x 1 -cl -xm SEQUENTIAL"));
  EXPECT_EQ(centers_in(path("tasks/clusters-1-final")), rows{{24.0 / 6}});
  EXPECT_EQ(centers_in(path("alone/clusters-1-final")), rows{{24.0 / 5}});
  EXPECT_EQ(points_in(path("tasks/clusteredPoints/part-m-00001")), (rows{{0, 25}, {0, 64}}));
  EXPECT_EQ(records_in(path("alone/clusteredPoints/part-m-0")).size(), 4);
}

TEST_P(MahoutRules, MemoryThreadsDeviceAndCompressionChangeNoByte) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases each run
  rows values(3000, std::vector<double>(12));
  for (std::vector<double>& row : values)
    std::ranges::generate(row, [&] { return std::normal_distribution()(random); });
  save("plain.seq", hadoop::vectors(values, hadoop::packing::none, 100).bytes);
  save("packed.seq", hadoop::vectors(values, hadoop::packing::block, 100).bytes);
  const std::string job = " -k 7 -rs -5 -dm Tanimoto -cd 0 -x 3 -cl -outlierThreshold 0.16";
  run("tessera mahout kmeans --device cpu --threads 1 -i plain.seq -c a/seeds -o a" + job);
  run(kmeans("--threads 3 --memory 200K --scratch . -i packed.seq -c b/seeds -o b" + job));
  run("diff -r a b");
  if (GetParam().is_cuda())
    run("tessera mahout kmeans --device cuda -i plain.seq -c c/seeds -o c" + job + " && diff -r a c");
  EXPECT_THAT(points_in(path("a/clusteredPoints")).size(),
              ::testing::AllOf(::testing::Gt(0), ::testing::Lt(3000)));
}

class MahoutCommand : public with_program {
 protected:
  void SetUp() override {
    with_program::SetUp();
    run("printf '0,1\\n1,1\\n9,0\\n11,0\\n' > x.csv; mkdir in; tessera convert x.csv in/x.seq");
  }
  static std::string kmeans(const std::string& flags) {
    return "tessera mahout kmeans --device cpu -x 9 " + flags;
  }
};

TEST_F(MahoutCommand, ReplacesOnlyAnEarlierRunAndOnlyIfTold) {
  run(kmeans("-i in -c seeds -o out -k 2 -rs 1 -cl") + "; mkdir out/clusters-77; touch out/mine seeds/mine");
  refused(kmeans("-i in -c other -o out -k 2"), "give -ow");
  refused(kmeans("-i in -c seeds -o other -k 2"), "seeds/part-randomSeed: an earlier run left this");
  run(kmeans("-i in -c seeds -o out -k 4 -ow"));
  EXPECT_EQ(run("LC_ALL=C ls -A out seeds"),
            "out:\nclusters-0\nclusters-1-final\nmine\n\nseeds:\nmine\npart-randomSeed\n");
}

TEST_F(MahoutCommand, TheLibraryRunsTheSameJobAndNamesItsOwnOptions) {
  run(kmeans("-i in -c a/seeds -o a -k 2 -rs 1 -cl"));
  const mahout::job_options job = {.input = path("in"),
                                   .output = path("b"),
                                   .clusters = path("b/seeds"),
                                   .k = 2,
                                   .random_seed = 1,
                                   .max_iterations = 9,
                                   .clustering = true};
  const mahout::job_result result = mahout::run_kmeans(job, {.device = device::cpu()});
  EXPECT_EQ(result.distance_measure, mahout::measure_class("SquaredEuclidean"));
  EXPECT_TRUE(fs::exists(path("b/clusters-" + std::to_string(result.iterations) + "-final")));
  run("diff -r a b");
  EXPECT_THAT([&] { mahout::run_kmeans(job); },
              ::testing::ThrowsMessage<input_error>(HasSubstr("give overwrite to")));
}

TEST_F(MahoutCommand, TheLibraryRefusesAnEmptyPath) {
  const mahout::job_options no_output = {
      .input = path("in"), .output = "", .clusters = path("seeds"), .k = 2};
  const mahout::job_options no_seeds = {.input = path("in"), .output = path("out"), .clusters = "", .k = 2};
  EXPECT_THAT([&] { mahout::run_kmeans(no_output); },
              ::testing::ThrowsMessage<input_error>(HasSubstr("output: this must not be empty")));
  EXPECT_THAT([&] { mahout::run_kmeans(no_seeds); },
              ::testing::ThrowsMessage<input_error>(HasSubstr("clusters: this must not be empty")));
}

TEST_F(MahoutCommand, NeverDeletesWhatItReads) {
  run(kmeans("-i in -c seeds -o out -k 2") +
      "; cp in/x.seq out/clusters-0/; ln -s out/clusters-0/x.seq link");
  refused(kmeans("-i in -c in -o out -k 2 -ow"), "in: this lies in the input");
  refused(kmeans("-i in -c seeds -o in/. -k 2 -ow"), "this lies in the input");
  refused(kmeans("-i link -c seeds -o out -k 2 -ow"), "link: the run reads this");
  refused(kmeans("-i in -c out/clusters-0 -o out -ow"), "the run reads this");
  refused(kmeans("-i in -c out/clusters-0 -o other -k 2 -ow"), "would mix");
  refused(kmeans("-i in -c new/clusters-1 -o new -k 2"), "the run writes this folder");
  refused("tessera mahout seqdumper -i in -o in/x.seq", "this is also an input");
}

TEST_F(MahoutCommand, BadInputLeavesTheEarlierRun) {
  run(kmeans("-i in -c seeds -o out -k 2"));
  save("wide", hadoop::canopies({{1, 2, 3}}));
  refused(kmeans("-i in -c wide -o out -ow"), "wide: cluster 0: the dimension is 3, but the input's is 2");
  refused(kmeans("-i in -c in/x.seq -o out -ow"), "must be clusters");
  refused(kmeans("-i x.csv -c seeds -o out -ow"), "x.csv: byte 0: this is not a SequenceFile");
  save("in/y.seq", hadoop::vectors({{1, 2}, {3, NAN}}).bytes);
  refused(kmeans("-i in -c seeds -o out -ow"), "in/y.seq: row 1, column 1");
  for (const double bad : {1e130, -HUGE_VAL}) {
    save("in/y.seq", hadoop::vectors({{1, 2}, {3, bad}}).bytes);
    refused(kmeans("-i in -c seeds -o out -ow -k 6"), "in/y.seq: row 1, column 1");
  }
  save("far", hadoop::canopies({{1, 1e130}}));
  refused(kmeans("-i in/x.seq -c far -o out -ow"), "far: row 0, column 1");
  save("in/y.seq", hadoop::vectors({{1}}).bytes);
  refused(kmeans("-i in -c seeds -o out -ow"), "in/y.seq: the dimension is 1, but in/x.seq has 2");
  save("none.seq", hadoop::vectors({}).bytes);
  refused(kmeans("-i none.seq -c seeds -o out -ow"), "there are no vectors");
}

TEST_F(MahoutCommand, AFailedWriteLeavesNoHalfFolder) {
  save("many.seq", hadoop::vectors(rows(2000, {1, 2})).bytes);
  EXPECT_EQ(shell("ulimit -f 16; " + kmeans("-i many.seq -c seeds -o out -k 1 -cl")).status, 1);
  EXPECT_EQ(run("LC_ALL=C ls -A out"), "_policy\nclusters-0\nclusters-1-final\n");
}

TEST_F(MahoutCommand, TakesHadoopsPropertiesAndRefusesOtherFlags) {
  run(kmeans("-Dmapred.input.dir=in -D mapred.output.dir=out -Dio.sort.mb=9 --tempDir t -c seeds -k 4"));
  EXPECT_EQ(centers_in(path("out/clusters-1-final")), (rows{{0, 1}, {1, 1}, {9, 0}, {11, 0}}));
  EXPECT_THAT(run(kmeans("-i in -c seeds -o again -dm Cosine")), HasSubstr("-dm applies only with -k"));
  refused(kmeans("-i in -o new -conf site.xml"), "-conf: there is no such option");
  refused(kmeans("-i in -c s -o new -k 2 -dm Mahalanobis"), "must be one of SquaredEuclidean");
  refused("tessera mahout kmeans -i in -c s -o new -k 2 -x 0", "--maxIter");
}

TEST_F(MahoutCommand, DumpsPrintMahoutsText) {
  save("start", hadoop::canopies({{0, 1}, {9, 0}}));
  run(kmeans("-i in -c start -o out -cl"));
  EXPECT_EQ(run("tessera mahout seqdumper -i in -q -n 2 -b 9"),
            "Key: 0: Value: {1:1.0}\nKey: 1: Value: {0:1.0,1:\n");
  EXPECT_EQ(run("tessera mahout seqdumper -i out/clusteredPoints -q -c -fa"),
            "Count: 4\n-----Facets---\nKey\t\tCount\n0\t\t2\n1\t\t2\n");
  save("null.seq",
       hadoop::sequence({""}, hadoop::packing::none, 3, "org.apache.hadoop.io.NullWritable").bytes);
  EXPECT_THAT(run("gzip null.seq; tessera mahout seqdumper -i null.seq.gz -q"), HasSubstr("Value: (null)"));
  run("tessera mahout clusterdump -i out/clusters-2-final -o dump.txt");
  EXPECT_EQ(content("dump.txt"), R"({"identifier":"VL-0","r":[{"0":0.5}],"c":[0.5,1.0],"n":2}
{"identifier":"VL-1","r":[{"0":1.0}],"c":[{"0":10.0}],"n":2}
)");
}

}  // namespace
}  // namespace tessera::testing
