#include <cmath>
#include <random>

#include "host/io/formats/sequence/reader.hpp"
#include "host/io/formats/sequence/vector_file.hpp"
#include "host/runtime/format.hpp"
#include "tests/mahout/hadoop.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

namespace sequence = io::sequence;
using hadoop::packing;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

constexpr std::array packings = {packing::none, packing::record, packing::block};

rows counting_rows(index_t count, index_t columns) {
  rows values(count, std::vector<double>(columns));
  for (double next = 0.5; std::vector<double>& row : values)
    for (double& value : row) value = next++;
  return values;
}

rows read_range(const sequence::vector_file& file, index_t first, index_t count) {
  matrix values(dtype::float64, count, file.columns());
  file.read(first, count, values.values<double>().data());
  return rows_of(values);
}

rows read_all(const std::filesystem::path& path, const file_source_options& options = {}) {
  file_source source({path}, options);
  matrix values(dtype::float64, source.shape().rows, source.shape().columns);
  source.read(0, values.rows(), values.data(), nullptr);
  return rows_of(values);
}

class Sequence : public with_scratch {
 protected:
  /// A new file each time, since ext4 waits for the disk when one is truncated.
  std::filesystem::path fresh(const std::string& bytes) const {
    std::filesystem::remove(path("x.seq"));
    return save("x.seq", bytes);
  }
  std::string refusal_of(const std::string& bytes) const {
    return refusal([&] { read_table(fresh(bytes)); });
  }
  static std::filesystem::path sample(const std::string& name) {
    return test_data() / "mahout/containers" / name;
  }
};

TEST_F(Sequence, DeflateCodecIsAnotherNameForZlib) {
  std::string bytes = hadoop::vectors({{1, 2}}, packing::block).bytes;
  bytes.replace(bytes.find("DefaultCodec"), 7, "Deflate");
  EXPECT_EQ(read_all(fresh(bytes)), (rows{{1, 2}}));
}

TEST_F(Sequence, ReadsHadoopsOwnFiles) {
  TESSERA_NEEDS_TEST_DATA();
  const read_options plain = {.keep_ids = true, .header = false};
  for (const std::string name :
       {"dense_text", "dense_long", "dense_int", "dense_text_syncs", "dense_long_syncs_hadoop3",
        "dense_text_record_zlib", "dense_long_record_gzip", "dense_long_block_zlib", "dense_text_block_gzip",
        "metadata_text_record_zlib", "sparse_sequential_text", "sparse_random_long", "named_dense_text",
        "lax_dense_text", "mixed_flags_long"})
    EXPECT_EQ(read_all(sample(name + ".seq")), rows_of(read_table(sample(name + ".csv"), plain).values))
        << name;
  EXPECT_EQ(read_all(sample("parts")), rows_of(read_table(sample("parts.csv"), plain).values));
  EXPECT_EQ(read_table(sample("empty.seq")).values.rows(), 0);
  EXPECT_THAT(refusal([&] { read_table(sample("dense_text_block_bzip2.seq")); }), HasSubstr("BZip2Codec"));
  EXPECT_THAT(refusal([&] { read_table(sample("ragged.seq")); }),
              ContainsRegex("ragged.seq: byte [0-9]+: row 2 has dimension 4, but row 0 has 3"));
}

TEST_F(Sequence, ReadsHadoopsSpecialValuesAndWideRows) {
  TESSERA_NEEDS_TEST_DATA();
  std::ifstream cells(sample("special_values.csv"));
  for (const double value : flat(read_table(sample("special_values.seq")).values)) {
    std::string cell;
    for (char next = 0; cells.get(next) && next != ',' && next != '\n';) cell += next;
    EXPECT_EQ(formatted("{}", value), formatted("{}", std::strtod(cell.c_str(), nullptr)));
  }

  matrix wide = read_table(sample("sparse_wide_block_zlib.seq")).values;
  ASSERT_EQ(wide.rows() * wide.columns(), 8 * 3'000'000);
  const rows entries =
      rows_of(read_table(sample("sparse_wide_block_zlib.coo.csv"), {.keep_ids = true}).values);
  for (const std::vector<double>& entry : entries)
    EXPECT_EQ(wide(std::lround(entry[0]), std::lround(entry[1])), entry[2]);
  const double* all = wide.values<double>().data();
  EXPECT_EQ(std::count(all, all + 8 * wide.columns(), 0), 8 * wide.columns() - std::ssize(entries));
}

TEST_F(Sequence, AnyRangeIsReadThroughAnyIndex) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases each run
  const auto below = [&](index_t bound) { return static_cast<index_t>(random() % bound); };
  for (int trial = 0; trial < 150; ++trial) {
    SCOPED_TRACE(trial);
    const rows values = counting_rows(1 + below(60), 1 + below(9));
    fresh(hadoop::vectors(values, packings[trial % 3], 1 + below(30)).bytes);
    const sequence::vector_file file(sequence::open_shared(path("x.seq")), 1 + trial % 4,
                                     {.mark_bytes = 1 + below(400), .piece_bytes = 1 + below(900)});
    ASSERT_EQ(file.rows(), std::ssize(values));
    const index_t first = below(file.rows());
    const index_t count = below(file.rows() - first + 1);
    EXPECT_EQ(read_range(file, first, count), rows(values.begin() + first, values.begin() + first + count));
  }
}

TEST_F(Sequence, ASyncMarkerWithinAValueMisleadsNoThread) {
  const std::string decoy = hadoop::sync() + hadoop::int32(4) + hadoop::int32(0) + "1234";
  save("x.seq", hadoop::sequence(std::vector(40, "\x03\x08" + decoy + decoy), packing::none, 7).bytes);
  for (index_t piece = 10; piece < 400; piece += 13)
    EXPECT_EQ(sequence::vector_file(sequence::open_shared(path("x.seq")), 2, {50, piece}).rows(), 40);
}

TEST_F(Sequence, WrittenFilesGiveBackEveryBit) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases each run
  for (const auto& [count, columns] : {std::pair(1, 1), {3, 128}, {9000, 3}, {2, 40000}})
    for (const char* name : {"x.seq", "x.seq.gz"}) {
      std::vector<std::uint64_t> bits(static_cast<std::size_t>(count) * columns);
      std::ranges::generate(bits, std::ref(random));
      write_table(path(name), {bits.data(), dtype::float64, count, columns});
      const matrix back = read_table(path(name)).values;
      ASSERT_EQ(std::pair(back.rows(), back.columns()), (std::pair<index_t, index_t>(count, columns)));
      EXPECT_EQ(std::memcmp(back.data(), bits.data(), bits.size() * 8), 0);
    }
}

TEST_F(Sequence, CompressedRowsSpillAndAreSharedOut) {
  const rows values = counting_rows(500, 20);
  for (const packing how : packings) {
    save("x.seq", hadoop::vectors(values, how, 64).bytes);
    EXPECT_EQ(read_all(path("x.seq"), {.memory = 4096, .scratch = path("")}), values);
    rows joined;
    for (int rank = 0; rank < 3; ++rank)
      std::ranges::copy(read_all(path("x.seq"), {.share = {rank, 3, std::identity()}}),
                        std::back_inserter(joined));
    EXPECT_EQ(joined, values);
  }
}

TEST_F(Sequence, PartsWithoutRecordsMayComeAnywhere) {
  for (const char* name : {"part-0", "part-2", "part-4"}) save(name, hadoop::vectors({}).bytes);
  save("part-1", hadoop::vectors({{1, 2}}).bytes);
  save("part-3", hadoop::vectors({{3, 4}}, packing::block).bytes);
  EXPECT_EQ(read_all(path("")), (rows{{1, 2}, {3, 4}}));
}

TEST_F(Sequence, ACutIsRefusedUnlessItFallsBetweenRecords) {
  for (const packing how : packings) {
    const hadoop::file whole = hadoop::vectors(counting_rows(5, 2), how);
    for (std::size_t size = 0; size < whole.bytes.size(); ++size)
      EXPECT_THAT(refusal_of(whole.bytes.substr(0, size)),
                  ContainsRegex(std::ranges::binary_search(whole.boundaries, size)
                                    ? "nothing was refused"
                                    : "x.seq: byte [0-9]+: the file is cut short"))
          << size;
  }
}

TEST_F(Sequence, DamageIsRefusedWithItsPlaceOrKeepsTheShape) {
  for (const packing how : packings) {
    const std::string whole = hadoop::vectors(counting_rows(5, 2), how).bytes;
    for (std::size_t at = 0; at < whole.size(); ++at)
      for (const char flipped : {'\x01', '\x40', '\xff'}) {
        std::string bytes = whole;
        bytes[at] = static_cast<char>(bytes[at] ^ flipped);
        try {
          const rows found = rows_of(read_table(fresh(bytes)).values);
          EXPECT_EQ(found.size() * found.front().size(), 10) << at;
          EXPECT_TRUE(how == packing::none || found == counting_rows(5, 2)) << at;
        } catch (const file_error& problem) {
          EXPECT_THAT(problem.what(), ContainsRegex("x.seq: byte [0-9]+: ")) << at;
        }
      }
  }
}

TEST_F(Sequence, ClaimsThatTheFileCannotBackAreRefused) {
  const std::string largest = "\xff\xff\xff\xff\x07";
  const auto of_value = [&](const std::string& value) { return refusal_of(hadoop::sequence({value}).bytes); };
  EXPECT_THAT(of_value("\x03" + largest), HasSubstr("needs 17179869176 bytes, but 0 are left"));
  EXPECT_THAT(of_value("\x02" + largest + '\0'), HasSubstr("at most 16777216"));
  EXPECT_THAT(of_value("\x02\x05" + largest), HasSubstr("0 are left"));
  EXPECT_THAT(of_value("\x02\x05\x01\x05" + hadoop::number(1.0)),
              HasSubstr("an index is 5, but the dimension is 5"));
  EXPECT_THAT(refusal_of(hadoop::vectors({}).bytes + hadoop::int32(0x7fffffff) + hadoop::int32(0)),
              HasSubstr("cut short"));
  EXPECT_THAT(refusal_of(hadoop::vectors({}, packing::block).bytes + hadoop::sync() +
                         hadoop::vint(0x7fffffff) + std::string(4, '\0')),
              HasSubstr("cannot hold 2147483647 records"));
}

TEST_F(Sequence, AFileThatShrinksIsAnError) {
  const sequence::vector_file file(
      sequence::open_shared(save("x.seq", hadoop::vectors(counting_rows(99, 4)).bytes)), 2);
  std::filesystem::resize_file(path("x.seq"), 2000);
  EXPECT_THAT(refusal([&] { read_range(file, 0, 99); }), HasSubstr("x.seq: the file has changed"));
}

TEST(JavaData, PrintsDoublesAndEncodesStringsAsJavaDoes) {
  for (const auto& [value, text] : {std::pair(1.0, "1.0"),
                                    {-0.0, "-0.0"},
                                    {0.001, "0.001"},
                                    {1e-4, "1.0E-4"},
                                    {9999999.0, "9999999.0"},
                                    {1e7, "1.0E7"},
                                    {-1.25e-300, "-1.25E-300"},
                                    {0.1 + 0.2, "0.30000000000000004"},
                                    {-HUGE_VAL, "-Infinity"}})
    EXPECT_EQ(sequence::java_string(value), text);

  const std::string plain("\0\xc2\xb5\xf0\x9f\x98\x80", 7);
  const std::string modified = "\xc0\x80\xc2\xb5\xed\xa0\xbd\xed\xb8\x80";
  EXPECT_EQ(sequence::to_modified_utf8(plain), modified);
  EXPECT_EQ(sequence::from_modified_utf8(modified), plain);
  EXPECT_EQ(sequence::encode_text(std::string(300, 'x')).substr(0, 3), "\x8e\x01\x2c");
}

}  // namespace
}  // namespace tessera::testing
