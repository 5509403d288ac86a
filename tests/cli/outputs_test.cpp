// Outputs that are streams, or that lie among the inputs; and options that would have no effect.
#include "tests/cli/program.hpp"

namespace tessera::testing {
namespace {

class Outputs : public with_program {
 protected:
  void SetUp() override {
    with_program::SetUp();
    save("x.csv", "a,b\n0,5\n1,5\n9,0\n");
    run("tessera convert x.csv x.npy; tessera kmeans x.csv -k 2 -o model --device cpu");
  }
};

TEST_F(Outputs, StandardOutputKeepsTheShellsPlace) {
  run("{ echo top; tessera convert x.npy /dev/stdout; echo end; } >log");
  EXPECT_EQ(content("log"), "top\n0,5\n1,5\n9,0\nend\n");
}

TEST_F(Outputs, APlotOnStandardOutputIsAllThatIsThere) {
  run("tessera kmeans x.npy -k 2 -o a --device cpu --plot a.svg");
  run("tessera kmeans x.npy -k 2 -o b --device cpu --plot /dev/stdout >b.svg");
  EXPECT_EQ(content("b.svg"), content("a.svg"));
}

TEST_F(Outputs, TwoCannotShareAStream) {
  refused("tessera predict model x.npy -o /dev/stdout --distances /dev/fd/1", "two outputs have this name");
}

TEST_F(Outputs, AClosedPipeLeavesNothingBehind) {
  run("yes 1,2 | head -n 300000 >long.csv");
  const auto before = listing();
  EXPECT_EQ(run("tessera predict model long.csv -o /dev/stdout --distances d.npy --device cpu | head -c 0"),
            "");
  EXPECT_EQ(listing(), before);
}

TEST_F(Outputs, NoneBecomesAPartOfTheInput) {
  run("mkdir parts; cp x.npy parts");
  refused("tessera kmeans parts -k 2 -o parts/model/", "would become a part of the input");
  refused("tessera predict model parts -o parts/labels.npy", "would become a part of the input");
  refused("tessera kmeans parts -k 2 -o parts", "would become a part of the input");
  refused("tessera kmeans parts -k 2 -o out --plot parts/a.svg", "would become a part of the input");
  refused("tessera predict model parts -o y.npy --distances parts/d.npy", "would become a part of the input");
  run("tessera convert parts parts/_all.npy");
}

TEST_F(Outputs, WritersOfOneHdf5FileTakeTurns) {
  if (!WITH_HDF5) GTEST_SKIP() << "this build has no HDF5";
  run("seq 200000 >long.csv; tessera convert long.csv long.npy");
  auto expected = listing();
  expected.insert("f.h5");
  EXPECT_EQ(run("for name in a b c d; do tessera convert long.npy f.h5:/$name >/dev/null & done; wait"), "");
  for (const std::string name : {"a", "b", "c", "d"}) EXPECT_EQ(numbers("f.h5:/" + name).size(), 200000U);
  EXPECT_EQ(listing(), expected);
}

TEST_F(Outputs, CentersOfAnotherRunAreRefused) {
  run("tessera kmeans x.csv -k 2 --standardize -o other --device cpu; cp other/centers.npy model");
  refused("tessera predict model x.csv -o y.npy", "not the centers that summary.json describes");
  run("sed -i /centers_checksum/d model/summary.json; tessera predict model x.csv -o y.npy --device cpu");
}

TEST_F(Outputs, ListEachPartWithItsRows) {
  run("mkdir parts; cp x.npy parts/10.npy; echo 4,4 >parts/2.csv");
  EXPECT_THAT(run("tessera info parts"),
              ::testing::HasSubstr("part:      2.csv, 1 row\npart:      10.npy, 3 rows\n"));
  EXPECT_THAT(
      run("tessera kmeans parts -k 2 -o out --device cpu; tr -d ' \\n' <out/summary.json"),
      ::testing::HasSubstr(R"("inputs":[{"path":"parts/2.csv","rows":1},{"path":"parts/10.npy","rows":3}])"));
}

TEST_F(Outputs, NoOptionIsIgnored) {
  refused("tessera predict model x.csv --columns b,a -o y.npy", "'b' stands in place of 'a'");
  refused("tessera convert x.npy y.npy --skip-lines 1", "are for text, but this is npy");
  refused("tessera convert x.csv y.npy --header --no-header", "either --header or --no-header");
  refused("tessera kmeans x.npy -k 0 --init x.npy -o out", "-k is 0");
}

}  // namespace
}  // namespace tessera::testing
