// Real files from outside the project, against the EXPECTED.json that lies beside them.
#include <cmath>
#include <numeric>

#include <nlohmann/json.hpp>

#include <tessera/array/file.hpp>

#include "tests/io/scratch.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

void for_each_sample(std::string_view folder, void (*check)(const std::filesystem::path&, const json&)) {
  const json samples = json::parse(std::ifstream(test_data() / "files/EXPECTED.json"));
  int checked = 0;
  for (const auto& sample : samples.items()) {
    if (!sample.key().starts_with(folder)) continue;
    SCOPED_TRACE(sample.key());
    check(test_data() / "files" / sample.key(), sample.value());
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

void check_text(const std::filesystem::path& file, const json& expected) {
  const table result = read_table(file, {.keep_ids = true, .drop_missing = true});
  EXPECT_EQ(std::string(1, result.dialect->delimiter), expected["delimiter"].get<std::string>());
  EXPECT_EQ(std::string(1, result.dialect->decimal), expected["decimal"].get<std::string>());
  EXPECT_EQ(result.dialect->header_line,
            expected["header_line"].is_null() ? 0 : expected["header_line"].get<int>());
  EXPECT_EQ(result.shape, (std::vector<index_t>{expected["rows"], expected["columns"]}));
  ASSERT_EQ(result.columns.used, expected["numeric_columns"].get<std::vector<index_t>>());
  for (std::size_t i = 0; i < expected.value("numeric_names", json()).size(); ++i)
    EXPECT_EQ(result.columns.names[result.columns.used[i]], expected["numeric_names"][i].get<std::string>());

  EXPECT_EQ(result.values.rows(), expected.value("complete_rows", expected["rows"]).get<index_t>());
  const std::vector<double> values = flat(result.values);
  const double sum = expected.value("complete_sum", expected["sum"]);
  EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0), sum, 1e-12 * std::abs(sum));
  if (!expected.contains("first_missing")) return;
  const json& first = expected["first_missing"];
  const index_t line = result.dialect->header_line + 1 + first["row"].get<int>();
  EXPECT_THAT(refusal([&] { read_table(file); }),
              HasSubstr("line " + std::to_string(line) + ", column " + first["column"].dump()));
}

void check_npy(const std::filesystem::path& file, const json& expected) {
  if (expected.contains("refuse")) {
    EXPECT_THAT(refusal([&] { read_table(file); }), HasSubstr(expected["refuse"].get<std::string>()));
    return;
  }
  const any_array array = load_array(file);
  ASSERT_EQ(array.shape(), dims(expected["shape"].get<std::vector<index_t>>()));
  EXPECT_EQ(flat(matrix({array.raw().owner, array.raw().data}, array.type(), expected["values"].size(), 1)),
            expected["values"].get<std::vector<double>>());
  if (expected["columns"].is_null())
    EXPECT_THAT(refusal([&] { read_table(file); }),
                HasSubstr(std::to_string(array.shape().size()) + "-d array"));
  else
    EXPECT_EQ(read_table(file).values.columns(), expected["columns"].get<index_t>());
}

TEST(SampleFiles, Text) {
  TESSERA_NEEDS_TEST_DATA();
  for_each_sample("csv/", check_text);
}

TEST(SampleFiles, Npy) {
  TESSERA_NEEDS_TEST_DATA();
  for_each_sample("npy/", check_npy);
}

TEST(SampleFiles, FashionMnist) {
  const std::filesystem::path file = "/usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz";
  if (!exists(file)) GTEST_SKIP() << "dataset-fashion-mnist is not installed";
  const table images = read_table(file);
  const auto pixels = images.values.values<std::uint8_t>();
  EXPECT_EQ(images.values.columns(), 784);
  EXPECT_EQ(std::accumulate(pixels.begin(), pixels.end(), index_t{0}), 573469082);  // by NumPy
}

}  // namespace
}  // namespace tessera::testing
