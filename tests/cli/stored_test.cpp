// What release 0.1.0 stored still opens. tests/stored/README.md says how the files were made.
#include <tessera/kmeans.hpp>

#include "tests/cli/program.hpp"

namespace tessera::testing {
namespace {

class StoredByFirstRelease : public with_program {
 protected:
  void SetUp() override {
    with_program::SetUp();
    std::filesystem::copy(TESSERA_STORED "/0.1.0", path(""), std::filesystem::copy_options::recursive);
  }
};

TEST_F(StoredByFirstRelease, AModelFolderLabelsItsRowsAsItDid) {
  run("tessera predict model points.csv -o labels.npy --device cpu");
  EXPECT_EQ(numbers("labels.npy"), numbers("model/labels.npy"));

  // The stored names pick the columns out of another layout.
  run("awk -F, -v OFS=, '{print $4, $3, $2, $1}' points.csv >turned.csv");
  run("tessera predict model turned.csv -o turned.npy --device cpu");
  EXPECT_EQ(numbers("turned.npy"), numbers("model/labels.npy"));
}

TEST_F(StoredByFirstRelease, TheSameCommandStillWritesThatModel) {
  run("tessera kmeans points.csv -k 4 --seed 7 --standardize -o again --device cpu");
  for (const std::string name : {"centers.npy", "centers-input-units.npy", "labels.npy"})
    EXPECT_EQ(content("again/" + name), content("model/" + name)) << name;
}

TEST_F(StoredByFirstRelease, ACheckpointGoesOnWhereItStopped) {
  std::vector<std::pair<int, index_t>> iterations;
  const kmeans_model model = kmeans(read_table(path("points.csv")).values,
                                    {.k = 12,
                                     .init = seeding::random,
                                     .refine = false,
                                     .seed = 7,
                                     .restarts = 3,
                                     .checkpoint = {.path = path("checkpoint"), .resume = true},
                                     .on_progress =
                                         [&](const kmeans_progress& now) {
                                           if (now.at == kmeans_progress::stage::iterating)
                                             iterations.emplace_back(now.restart, now.done);
                                           return true;
                                         }},
                                    {device::cpu()});
  EXPECT_THAT(iterations.at(0), ::testing::Pair(1, 3));
  EXPECT_EQ(model.inertia, 51339.378287911255);
}

TEST_F(StoredByFirstRelease, TheProgramResumesACheckpoint) {
  const std::string fit = "tessera kmeans points.csv -k 12 --init random --no-refine --seed 7 --restarts 3";
  run("mkdir resumed; mv checkpoint resumed; " + fit + " --device cpu -o resumed --resume");
  run(fit + " --device cpu -o whole");
  EXPECT_EQ(content("resumed/centers.npy"), content("whole/centers.npy"));
}

}  // namespace
}  // namespace tessera::testing
