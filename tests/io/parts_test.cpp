// Inputs of many files.
#include <numeric>

#include "host/runtime/format.hpp"
#include "tests/io/file_limit.hpp"
#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Parts : public with_scratch {
 protected:
  /// Part i holds 2 i and 2 i + 1.
  std::filesystem::path make_parts(const std::string& ending, int count) const {
    const std::filesystem::path folder = path("parts" + ending);
    create_directory(folder);
    for (int i = 0; i < count; ++i) {
      const std::vector<float> values = {2.0F * i, 2.0F * i + 1};
      write_table(folder / formatted("emb_{}{}", i, ending), {values.data(), 2, 1});
    }
    return folder;
  }

  static std::vector<double> values_of(file_source& source) {
    matrix values(source.shape().type, source.shape().rows, 1);
    source.read(0, values.rows(), values.data(), nullptr);
    return flat(values);
  }
};

TEST_F(Parts, JoinInNaturalOrder) {
  const std::vector<std::string> ordered = {
      "1.csv",     "02.csv",     "2.csv",      "10.csv", "99999999999999999999999.csv",
      "a2-b9.csv", "a2-b10.csv", "a10-b1.csv", "b.csv"};
  for (const std::string& name : ordered) save(name, "1\n");
  const file_source source({path("")});
  std::vector<std::string> found;
  for (const table* part : source.files()) found.push_back(part->path.filename());
  EXPECT_EQ(found, ordered);
  EXPECT_TRUE(source.files().front()->notes.empty());
}

TEST_F(Parts, AWildcardsOrderIsKeptWithANote) {
  const auto folder = make_parts(".npy", 11);
  file_source source({folder / "emb_1.npy", folder / "emb_10.npy", folder / "emb_2.npy"});
  EXPECT_THAT(values_of(source), ElementsAre(2, 3, 20, 21, 4, 5));
  EXPECT_THAT(source.files().front()->notes, ElementsAre(HasSubstr("emb_10.npy before emb_2.npy")));
}

TEST_F(Parts, ARefusalIsLocatedInItsFile) {
  const auto first = save("a.csv", "who,x,y\np,1,2\n");
  const auto second = save("b.csv", "who,x,y\nq,,4\nr,5,6\n");
  const auto weights = save("w.txt", "1\n2\n3\n");
  const file_source source({first, second}, {.reading = {.drop_missing = true}, .weights = weights});
  const auto locate = [&](const error_fields& refused) { return source.locate(refused).value(); };
  const auto [fields, words] = locate({errc::not_finite, "points", 1, 1});
  EXPECT_EQ(words.text(), second.string() + ": row 1, column 2 ('y')");
  EXPECT_THAT(fields, ::testing::FieldsAre(errc::not_finite, "points", 1, 2, second.string()));
  EXPECT_EQ(locate({.argument = "points"}).text.text(), first.string() + " and 1 more");
  EXPECT_EQ(locate({.argument = "weights", .row = 1}).text.text(), weights.string() + ": row 2");
  EXPECT_EQ(locate({.argument = "weights"}).text.text(), weights.string());
  EXPECT_FALSE(source.locate({.argument = "initial_centers"}));
}

TEST_F(Parts, MayOutnumberTheOpenFiles) {
  constexpr int count = 150;
  std::vector<double> expected(2 * count);
  std::ranges::iota(expected, 0);
  for (const std::string ending : {".npy", ".npy.gz", ".csv", ".fvecs", ".fbin", ".idx", ".seq", ".h5"}) {
    if (ending == ".h5" && !WITH_HDF5) continue;
    const auto folder = make_parts(ending, count);
    const file_limit few(70);
    for (const std::size_t memory : {0, 2}) {  // the second spills every part that is decoded
      file_source source({folder}, {.memory = memory, .scratch = path("")});
      for (int pass = 0; pass < 2; ++pass) EXPECT_EQ(values_of(source), expected) << ending;
    }
  }
}

TEST_F(Parts, OneThatIsReplacedWhileClosedIsRefused) {
  const auto folder = make_parts(".npy", 40);
  file_source source({folder});
  const std::vector<float> others = {-1, -2};
  write_table(folder / "emb_30.npy", {others.data(), 2, 1});
  EXPECT_THAT(refusal([&] { values_of(source); }), HasSubstr("emb_30.npy: the file has changed"));
}

}  // namespace
}  // namespace tessera::testing
