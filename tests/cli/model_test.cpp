// The library and the program read each other's model folders.
#include <cmath>

#include <tessera/model_io.hpp>

#include "tests/cli/program.hpp"

namespace tessera::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ModelFolder : public with_program {
 protected:
  void SetUp() override {
    with_program::SetUp();
    std::filesystem::copy(TESSERA_STORED "/0.1.0", path(""), std::filesystem::copy_options::recursive);
    points = read_table(path("points.csv")).values;
  }

  matrix points;
  const execution cpu = {device::cpu()};
};

TEST_F(ModelFolder, EveryFieldSurvives) {
  const std::vector<double> weights(points.rows(), 0.1);
  const kmeans_model model = kmeans(points,
                                    {.k = 1,
                                     .last_k = 4,
                                     .metric = metric::cosine,
                                     .standardize = true,
                                     .record_errors = true,
                                     .weights = weights},
                                    cpu);
  tessera::save(path("new/out"), model, {.method = method::lloyd, .seed = ~std::uint64_t{0}});
  stored_model loaded = load(path("new/out"));
  const auto fields = [](const kmeans_model& m) {
    return std::tuple(flat(m.centers), m.labels, m.sizes, m.inertia, m.iterations, m.converged, m.metric,
                      to_string(m.device), m.seed_seconds, m.iterate_seconds, m.weights, m.scaling.means,
                      m.scaling.deviations, m.errors, m.tried.back().silhouette);
  };
  EXPECT_EQ(fields(loaded), fields(model));
  EXPECT_TRUE(std::isnan(loaded.tried.at(0).silhouette));
  EXPECT_EQ(loaded.origin.seed, ~std::uint64_t{0});
  EXPECT_FALSE(loaded.origin.columns);
  EXPECT_EQ(predict(points, loaded, cpu), model.labels);
  EXPECT_TRUE(load(path("new/out"), {.labels = false}).labels.empty());

  kmeans_model further = model;
  partial_fit(further, points.view().slice(0, 30), {}, cpu);
  partial_fit(loaded, points.view().slice(0, 30), {}, cpu);
  EXPECT_EQ(flat(loaded.centers), flat(further.centers));
}

TEST_F(ModelFolder, TheProgramPredictsWithWhatTheLibrarySaved) {
  file_source rows({path("points.csv")}, {.reading = {.columns = {"mass", "width"}}});
  tessera::save(path("out"), kmeans(rows, {.k = 3, .standardize = true}, cpu), origin_of(rows));
  run("tessera predict out points.csv -o named.npy --device cpu");
  EXPECT_EQ(content("named.npy"), content("out/labels.npy"));

  tessera::save(path("out"), kmeans(points, {.k = 3, .metric = metric::manhattan}, cpu));
  run("tessera predict out points.csv -o plain.npy --device cpu");
  EXPECT_EQ(content("plain.npy"), content("out/labels.npy"));
  EXPECT_EQ(run("ls -A out"), "centers.npy\nlabels.npy\nsummary.json\n");
}

TEST_F(ModelFolder, LoadingAndSavingChangesNoByteOfWhatTheProgramWrote) {
  run("echo 1,ash,,2 >>points.csv");
  run("tessera kmeans points.csv -k 1:3 --standardize --drop-missing --dtype float32 -o out --device cpu");
  const stored_model model = load(path("out"));
  EXPECT_EQ(model.labels.back(), -1);
  tessera::save(path("copy"), model);
  run("diff -r out copy");
}

TEST_F(ModelFolder, OneOfTheFirstReleaseLoadsWhole) {
  stored_model model = load(path("model"));
  EXPECT_EQ(model.inertia, 72.29756450079064);
  EXPECT_THAT(model.weights, ElementsAre(43, 23, 18, 36));
  EXPECT_EQ(model.origin.seed, 7U);
  EXPECT_THAT(model.origin.columns->used, ElementsAre(0, 2, 3));
  EXPECT_EQ(predict(points, model, cpu), model.labels);
  partial_fit(model, points, {}, cpu);
  EXPECT_EQ(model.iterations, 2);
}

TEST_F(ModelFolder, LabelsCanBeStreamedIntoIt) {
  const model_folder folder{path("out")};
  output_files outputs(folder.files(), {}, folder.path);
  const auto write = outputs.open_table(folder.labels, {dtype::int32, points.rows(), 1}, {.as_vector = true});
  const auto take = [&](index_t, std::span<const label_t> piece) { write({piece, 1}); };
  const kmeans_model model = kmeans(points, {.k = 3, .on_labels = take}, cpu);
  EXPECT_THAT(refusal([&] { take(0, std::vector{0}); }), HasSubstr("but 0 x 1 int32 remain"));
  tessera::save(outputs, folder, model);
  outputs.commit();
  EXPECT_EQ(load(folder.path).labels, predict(points, model, cpu));
}

TEST_F(ModelFolder, AFailureLeavesTheEarlierModel) {
  const kmeans_model model = kmeans(points, {.k = 2}, cpu);
  const auto before = listing();
  EXPECT_THAT(refusal([&] { tessera::save(path("absent/out"), kmeans_model{}); }), HasSubstr("no centers"));
  {
    const model_folder folder{path("model")};
    output_files outputs(folder.files(), {}, folder.path);
    tessera::save(outputs, folder, model);
    EXPECT_THAT(refusal([&] { tessera::save(folder.path, model); }), HasSubstr("another run is writing"));
    outputs.open_table(path("model/more.npy"), {dtype::int32, 5, 1});
    EXPECT_THAT(refusal([&] { outputs.commit(); }), HasSubstr("5 rows are missing"));
  }
  EXPECT_EQ(listing(), before);
  EXPECT_EQ(load(path("model")).centers.rows(), 4);
}

TEST_F(ModelFolder, NoFileOfAnEarlierModelStays) {
  save("model/notes.txt", "mine");
  kmeans_model model = kmeans(points, {.k = 2}, cpu);
  model.labels.clear();
  tessera::save(path("model"), model);
  EXPECT_EQ(run("ls -A model"), "centers.npy\nnotes.txt\nsummary.json\n");
  EXPECT_TRUE(load(path("model")).labels.empty());
}

}  // namespace
}  // namespace tessera::testing
