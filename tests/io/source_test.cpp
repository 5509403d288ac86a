// Files as a source of rows: any range, any budget, any number of processes.
#include <barrier>
#include <cmath>
#include <future>
#include <random>

#include "host/runtime/format.hpp"
#include "tests/io/scratch.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using paths = std::vector<std::filesystem::path>;

/// Each row's values, then its weight if it has one.
rows read_range(file_source& source, index_t first, index_t count) {
  matrix values(source.shape().type, count, source.shape().columns);
  std::vector<double> weights(count);
  source.read(first, count, values.data(), weights.data());
  rows result = rows_of(values);
  for (index_t i = 0; source.shape().weighted && i < count; ++i) result[i].push_back(weights[i]);
  return result;
}

rows read_all(file_source&& source) { return read_range(source, 0, source.shape().rows); }

/// What each of `size` processes reads, or why it cannot. Threads stand in for them.
std::vector<std::future<rows>> read_shares(const paths& files, file_source_options options, int size) {
  std::barrier meeting(size);
  rows offered(size);
  std::vector<std::future<rows>> shares;
  for (int rank = 0; rank < size; ++rank) {
    options.share = {rank, size, [&, rank](const std::vector<double>& own) {
                       offered[rank] = own;
                       meeting.arrive_and_wait();
                       std::vector<double> all;
                       for (const auto& part : offered) all.append_range(part);
                       meeting.arrive_and_wait();
                       return all;
                     }};
    shares.push_back(
        std::async(std::launch::async, [&files, options] { return read_all(file_source(files, options)); }));
  }
  for (const auto& share : shares) share.wait();
  return shares;
}

class Source : public with_scratch {
 protected:
  file_source_options tight() const { return {.memory = 2000, .scratch = path("")}; }
};

TEST_F(Source, EveryFormatGivesAnyRangeWithinAnyBudget) {
  constexpr int count = 3000;
  std::mt19937 random(1);
  std::vector<float> values;
  std::vector<double> weights;
  rows expected;
  for (int row = 0; row < count; ++row) {
    const bool missing = row < 2 || row == count - 1 || random() % 4 == 0;
    const auto value = static_cast<float>(random() % 200);
    values.insert(values.end(), {value, NAN, missing ? NAN : value + 1});
    weights.push_back(row + 0.5);
    if (!missing) expected.push_back({value + 1, value, row + 0.5});
  }
  write_table(path("w.csv"), {weights.data(), count, 1});
  for (const std::string name : {"a.npy", "a.npy.gz", "a.csv", "a.tsv.gz", "a.fvecs", "a.fbin", "a.idx"}) {
    SCOPED_TRACE(name);
    write_table(path(name), {values.data(), count, 3});
    file_source_options options = tight();
    options.reading = {.columns = {"2", "0"}, .drop_missing = true, .type = dtype::int16};
    options.weights = path("w.csv");
    file_source source({path(name)}, options);
    ASSERT_EQ(source.shape().rows, std::ssize(expected));
    EXPECT_EQ(source.shape().type, dtype::float32);
    EXPECT_LE(source.resident_bytes(), 1000U);
    EXPECT_EQ(read_range(source, 0, source.shape().rows), expected);
    for (int trial = 0; trial < 20; ++trial) {
      const auto first = static_cast<index_t>(random() % (expected.size() - 50));
      const auto length = static_cast<index_t>(random() % 50);
      EXPECT_EQ(read_range(source, first, length), rows(&expected[first], &expected[first + length]));
      EXPECT_EQ(source.file_row(first) + 0.5, expected[first].back());
    }
    EXPECT_THAT(refusal([&] { read_range(source, source.shape().rows, 1); }), HasSubstr("have no 1 rows"));
  }
}

TEST_F(Source, AFolderIsItsPartsInTheOrderOfTheirNames) {
  create_directory(path("in"));
  save("in/part-00001", "b,a\n4,3\n");
  save("in/part-00000", "a,b\n1,2\n");
  for (const std::string name : {"_SUCCESS", ".hidden", "part-00000.crc"}) save("in/" + name, "no rows");
  save("in/part-00002", "");
  EXPECT_EQ(read_all(file_source({path("in"), save("last.csv", "5,6\n")})), (rows{{1, 2}, {3, 4}, {5, 6}}));
}

TEST_F(Source, TextThatFitsIsUsedWhereItLiesAndAFileIsNeverMapped) {
  EXPECT_TRUE(file_source({save("a.csv", "1,2\n")}).in_memory());
  write_table(path("a.npy"), read_table(path("a.csv")).values);
  file_source source({path("a.npy")});
  resize_file(path("a.npy"), 130);
  EXPECT_FALSE(source.in_memory());
  EXPECT_THAT(refusal([&] { read_range(source, 0, 1); }), HasSubstr("a.npy: byte 130: the file has shrunk"));
}

TEST_F(Source, RecordsMaySpanThePiecesOfALongText) {
  constexpr index_t count = 12000;
  std::string text = "a,note,late,b\r\n";
  index_t lines = 1;
  for (index_t row = 0; row < count; ++row) {
    const index_t breaks = row == 5000 ? 90000 : row * 37 % 200;
    std::string note = "x";
    for (index_t i = 0; i < breaks; ++i) note += "\n1,x,2,3\r\n";
    text += formatted("{},\"{}\",{},{}\r\n", 2 * row, note, row == count - 1 ? "word" : "", -row);
    lines += 1 + 2 * breaks;
  }
  file_source source({save("a.csv", text)}, tight());
  const rows all = read_range(source, 0, source.shape().rows);
  ASSERT_EQ(std::ssize(all), count);
  for (index_t row = 0; row < count; ++row) ASSERT_THAT(all[row], ElementsAre(2 * row, -row));
  EXPECT_THAT(source.files()[0]->notes,
              ElementsAre(HasSubstr("as text: column 1 ('note'), column 2 ('late')")));
  EXPECT_THAT(refusal([&] { read_table(save("b.csv", text + "1,x,,oops\r\n")); }),
              HasSubstr(formatted("line {}, column 3", lines + 1)));
}

TEST_F(Source, ARowMayBeLongerThanAPiece) {
  const std::string filler(6 << 20, 'x');
  std::string text;
  for (int row = 0; row < 2000; ++row) text += formatted("7,{},{}\n", row == 1500 ? filler : "x", row);
  const rows all =
      read_all(file_source({save("a.csv", text)}, {.reading = {.keep_ids = true, .threads = 1}}));
  ASSERT_EQ(all.size(), 2000U);
  EXPECT_THAT(all[1500], ElementsAre(7, 1500));
}

TEST_F(Source, TheSharesOfAnyNumberOfProcessesMakeUpTheRows) {
  std::string text = "n,note,x\n";
  std::string weights;
  rows expected;
  for (int row = 0; row < 100; ++row) {
    text += formatted("{},\"a\n9,b,9\nc\",{}\r\n", row + 1, row == 30 ? "" : "2");
    if (row != 30) expected.push_back({2, 1.0 * row});
  }
  const std::vector<double> more(40, 3);
  write_table(path("b.npy"), {more.data(), 40, 1});
  write_table(path("c.csv.gz"), {more.data(), 40, 1});
  for (int row = 0; row < 180; ++row) weights += formatted("{}\n", row);
  for (int row = 100; row < 180; ++row) expected.push_back({3, 1.0 * row});
  const paths files = {save("a.csv", text), path("b.npy"), path("c.csv.gz")};
  const file_source_options options = {.reading = {.drop_missing = true, .threads = 1},
                                       .weights = save("w.csv", weights)};

  for (const int size : {1, 2, 3, 7, 16}) {
    rows joined;
    for (auto& share : read_shares(files, options, size)) {
      const rows own = share.get();
      EXPECT_TRUE(size == 1 || own.size() < expected.size());
      joined.append_range(own);
    }
    EXPECT_EQ(joined, expected) << size;
  }
  auto shares = read_shares({save("bad.csv", text + "101,a,oops\n")}, options, 3);
  EXPECT_THAT(refusal([&] { shares[0].get(); }), HasSubstr("rank 2 cannot read"));
  EXPECT_THAT(refusal([&] { shares[2].get(); }), HasSubstr("line 302, column 2"));
}

TEST_F(Source, EmptyRowsKeepTheirPlacesAmongAnyNumberOfProcesses) {
  std::string text = "x,name,n\n";
  std::string weights;
  rows expected;
  for (int row = 0; row < 240; ++row) {
    const bool empty = row % 10 == 3 || (row >= 100 && row < 140);
    text +=
        empty ? (row % 4 == 1 ? ",,\n" : std::string(30, ' ') + "\n") : formatted("{},\",{}\n", row % 7, row);
    weights += formatted("{}\n", row);
    if (!empty) expected.push_back({1.0 * (row % 7), 1.0 * row});
  }
  const paths files = {save("a.csv", text + std::string(1000, '\n'))};
  for (const int size : {1, 2, 5, 16}) {
    rows joined;
    for (auto& share : read_shares(
             files, {.reading = {.drop_missing = true, .threads = 1}, .weights = save("w.csv", weights)},
             size))
      joined.append_range(share.get());
    EXPECT_EQ(joined, expected) << size;
  }
}

TEST_F(Source, IntegersKeepTheirDigitsOrAreRefused) {
  const std::vector<std::int64_t> values = {-(std::int64_t{1} << 60), 16777217, -9007199254740993};
  write_table(path("a.npy"), {values.data(), 3, 1});
  EXPECT_THAT(refusal([&] { read_all(file_source({path("a.npy")})); }),
              HasSubstr("a.npy: row 2, column 0: float64 cannot hold all digits of -9007199254740993"));
  file_source rounding({path("a.npy")}, {.reading = {.type = dtype::float64}});
  EXPECT_EQ(read_range(rounding, 0, 3), (rows{{-0x1p60}, {16777217}, {-0x1p53}}));
  EXPECT_THAT(rounding.files()[0]->notes, ElementsAre(HasSubstr("integers are rounded")));
  EXPECT_THAT(refusal([&] { write_table(path("a.fvecs"), {values.data(), 3, 1}); }),
              HasSubstr("row 1, column 0: float32 cannot hold all digits of 16777217"));
}

TEST_F(Source, BackslashesEscapeOnlyWhereThatExplainsTheRows) {
  const auto parsed = [&](const std::string& text) {
    return rows_of(read_table(save("a.csv", text)).values);
  };
  EXPECT_EQ(parsed("1,C:\\a\\,2\n3,D:\\b\\,4\n"), (rows{{1, 2}, {3, 4}}));
  EXPECT_EQ(parsed("1,2,a\\\nb\n3,4,c\n"), (rows{{1, 2}, {3, 4}}));
  std::string plain;
  for (int row = 0; row < 1500; ++row) plain += "1,a,2\n";
  EXPECT_THAT(parsed(plain + "1,a\\,b,2\n1,c\\\nd,2\n"),
              AllOf(::testing::SizeIs(1502), Each(ElementsAre(1, 2))));
}

TEST_F(Source, MySqlExportsAreRead) {
  TESSERA_NEEDS_TEST_DATA();
  const auto exported = [](const char* name) {
    return rows_of(
        read_table(test_data() / "mysql" / name, {.drop_missing = true, .type = dtype::float64}).values);
  };
  for (const char* name : {"nulls.csv", "nulls_no_escape.csv", "nulls_default.tsv"})
    EXPECT_EQ(exported(name), (rows{{1, 1.5, 2.5}, {5, -1, -2}})) << name;
  rows numbered;
  for (int record = 1; record <= 14; ++record) numbered.emplace_back(2, record);
  EXPECT_EQ(exported("strings.csv"), numbered);
  EXPECT_EQ(exported("strings_enclosed.csv"), numbered);
  EXPECT_THAT(exported("numbers.csv").at(2), ElementsAre(3, 1e15, 1e15, 1234567.891, 0x1p53));
}

}  // namespace
}  // namespace tessera::testing
