// The methods, a range of k, and standardizing.
#include <random>

#include <nlohmann/json.hpp>
#include <tessera/kmeans.hpp>
#include <tessera/options.hpp>

#include "tests/cli/program.hpp"

namespace tessera::testing {
namespace {

using nlohmann::json;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

class Methods : public with_program {
 protected:
  /// Four blobs, which the scale of the second column hides.
  void SetUp() override {
    with_program::SetUp();
    std::mt19937 random(1);
    std::uniform_real_distribution<double> noise(-1, 1);
    for (int row = 0; row < 400; ++row) {
      values_.push_back(10 * (row % 2) + noise(random));
      values_.push_back(1e6 + 1000 * (10 * (row & 2) + 2 * noise(random)));
    }
    write_table(path("x.csv"), points(), {.column_names = {"near", "far"}});
  }

  matrix_view points() const { return {values_.data(), 400, 2}; }
  json summary() const { return json::parse(content("out/summary.json")); }
  std::string fit(const std::string& flags) const {
    return run("tessera kmeans x.csv --device cpu -o out " + flags);
  }

 private:
  std::vector<double> values_;
};

TEST_F(Methods, EachFlagReachesTheLibrary) {
  std::set<std::pair<double, int>> results;
  for (const auto& [flags, options] : std::vector<std::pair<std::string, kmeans_options>>{
           {"", {.k = 30}},
           {"--no-refine", {.k = 30, .refine = false}},
           {"--method bisecting", {.k = 30, .method = method::bisecting}},
           {"--method minibatch --passes 7", {.k = 30, .method = method::minibatch, .passes = 7}}}) {
    fit("-k 30 " + flags);
    const kmeans_model model = kmeans(points(), options, {device::cpu()});
    EXPECT_EQ(numbers("out/centers.npy"), flat(model.centers)) << flags;
    EXPECT_EQ(summary()["iterations"], model.iterations) << flags;
    EXPECT_EQ(summary()["method"], to_string(options.method));
    results.emplace(model.inertia, model.iterations);
  }
  EXPECT_EQ(results.size(), 4);
}

TEST_F(Methods, ARangeOfKWritesTheSuggestedModel) {
  const std::string said = fit("-k 1:6 --standardize --plot out/plot.svg");
  EXPECT_THAT(said, ::testing::ContainsRegex("\n +1 +800 +- +-\n.*\n +4 [ .0-9]+<- suggested\n +5 "));
  EXPECT_THAT(content("out/plot.svg"), HasSubstr("suggested k = 4"));
  const json facts = summary();
  ASSERT_EQ(facts["tried"].size(), 6);
  EXPECT_TRUE(facts["tried"][0]["silhouette"].is_null());
  EXPECT_EQ(facts["k"], 4);
  EXPECT_EQ(facts["tried"][3]["inertia"], facts["inertia"]);
  const std::string centers = content("out/centers.npy");
  fit("-k 4 --standardize");
  EXPECT_EQ(content("out/centers.npy"), centers);
}

TEST_F(Methods, StandardizingIsKeptForPredict) {
  fit("-k 4 --standardize");
  const column_scaling scaling = kmeans(points(), {.k = 1, .standardize = true}, {device::cpu()}).scaling;
  EXPECT_EQ(summary()["standardized"], (json{{"means", scaling.means}, {"deviations", scaling.deviations}}));

  const std::vector<double> labels = numbers("out/labels.npy");
  const std::vector<double> values = numbers("x.csv");
  std::vector<double> means(8);
  for (std::size_t i = 0; i < values.size(); ++i)
    means[2 * static_cast<int>(labels[i / 2]) + i % 2] += values[i] / 100;
  EXPECT_THAT(numbers("out/centers-input-units.npy"), Pointwise(DoubleNear(1e-6), means));

  run("tessera convert x.csv swapped.csv --columns far,near && tessera predict out swapped.csv -o "
      "labels.npy");
  EXPECT_EQ(content("labels.npy"), content("out/labels.npy"));

  json damaged = summary();
  damaged["standardized"]["deviations"][1] = 0;
  save("out/summary.json", damaged.dump());
  refused("tessera predict out x.csv -o more.npy",
          "summary.json: standardized must hold 2 means and 2 deviations");
  fit("-k 4");
  EXPECT_FALSE(std::filesystem::exists(path("out/centers-input-units.npy")));
}

TEST_F(Methods, RefusalsNameTheFlags) {
  for (const auto& [flags, message] : std::vector<std::pair<std::string, std::string>>{
           {"-k 5:2", "-k: '2' is not a whole number from 5"},
           {"-k 2:", "-k: '' is not a whole number"},
           {"-k 2:401", "x.csv: -k A:B goes up to 401"},
           {"-k 2:4 --init x.csv", "-k A:B cannot go with --init FILE"},
           {"-k 2:4 --resume", "--resume cannot go with -k A:B"},
           {"--init x.csv --restarts 2", "--restarts cannot go with --init FILE"},
           {"--init x.csv --method bisecting", "--method bisecting cannot go with --init FILE"},
           {"-k 2 --passes 3", "--passes cannot go with --method lloyd"},
           {"-k 2 --method elkan", "--method: "}})
    refused("tessera kmeans x.csv --device cpu -o out " + flags, message);
}

TEST_F(Methods, EachOptionOfTheTableHasItsFlag) {
  const std::string help = run("tessera kmeans --help");
  for (const option_info& option : kmeans_option_table())
    EXPECT_THAT(help, HasSubstr(std::string(option.flag.substr(0, option.flag.find(' ')))));
}

TEST_F(Methods, AdviceOnWeightsAndCentersCanBeFollowed) {
  save("w.csv", "weight\n1,5\n2,5\n");
  for (const std::string use :
       {"kmeans x.csv -k 2 -o out --weights w.csv", "predict w.csv x.csv -o labels.npy"})
    refused("tessera " + use, "pass this file through tessera convert");
}

}  // namespace
}  // namespace tessera::testing
