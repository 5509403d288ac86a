#include <bit>
#include <cmath>
#include <random>

#include "host/runtime/format.hpp"
#include "tests/io/text_fixture.hpp"

namespace tessera::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Text = with_text;

TEST_F(Text, KeepsTheFirstAndLastRow) {
  EXPECT_EQ(values("1e-3,2\n3,4\n5,6E1"), (rows{{0.001, 2}, {3, 4}, {5, 60}}));
  EXPECT_EQ(values("7"), (rows{{7}}));
}

TEST_F(Text, EachWayOfSavingGivesTheSameRows) {
  // The tail is long enough for the quick number reader, and the bare text short enough for the general one.
  for (const std::string& tail : {std::string(), std::string(64, '\n')})
    for (const char* text : {
             "1.5,-2\n3,40.25\n",
             "x,y\r\n1.5,-2\r\n3,40.25\r\n",
             "x,y\r1.5,-2\r3,40.25\r",
             "\ufeff1.5,-2\n3,40.25",
             "x;y\n1,5;-2\n3;40,25\n",
             "sep=;\nx;y\n1.5;-2\n3;40.25\n",
             "x\ty\n1.5\t-2\n3\t40.25\n",
             "x|y\n1.5|-2\n3|40.25\n",
             "   1.5   -2 \n\t3 \t 40.25\n",
             "a 1,5 -2\nb 3 40,25\n",
             "x, y\n1.5 , -2\n+3, 4.025D+01\n",
             "\"x\",\"y\"\n\"1.5\",\"-2\"\n\"3\",\"40.25\"\n",
             "x,y\n\"1,5\",-2\n3,\"40,25\"\n",
             "x,y,\n1.5,-2,\n3,40.25,\n,,\n",
             "x,y\n1.5,-2,\n3,40.25,\n",
             "x,empty,y\n1.5,,-2\n3,,40.25\n",
             "Report\n\nx,y\n\n1.5,-2\n  \n3,40.25\n",
             "Report,,\nYear,2024,\nwho,x,y\na,1.5,-2\nb,3,40.25\n",
             "# it's \"made\n1.5,-2\n# 7,8\n3,40.25\n",
             "colour,x,y\n#ff0000,1.5,-2\n#00ff00,3,40.25\n",
             "note,x,y\n\"a,\"\"b\"\"\n9,9,9\",1.5,-2\n5\" nail,3,40.25\n",
             "note,x,y\nRoom 101 A,1.5,-2\nRoom 102 B,3,40.25\n",
             "\"x\" \"y\"\n\"7\" 1.5 -2\n\"9\" 3 40.25\n",
             ",0,1\n0,1.5,-2\n1,3,40.25\n",
             "who,x,y\nNaN,1.5,-2\nb,3,40.25\n",
             "1.5,-2\n\"\",\"\"\n3,40.25\n",
             "ID,x,y\n17,1.5,-2\n4,3,40.25\n",
             "country,2020,2021\nPeru,1.5,-2\nChad,3,40.25\n",
             "\"7\",\"8\"\n1.5,-2\n3,40.25\n",
         })
      EXPECT_EQ(values(text + tail), (rows{{1.5, -2}, {3, 40.25}})) << text;
}

TEST_F(Text, RefusesWhatItCannotBeSureOf) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"x,y\n1,2\n3,abc\n5,6\n", "line 3, column 1 ('y'): 'abc' is not a number"},
      {"1,abc\n3,4\n5,6\n", "line 1, column 1: 'abc' is not a number; correct it, or give header = true"},
      {"x,y\r\n1,2\r\n\r\n3,\r\n", "line 4, column 1 ('y'): the cell is empty; drop_missing"},
      {"x,y\n1,2\n#N/A,4\n", "line 3, column 0 ('x'): the cell is missing"},
      {"1,2\n3,4\n5\n", "line 3: the row has 1 cell, but the table has 2 columns"},
      {"1,2\n3,4\n5,6,7\n", "line 3: the row has 3 cells"},
      {"100 2 7\n1 2\n3 4\n", "line 1: the row has 3 cells"},
      {"x,y\n1,5,2,5\n3,5,4,5\n", "line 1"},
      {"x\n1,5\n2,25\n", "line 2: '1,5' may be one number or two"},
      {"x\ty\n1,234\t5\n", "line 2: '1,234' may be a fraction or hold a separator of thousands"},
      {"x;y\n1,5;2,5\n3.5;4\n", "line 3, column 0 ('x'): '3.5' is not a number with the decimal mark ','"},
      {"x,y\n1,5%\n2,6%\n", "'5%' is not a plain number"},
      {"1,2\n3,1e999\n", "line 2, column 1: '1e999'"},
      {"1,2\n3,\"4", "line 2, column 1"},
      {"x,y\n", "0 rows"},
      {"", "0 rows"},
      {std::string_view("\xff\xfe"
                        "1\0,\0002\0",
                        8),
       "not UTF-8 text"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(refusal([&] { read(text); }), HasSubstr(message)) << text;
}

TEST_F(Text, OptionsSettleWhatIsAmbiguous) {
  EXPECT_EQ(values("x\n1,5\n2,25\n", {.decimal = ','}), (rows{{1.5}, {2.25}}));
  EXPECT_EQ(values("x\n1,5\n2,25\n", {.header = false}), (rows{{1, 5}, {2, 25}}));
  EXPECT_EQ(values("400,410\n1,2\n", {.header = true}), (rows{{1, 2}}));
  EXPECT_EQ(values("a,2021\nb,2\n", {.header = false}), (rows{{2021}, {2}}));
  EXPECT_EQ(values("100 2 7\n1 2\n", {.skip_lines = 1}), (rows{{1, 2}}));
  EXPECT_EQ(values("1:2\n", {.delimiter = ':'}), (rows{{1, 2}}));
}

TEST_F(Text, SaysWhatItLeavesOutOrAssumes) {
  EXPECT_THAT(read("Title\nid,who,x\n7,a,1\n").notes,
              ElementsAre(HasSubstr("above line 2"), HasSubstr("text: column 1 ('who')"),
                          HasSubstr("ids: column 0 ('id')")));
  EXPECT_THAT(read("0,1,2\n0.5,7,3\n").notes, ElementsAre(HasSubstr("header = true")));
  EXPECT_THAT(read("x;y\n1.234;5\n").notes, ElementsAre(HasSubstr("'1.234'")));
  EXPECT_THAT(read("x,y\n1,2\n").notes, IsEmpty());
  EXPECT_THAT(read("# x y\n1 2\n").columns.names, ElementsAre("x", "y"));
}

TEST_F(Text, OnlyAWholeColumnThatCountsUpIsAnId) {
  const auto counting = [](int i) { return formatted("{},5\n", i + 1); };
  EXPECT_THAT(read(lines(20, counting)).columns.used, ElementsAre(1));
  EXPECT_EQ(values(lines(20, counting)), rows(20, {5}));
  EXPECT_THAT(read(lines(19, counting)).columns.used, ElementsAre(0, 1));
  EXPECT_THAT(read(lines(5000, counting) + "1,5\n").columns.used, ElementsAre(0, 1));
  EXPECT_THAT(read(lines(20, counting), {.keep_ids = true}).columns.used, ElementsAre(0, 1));
  EXPECT_THAT(read(lines(20, [](int i) { return formatted("{}\n", i); })).columns.used, ElementsAre(0));
}

TEST_F(Text, ChoosesColumnsByNameNumberOrLikeness) {
  const char* text = "id,a,b,c\n1,2,3,4\n";
  EXPECT_EQ(values(text, {.columns = {"C", "0-1"}}), (rows{{4, 1, 2}}));
  EXPECT_THAT(refusal([&] { read(text, {.columns = {"d"}}); }), HasSubstr("no column 'd'"));
  EXPECT_THAT(refusal([&] { read(text, {.columns = {"2-4"}}); }), HasSubstr("from 0 to 3"));
  EXPECT_THAT(refusal([&] { read(text, {.columns = {"a", "1"}}); }), HasSubstr("twice"));

  const read_options like = {.like = read(text).columns};
  EXPECT_EQ(values("c,b,a\n4,3,2\n", like), (rows{{2, 3, 4}}));
  EXPECT_EQ(values("1,2,3,4\n", like), (rows{{2, 3, 4}}));
  EXPECT_EQ(values("2,3,4\n", like), (rows{{2, 3, 4}}));
  EXPECT_THAT(refusal([&] { read("a,b,z\n2,3,4\n", like); }), HasSubstr("no column 'c'"));
}

TEST_F(Text, DropsRowsOnlyForMissingCellsInUse) {
  const table result = read("x,y,who\n1,2,\nNA,4,a\n5,nan,b\n7,8,c\n", {.drop_missing = true});
  EXPECT_EQ(rows_of(result.values), (rows{{1, 2}, {7, 8}}));
  EXPECT_THAT(result.dropped_rows, ElementsAre(1, 2));
  EXPECT_THAT(refusal([&] { read("1,2\n3,oops\n", {.drop_missing = true}); }), HasSubstr("'oops'"));
}

TEST_F(Text, FindsAColumnThatFillsLate) {
  const std::string text = "x,y\n" + lines(3000, [](int) { return "1,\n"; }) + "2,3\n";
  EXPECT_EQ(values(text, {.drop_missing = true}), (rows{{2, 3}}));
}

TEST_F(Text, ChunksAgreeAcrossQuotedLineEndsAndBlankLines) {
  constexpr int count = 40'000;
  const std::string text = lines(count, [](int i) {
    // One cell spans several chunks, and most lines within cells look like rows.
    const std::string inner = lines(i == 20'000 ? 100'000 : i % 4, [](int) { return "1,x,1\r\n"; });
    return formatted("{},\"a\n{}\",{}{}", 2 * i, inner, -i, i % 7 == 0 ? "\r\n\n" : "\r");
  });
  rows expected;
  for (int i = 0; i < count; ++i) expected.push_back({2.0 * i, -1.0 * i});
  for (const int threads : {1, 3}) EXPECT_TRUE(values(text, {.threads = threads}) == expected);
}

TEST_F(Text, ReportsTheFirstFaultOfALargeFile) {
  const std::string text =
      lines(200'000, [](int i) { return i % 70'000 == 69'999 ? "1.5,bad\n" : "1.5,2.5\n"; });
  EXPECT_THAT(refusal([&] { read(text, {.threads = 3}); }), HasSubstr("line 70000, column 1"));
}

TEST_F(Text, NumbersRoundAsStrtodRounds) {
  std::vector<std::string> cells = {
      "9007199254740993",     "9007199254740993.001",     "0.1e-27", "-0.0",  "4.9e-324", "1e-999",
      "18446744073709551616", "0000000000000000000001.5", "1.e+02",  "1e+100"};
  std::mt19937_64 random(1);  // NOLINT: the same numbers on every run
  for (int i = 0; i < 200'000; ++i) {
    std::string digits = std::to_string(random()).substr(0, 1 + random() % 20);
    digits.insert(random() % (digits.size() + 1), ".");
    const int exponent = static_cast<int>(random() % 70) - 35;
    cells.push_back((i % 2 == 0 ? "-" : "") + digits + (i % 3 == 0 ? formatted("e{:+03}", exponent) : ""));
  }
  const table result =
      read(lines(std::ssize(cells), [&](int i) { return cells[i] + "\n"; }), {.type = dtype::float64});
  ASSERT_EQ(result.values.rows(), std::ssize(cells));
  for (index_t i = 0; i < result.values.rows(); ++i)
    ASSERT_EQ(std::bit_cast<std::uint64_t>(result.values(i, 0)),
              std::bit_cast<std::uint64_t>(std::strtod(cells[i].c_str(), nullptr)))
        << cells[i];
}

TEST_F(Text, WritesNamesThatReadBack) {
  const std::vector<std::string> names = {"2021", "plain", "a \"b\", c"};
  const std::vector<double> row = {0.1, -2, 1e300};
  write_table(path("out.csv"), {row.data(), 1, 3}, {.column_names = names});
  EXPECT_EQ(content("out.csv"), "\"2021\",plain,\"a \"\"b\"\", c\"\n0.1,-2,1e+300\n");
  EXPECT_EQ(read_table(path("out.csv")).columns.names, names);
}

TEST_F(Text, RefusesIntegersThatFloat64HasRounded) {
  EXPECT_THAT(refusal([&] { read("1\n9007199254740993\n", {.type = dtype::int64}); }),
              HasSubstr("row 1, column 0"));
}

TEST_F(Text, RefusalsAndNotesCarryFields) {
  const auto spell = [](const option_name& option) { return "<" + option.name + ">"; };
  const auto caught = [&](std::string_view text) {
    try {
      read(text);
    } catch (const error& problem) {
      return problem;
    }
    return error("nothing was refused");
  };
  const error empty = caught("who,x\na,1\n# b\nc,2\nd,\n");
  EXPECT_THAT(empty.fields(),
              ::testing::FieldsAre(errc::missing_value, "", 2, 1, path("table.csv").string()));
  EXPECT_THAT(empty.text(spell),
              HasSubstr("line 5, column 1 ('x'): the cell is empty; <drop_missing> leaves"));
  EXPECT_EQ(caught("x,y\n").fields().code, errc::no_rows);
  EXPECT_THAT(read("0,1,2\n0.5,7,3\n").notes.messages().at(0).text(spell), HasSubstr("give <header> if"));
}

}  // namespace
}  // namespace tessera::testing
