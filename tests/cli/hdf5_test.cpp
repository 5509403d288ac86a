// HDF5 files that several names or several runs share, and HDF5 when memory or the disk is short.
#include "tests/cli/faults.hpp"
#include "tests/io/hdf5_maker.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

class Hdf5Commands : public with_program {};

TEST_F(Hdf5Commands, AnInputBehindALinkIsNoOutput) {
  hdf5_maker(path("scan.h5")).counting("x", {4}, {});
  hdf5_maker(path("master.nxs")).link("entry", "scan.h5").joined("view", {"scan.h5"}, 4);
  const std::string before = content("scan.h5");
  for (const std::string input : {"master.nxs:/entry/x", "master.nxs:/view"})
    for (const char* command : {"convert", "transpose"})
      refused(formatted("tessera {} {} scan.h5:/x", command, input), "scan.h5:/x: this is also an input");
  refused("tessera transpose scan.h5 master.nxs:/entry/y", "is a link into 'scan.h5'");
  EXPECT_TRUE(content("scan.h5") == before);
}

TEST_F(Hdf5Commands, RunsThatTakeTwoFilesInOppositeOrderBothEnd) {
  run("seq 200000 >x.csv; tessera convert x.csv a.h5:/x; cp a.h5 b.h5; tessera convert x.csv x.npy");
  save("centers.csv", "0\n9\n");
  const std::string predict = "timeout 100 tessera predict centers.csv x.npy --device cpu --threads 1 ";
  const auto together = [&](const std::string& one, const std::string& other) {
    run(formatted("{} & {} && wait $!", one, other));
  };
  for (int round = 0; round < 3; ++round) {
    together(predict + "-o a.h5:/l --distances b.h5:/d", predict + "-o b.h5:/l --distances a.h5:/d");
    together("timeout 100 tessera convert a.h5:/x b.h5:/y", "timeout 100 tessera convert b.h5:/x a.h5:/y");
  }
  for (const char* name : {"l", "d", "y"})
    EXPECT_TRUE(numbers(formatted("a.h5:/{}", name)) == numbers(formatted("b.h5:/{}", name))) << name;
}

TEST_F(Hdf5Commands, SmallChunksAndManyPartsTakeLittleMemory) {
  if (!full_size) GTEST_SKIP() << "AddressSanitizer needs more memory than the limit";
  hdf5_maker(path("chunks.h5")).counting("x", {40000, 2}, {{1, 2}});
  hdf5_maker(path("part.h5")).counting("x", {2, 2}, {});
  create_directory(path("parts"));
  for (int i = 0; i < 400; ++i) copy_file(path("part.h5"), path(formatted("parts/{}.h5", i)));
  const std::string within = "ulimit -d 100000; tessera ";
  const std::string budget = " --memory 20M --threads 1 --device cpu";
  EXPECT_THAT(run(within + "kmeans chunks.h5 -k 2 -o a" + budget), ::testing::HasSubstr("40000 x 2 in"));
  EXPECT_THAT(run(within + "kmeans parts -k 2 -o b" + budget), ::testing::HasSubstr("800 x 2 in"));
  run(within + "transpose chunks.h5 t.npy --axes 0,1" + budget);
  EXPECT_TRUE(numbers("t.npy") == numbers("chunks.h5"));
}

class Hdf5Faults : public with_faults {};

TEST_F(Hdf5Faults, AFileSystemWithoutLocksGivesNoWrongValue) {
  hdf5_maker(path("a.h5")).counting("x", {2}, {}, 1);
  hdf5_maker(path("view.h5")).joined("x", {"a.h5"}, 2);
  const std::string convert = injecting({"flock:error=ENOLCK"}) + "tessera convert ";
  EXPECT_EQ(run(convert + "a.h5 b.h5 && " + convert + "b.h5 /dev/stdout"), "1\n2\n");
  refused(convert + "view.h5 c.npy", "source a.h5:/x: HDF5 failed: No locks available");
  EXPECT_EQ(run("HDF5_USE_FILE_LOCKING=FALSE " + convert + "view.h5 /dev/stdout"), "1\n2\n");
}

TEST_F(Hdf5Faults, AFullDiskAtAnyWriteIsAnErrorAndKeepsTheFile) {
  run("printf '1,2\\n3,4\\n' >x.csv; tessera convert x.csv x.npy; tessera convert x.npy old.h5:/a");
  for (const char* command : {"convert x.npy o.h5:/g/b", "transpose x.npy o.h5:/a", "convert x.npy new.h5"}) {
    int nth = 1;
    for (;; ++nth) {
      const std::string script =
          formatted("{}tessera {}", injecting({formatted("pwrite64:error=ENOSPC:when={}+", nth)}), command);
      if (shell("cp old.h5 o.h5; " + script).status == 0) break;
      refused(script, "cannot write: No space left on device");
      ASSERT_TRUE(content("o.h5") == content("old.h5"));
      ASSERT_LT(nth, 50);
    }
    EXPECT_GT(nth, 2) << command;
  }
}

}  // namespace
}  // namespace tessera::testing
