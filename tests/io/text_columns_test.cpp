// What a text's columns are called, and what their cells are worth.
#include <random>

#include "host/runtime/format.hpp"
#include "tests/io/text_fixture.hpp"

namespace tessera::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using TextColumns = with_text;

TEST_F(TextColumns, OnlyThoseInUseDecideTheDecimalMark) {
  const char* rents = "floors,rent\n\"1,2\",950\nground,\"1,200\"\nroof,\"8,400\"\nattic,\"8,900\"\n";
  EXPECT_THAT(refusal_of(rents), HasSubstr("line 3: '1,200' may be a fraction"));
  EXPECT_EQ(values(rents, {.decimal = '.'}), (rows{{950}, {1200}, {8400}, {8900}}));
  EXPECT_THAT(refusal_of("a;b\n1,5;1,200\n", {.columns = {"b"}}), HasSubstr("may be a fraction"));
  EXPECT_THAT(refusal_of("a\tb\n1,5\t1.200\n", {.columns = {"b"}}), HasSubstr("may be a fraction"));
  EXPECT_EQ(values("version;x\n1.2;1,5\n1.3;2\n", {.columns = {"x"}}), (rows{{1.5}, {2}}));
  EXPECT_THAT(refusal_of("Table;1,5;\nwho;x;y\na;1,200;3\n"), HasSubstr("may be a fraction"));
  const std::string whole = lines(2000, [](int) { return "7\t3\n"; });
  EXPECT_THAT(refusal_of(whole + "1,200\t3\n"), HasSubstr("line 2001, column 0: '1,200' may be a fraction"));
}

TEST_F(TextColumns, NumbersWithOneMeaningAreRead) {
  for (const char* text : {
           "x,y\n\u22121234.5,2\n",
           "x,y\n\"-1,234.50\",2\n",
           "x\ty\n-1,234.50\t2\n",
           "x;y\n-1.234,5;2\n",
           "x;y\n-1 234,5;2\n",
           "x;y\n\u22121\u00a0234,50\u00a0;2\n",
           "x,y\n-1'234.5,\uff12\uff0e\uff10\n",
           "x,y\n\"(1,234.50)\",2\n",
           "x,y\n1234.5-,2\n",
       })
    EXPECT_EQ(values(text), (rows{{-1234.5, 2}})) << text;
  EXPECT_EQ(values("x\n\"1,234,567\"\n\"1,200\"\n"), (rows{{1234567}, {1200}}));
  EXPECT_THAT(read("x,y\n0.5,\"1,200\"\n").notes,
              ElementsAre(AllOf(HasSubstr("line 2"), HasSubstr("thousands"))));
  EXPECT_THAT(read("x\n1\n(2)\n").notes, ElementsAre(AllOf(HasSubstr("line 3"), HasSubstr("negative"))));
  EXPECT_THAT(refusal_of("x\n1,234.50\n2,345.00\n"), HasSubstr("may be one number or two"));
  for (const char* bad : {"1,23.5", "1,2345.5", "0,123.5", "1,234 567.5", "--1", "(-1)", "-1-", "+-1"})
    EXPECT_THAT(refusal_of(formatted("x;y\n0.5;1\n1.5;1\n{};1\n", bad)), HasSubstr("line 4, column 0"))
        << bad;
}

TEST_F(TextColumns, TrueAndFalseAreOneAndZero) {
  EXPECT_EQ(values("x,member\n0.5,True\n1,FALSE\n2,true\n"), (rows{{0.5, 1}, {1, 0}, {2, 1}}));
  EXPECT_EQ(values("False;True\nTrue;False\n"), (rows{{0, 1}, {1, 0}}));
  EXPECT_EQ(values("x,word\n1,true\n2,of\n3,to\n4,in\n"), (rows{{1}, {2}, {3}, {4}}));
  EXPECT_THAT(refusal_of("sex,False,True\nf,81,233\nm,468,109\n"),
              HasSubstr("give header = true or header = false"));
}

TEST_F(TextColumns, ACounterIsAnIdInAnyColumn) {
  const std::string customers =
      lines(40, [](int i) { return formatted("{},{},{},{}\n", i, i % 2, i + 1, i + 7); });
  const table found = read(",x,Customer Id,seat\n" + customers);
  EXPECT_THAT(found.columns.used, ElementsAre(1));
  EXPECT_EQ(found.values(39, 0), 1);
  EXPECT_THAT(found.notes, Contains(HasSubstr("counting up by one: column 2 ('Customer Id'), column 3")));

  for (const char* gap : {",\n", "\n", "NA,NA\n", "# 1,15\n"}) {
    const std::string text = lines(30, [&](int i) { return i == 15 ? gap : formatted("{},{}\n", i % 2, i); });
    EXPECT_THAT(read("x,n\n" + text, {.drop_missing = true}).columns.used, ElementsAre(0)) << gap;
  }
  EXPECT_THAT(read(lines(30, [](int i) { return formatted("0.5,{},{}.5\n", i + i / 29, i); })).columns.used,
              ElementsAre(0, 1, 2));
}

TEST_F(TextColumns, LargeIntegersKeepTheirDigitsOrAreRefused) {
  for (const std::string& tail : {std::string(), std::string(64, '\n')}) {
    for (const char* cell : {"1234567890123456789", "-9007199254740993", "123456789012345678901234567890"})
      EXPECT_THAT(refusal_of(formatted("key,x\n{},1{}", cell, tail)),
                  HasSubstr("line 2, column 0 ('key'): float64 cannot hold all digits"));
    EXPECT_EQ(values("id,x,y\n1234567890123456789,1152921504606846976,1e30" + tail), (rows{{0x1p60, 1e30}}));
  }
  const table rounded = read("9007199254740993\n", {.type = dtype::float64});
  EXPECT_EQ(rounded.values(0, 0), 0x1p53);
  EXPECT_THAT(rounded.notes, ElementsAre("line 1: an integer is rounded to float64"));
}

TEST_F(TextColumns, NumbersThatNameColumnsAreAHeaderOrRefused) {
  for (const char* text :
       {"Country,2001,2002,2003\nA,1.5,2.5,\nB,3.5,4.5,\n", "c,2002,2001\nA,1.5,2.5\nB,3.5,4.5\n"})
    EXPECT_EQ(values(text), (rows{{1.5, 2.5}, {3.5, 4.5}})) << text;
  for (const char* text : {
           "400.5,410.2,425.0\n0.1,0.2,0.3\n0.3,0.2,0.4\n",
           "400,500,650\n0,0,0\n1,0,0\n10,0,0\n11,0,0\n",
           "sample;4000;3998,5\na;12;15\nb;17;11\n",
           "400,500,600\n350,900,410\n700,420,880\n",
           "400.5,410.2,425.0\n350,900,410\n700,420,880\n",
           "0.45,0.55,0.65,0.85\n12,30,22,41\n15,33,20,47\n",
           "0,1,2,3\n5,3,8,1\n",
           "2001,2002,2003\n5,6,7\n",
           "c,2001,2002,2003\na,1950,2100,1800\nb,2000,1900,2150\n",
           "0,1,2\n0.5,0.1,0.7\n1.5,0.2,0.3\n",
           "0.1,0.2,0.4,0.5,0.7,0.8,0.9,1.1\n1,0,1,0,1,0,1,0\n",
       }) {
    EXPECT_THAT(refusal_of(text), HasSubstr("line 1: its numbers may name the columns or be a row")) << text;
    EXPECT_EQ(read(text, {.header = true}).values.rows() + 1, read(text, {.header = false}).values.rows());
  }
}

TEST_F(TextColumns, AnOrdinaryFirstRowIsNotDoubted) {
  for (const char* text : {"1,2\n3,4\n", "1,2,3\n9,5,1\n", "100,200,300\n400,500,600\n700,800,900\n",
                           "1990,2020\n1985,2001\n1970,1999\n", "0,0\n0.5,1.5\n2.5,0.5\n3.5,1.5\n"})
    EXPECT_EQ(read(text).dialect->header_line, 0) << text;
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const int width = 2 + trial % 9;
    const unsigned below = std::array{100U, 1000U, 30000U}[trial / 9 % 3];
    const std::string text = lines(30 * width, [&](int i) {
      return formatted("{}{}", random() % below, (i + 1) % width == 0 ? '\n' : '\t');
    });
    ASSERT_EQ(read(text).values.rows(), 30) << text;
  }
}

TEST_F(TextColumns, RLeavesItsRowNumbersWithoutAName) {
  for (const char* text :
       {"a\tb\n1\t0.5\t2\n2\t1.5\t3\n", "a b\n1 0.5 2\n2 1.5 3\n", "a,b\n1,0.5,2\n2,1.5,3\n"}) {
    const table found = read(text);
    EXPECT_EQ(rows_of(found.values), (rows{{0.5, 2}, {1.5, 3}})) << text;
    EXPECT_THAT(found.columns.names, ElementsAre("", "a", "b"));
  }
  EXPECT_EQ(values("a\tb\n7\t0.5\t2\n3\t1.5\t3\n", {.header = true}), (rows{{0.5, 2}, {1.5, 3}}));
}

TEST_F(TextColumns, AFileIsReadWithWhatItsLikeKnew) {
  const auto like = [&](const char* text, const read_options& options) {
    return read_options{.like = read(text, options).columns};
  };
  const read_options bands = like("7,5,9\n1,2,3\n", {.header = true});
  EXPECT_EQ(values("7,5,9\n1,2,3\n", bands), (rows{{1, 2, 3}}));
  EXPECT_EQ(values("9,7,5\n3,1,2\n", bands), (rows{{1, 2, 3}}));
  EXPECT_EQ(values("1,2,3\n7,5,9\n", bands), (rows{{1, 2, 3}, {7, 5, 9}}));

  const std::vector<std::pair<const char*, read_options>> cases = {
      {"a,2021\nb,2\n", {.header = false}}, {"400,500,650\n0,0,0\n1,0,0\n", {.header = false}},
      {"1,5\n2,25\n", {.decimal = ','}},    {"x;y\n1,200;3\n", {.decimal = ','}},
      {"1:2\n3:4\n", {.delimiter = ':'}},   {"1,2\nx,y\n3,4\n", {.skip_lines = 1}}};
  for (const auto& [text, options] : cases)
    EXPECT_EQ(values(text, like(text, options)), values(text, options)) << text;
  EXPECT_THAT(refusal_of("x\ty\n1.200\t3\n", like("x\ty\n1,5\t3\n", {})), HasSubstr("may be a fraction"));
  EXPECT_THAT(read("9 2\n1 2\n", like("9 2\n1 2\n", {.skip_lines = 1})).notes,
              ElementsAre(HasSubstr("skip_lines = 1")));
  EXPECT_THAT(read("1 2\n", like("3 4\n", {})).notes, IsEmpty());
}

}  // namespace
}  // namespace tessera::testing
