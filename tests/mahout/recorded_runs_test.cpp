// Against what Mahout 0.13.0 itself wrote and printed.
#include "host/io/formats/sequence/reader.hpp"
#include "host/mahout/text.hpp"
#include "host/runtime/format.hpp"
#include "tests/mahout/results.hpp"

namespace tessera::testing {
namespace {

namespace fs = std::filesystem;
namespace sequence = io::sequence;
using ::testing::DoubleNear;
using ::testing::Pointwise;

fs::path recorded() { return test_data() / "mahout/kmeans"; }

std::set<fs::path> visible_files(const fs::path& folder) {
  std::set<fs::path> names;
  for (const fs::path& entry : fs::recursive_directory_iterator(folder))
    if (entry.extension() != ".crc") names.insert(entry.lexically_relative(folder));
  return names;
}

void expect_same(const mahout::cluster_vector& own, const mahout::cluster_vector& theirs) {
  EXPECT_THAT(own.values, Pointwise(DoubleNear(1e-12), theirs.values));
  EXPECT_EQ(std::tie(own.form, own.name), std::tie(theirs.form, theirs.name));
}

/// By id, since Mahout's order is that of a directory listing.
void expect_same_clusters(const fs::path& own_folder, const fs::path& their_folder) {
  const auto own = clusters_by_id(own_folder);
  const auto theirs = clusters_by_id(their_folder);
  ASSERT_EQ(own.size(), theirs.size());
  const auto scalars = [](const mahout::cluster& c) {
    return std::tie(c.id, c.measure_class, c.observations, c.total_observations, c.s0, c.converged);
  };
  using mahout::cluster;
  for (std::size_t i = 0; i < own.size(); ++i) {
    EXPECT_EQ(scalars(own[i]), scalars(theirs[i]));
    for (const auto part : {&cluster::center, &cluster::radius, &cluster::s1, &cluster::s2})
      expect_same(own[i].*part, theirs[i].*part);
  }
}

void expect_same_points(const fs::path& own_folder, const fs::path& their_folder) {
  const auto own = records_in(own_folder);
  const auto theirs = records_in(their_folder);
  ASSERT_EQ(own.size(), theirs.size());
  for (std::size_t i = 0; i < own.size(); ++i) {
    ASSERT_EQ(own[i].first, theirs[i].first) << "the label of point " << i;
    const auto a = mahout::decode_point(own[i].second);
    const auto b = mahout::decode_point(theirs[i].second);
    expect_same(mahout::cluster_vector::of(a.vector), mahout::cluster_vector::of(b.vector));
    EXPECT_NEAR(a.weight, b.weight, 1e-12);
    ASSERT_EQ(a.properties.size(), 1);
    EXPECT_EQ(a.properties[0].first, b.properties[0].first);
    EXPECT_NEAR(std::stod(std::string(a.properties[0].second)),
                std::stod(std::string(b.properties[0].second)), 1e-12);
  }
}

auto header_of(const fs::path& file) {
  const sequence::header head = sequence::record_reader(sequence::open_shared(file)).head();
  return std::tuple(head.key_class, head.value_class, head.packing);
}

void expect_same_output(const fs::path& own, const fs::path& theirs) {
  ASSERT_EQ(visible_files(own), visible_files(theirs));
  for (const fs::path& name : visible_files(own)) {
    SCOPED_TRACE(name.string());
    if (name == "clusteredPoints") {
      expect_same_points(own / name, theirs / name);
    } else if (fs::is_directory(own / name)) {
      expect_same_clusters(own / name, theirs / name);
    } else if (name.filename() != "_SUCCESS") {
      EXPECT_EQ(header_of(own / name), header_of(theirs / name));
      EXPECT_TRUE(name.filename() != "_policy" || records_in(own / name) == records_in(theirs / name));
    }
  }
}

class RecordedRuns : public with_program_on_each_device {};
TESSERA_ON_EACH_DEVICE(RecordedRuns);

TEST_P(RecordedRuns, GiveMahoutsRecords) {
  TESSERA_NEEDS_TEST_DATA();
  for (const char* input : {"input.seq", "sparse_input.seq"})
    fs::create_symlink(recorded() / input, path(input));
  for (const fs::path name :
       {"euclidean", "squared_euclidean", "manhattan", "cosine", "tanimoto", "chebyshev", "minkowski",
        "sequential", "max_iter", "empty_cluster", "outliers", "sparse_cosine", "blog"}) {
    SCOPED_TRACE(name.string());
    fs::create_directory(path(name));
    if (name != "blog") fs::create_directory_symlink(recorded() / name / "initial", path(name / "initial"));
    EXPECT_EQ(run(kmeans(content(recorded() / name / "flags.txt"))), "");
    expect_same_output(path(name / "output"), recorded() / name / "output");
  }
  const fs::path seeds = "blog/initial/part-randomSeed";
  EXPECT_EQ(records_in(path(seeds)), records_in(recorded() / seeds));
  EXPECT_EQ(header_of(path(seeds)), header_of(recorded() / seeds));
}

TEST_P(RecordedRuns, GoOnFromMahoutsFolders) {
  TESSERA_NEEDS_TEST_DATA();
  for (const char* name : {"euclidean", "sequential"}) {
    const fs::path theirs = recorded() / name / "output";
    run(kmeans(formatted("-i '{}' -c '{}' -o {} -x 9 -cd 0.001", (recorded() / "input.seq").string(),
                         (theirs / "clusters-2").string(), name)));
    expect_same_clusters(path(name) / "clusters-2-final", theirs / "clusters-4-final");
  }
}

using RecordedText = with_program;

TEST_F(RecordedText, DumpsMatch) {
  TESSERA_NEEDS_TEST_DATA();
  const std::string clusters = "clusterdump -i euclidean/output/clusters-4-final";
  const std::string members = clusters + " -p euclidean/output/clusteredPoints";
  for (const auto& [command, sample] : std::vector<std::pair<std::string, std::string>>{
           {clusters, "clusterdump.txt"},
           {members + " -sp 3", "clusterdump_points.txt"},
           {members + " -of CSV", "clusterdump.csv"},
           {"seqdumper -i input.seq -n 5", "seqdumper_input.txt"},
           {"seqdumper -i euclidean/output/clusteredPoints/part-m-00000 -n 5", "seqdumper_points.txt"}})
    EXPECT_EQ(run(formatted("cd '{}'; tessera mahout {}", recorded().string(), command)),
              content(recorded() / "euclidean" / sample));
}

TEST_F(RecordedText, KeysAndNamesMatch) {
  TESSERA_NEEDS_TEST_DATA();
  for (const std::string name : {"named_dense_text", "dense_long", "dense_int", "dense_text_block_gzip"}) {
    const fs::path stem = test_data() / "mahout/containers" / name;
    const fs::path file = stem.string() + ".seq";
    std::string listed = "key,name\n";
    for (const auto& [key, value] : records_in(file))
      listed +=
          formatted("{},{}\n", mahout::to_text(std::get<0>(header_of(file)), key),
                    sequence::from_modified_utf8(sequence::stored_vector::of(value).name().value_or("")));
    std::string expected = content(stem.string() + ".keys.csv");
    for (std::string* text : {&listed, &expected})
      std::erase_if(*text, [](char c) { return c == '"' || c == '\r'; });
    EXPECT_EQ(listed, expected);
  }
}

TEST(RecordedDistances, Match) {
  TESSERA_NEEDS_TEST_DATA();
  const table pairs = read_table(test_data() / "mahout/distances.csv");
  ASSERT_EQ(pairs.values.columns(), 6 + 7);
  for (const std::vector<double>& row : rows_of(pairs.values))
    for (std::size_t column = 6; column < row.size(); ++column)
      EXPECT_NEAR(mahout::measure(pairs.columns.names[column]).distance({row.data(), 3}, {&row[3], 3}),
                  row[column], 1e-14)
          << pairs.columns.names[column];
}

}  // namespace
}  // namespace tessera::testing
