// Row i of a text gets label i: no guess removes a row.
#include <random>

#include "host/runtime/format.hpp"
#include "tests/io/text_fixture.hpp"

namespace tessera::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using TextRows = with_text;

TEST_F(TextRows, ALineThatFitsTheTableIsARowWhateverItBeginsWith) {
  for (const char* text : {
           "store,x,y\nNorth,1,2\n# 2 Mill Road,3,4\nSouth,5,6\n",
           "tag,x,y\n#1,1,2\n# 2,3,4\n#,5,6\n",
           "tag,x,y\n# 1,1,2\n# 2,3,4\n# 3,5,6\n",
           "# a,1,2\n## b,3,4\nc,5,6\n",
           "the 1 2\n# 3 4\nto 5 6\n",
           "# 1 2\nof 3 4\n#$ 5 6\n",
           "# made 2024\ntag\tx\ty\n#\t1\t2\nb\t3\t4\n# last one\t5\t6\n",
           "island,x,y\nBali,1,2\nJava,3,4\nSumatra,5,6\n",
           "\" 1 2\nof 3 4\n\" 5 6\n",
           "\" 1 2\n\" 3 4\n\" 5 6\n",
           "name\tx\ty\n\"a\t1\t2\nb\t3\t4\nc 5\"\t5\t6\n",
           "x,y,size\r\n1,2,\"big\r\n3,4,small\r\n5,6,9\"\r\n",
           "a,x,y,b\n\"p,1,2,q\nr,3,4,s\"\nt,5,6,u\n",
       })
    EXPECT_EQ(values(text), (rows{{1, 2}, {3, 4}, {5, 6}})) << text;
}

TEST_F(TextRows, TotalsAreARowWithANote) {
  const table found = read("who,x\na,1\nb,3\nTotal,4\n\n");
  EXPECT_EQ(rows_of(found.values), (rows{{1}, {3}, {4}}));
  EXPECT_THAT(found.notes, Contains("line 4 is read as a row; remove it if it holds totals"));
  EXPECT_THAT(read("season,x\nwinter,1\nspring,0\nsummer,1\n").notes, ElementsAre(HasSubstr("as text")));
}

TEST_F(TextRows, ACommentAmongTheRowsIsTold) {
  EXPECT_THAT(read("# made by me\n1,2.5\n# 7,8\n3,4\n# it's \"done\n").notes,
              ElementsAre("line 3 and 1 more: a comment is skipped"));
  EXPECT_EQ(values("1,2.5\n# 7,8\n3,4\n", {.columns = {"1"}}), (rows{{2.5}, {4}}));
  EXPECT_EQ(values("```csv\nx,y\n1,2\n```\n"), (rows{{1, 2}}));
  EXPECT_THAT(refusal_of("tag,x,y\na,1,2\n# b,3,oops\n"), HasSubstr("line 3, column 2 ('y'): 'oops'"));
  EXPECT_THAT(refusal_of("x,y\n1,2\n#7,8\n"), HasSubstr("begin a comment with '# '"));
  const std::string preamble = lines(3000, [](int i) { return formatted("# step {}, of 3000\n", i); });
  EXPECT_EQ(values(preamble + "1.5,2\n"), (rows{{1.5, 2}}));
}

TEST_F(TextRows, AStrayQuoteInABadRowHidesNoOthers) {
  EXPECT_THAT(read("n,x\n\"a,\nb,2\nc\",3\nd,4\n", {.drop_missing = true}).dropped_rows, ElementsAre(0));
  EXPECT_THAT(refusal_of("n,x\n\"a, b,1\nb,2\nc\",3\nd,4\n"), HasSubstr("line 2"));
  EXPECT_THAT(refusal_of("x,y,n\n1,2,\"a\n3,4,b\n\"\n7,8,d\n"), HasSubstr("line 4"));
  EXPECT_EQ(values("\"n,x\na,1\nb\",2\n"), (rows{{1}, {2}}));
}

TEST_F(TextRows, ACellOfSeveralLinesIsStillOneCell) {
  for (const char* text : {"x,note\n1,\"two\nlines\"\n2,b\n", "at,x\n\"12 Main St,\nTown\",1\nb,2\n",
                           "x,note\n1,\"a\n9,9,9\nb, c\"\n2,b\n"})
    EXPECT_EQ(values(text), (rows{{1}, {2}})) << text;
}

TEST_F(TextRows, AnEmptyRowIsDroppedOrSkippedWithANote) {
  const std::vector<std::pair<std::string_view, std::vector<index_t>>> cases = {
      {"x,y\n1,2\n,\n3,4\n", {1}},        {"x,y\n,\n1,2\n3,4\n,\n\n", {0, 3}}, {",\n1,-2\n3,4\n", {0}},
      {"x\n1\n\n3\n\n\n", {1}},           {"x\n\n1\n\"\"\n3\n", {0, 2}},       {"1 2\n \n\n3 4\n", {1, 2}},
      {"x;y\r\n1;2\r\n;\r\n3;4\r\n", {1}}};
  for (const auto& [text, dropped] : cases) {
    SCOPED_TRACE(text);
    const table skipping = read(text);
    EXPECT_EQ(skipping.shape.front(), 2);
    EXPECT_THAT(skipping.notes, ElementsAre(HasSubstr("an empty row is skipped")));
    const table dropping = read(text, {.drop_missing = true});
    EXPECT_EQ(dropping.dropped_rows, dropped);
    EXPECT_EQ(dropping.shape.front(), 2 + std::ssize(dropped));
    EXPECT_EQ(rows_of(dropping.values), rows_of(skipping.values));
  }
  EXPECT_THAT(read("x\n1\n\n3\n").notes, ElementsAre(HasSubstr("line 3: ")));
  EXPECT_THAT(read("#7,NA\nb,1\n", {.drop_missing = true}).dropped_rows, ElementsAre(0));
  for (const char* text : {"\nx\n1\n3\n\n\n", "x,y\r\r\n1,2\r\r\n3,4\r\r\n"})
    EXPECT_THAT(read(text, {.drop_missing = true}).notes, IsEmpty()) << text;
}

TEST_F(TextRows, KeepTheirPlacesThroughALargeFile) {
  std::mt19937 random(1);
  std::string text = "name,x,y\n";
  rows expected;
  std::vector<index_t> dropped;
  for (index_t row = 0; row < 60'000; ++row) {
    if (random() % 50 == 0) text += "# a comment\n";
    if (row > 0 && random() % 9 == 0 && row < 59'999) {
      text += random() % 2 == 0 ? "\n" : ",,\n";
      dropped.push_back(row);
      continue;
    }
    const char* name = std::array{"a", "\"b", "c\"", "\"", "# d", "#", "\"e, f\""}[random() % 7];
    text += formatted("{},{},0.5\n", name, -row);
    expected.push_back({-1.0 * static_cast<double>(row), 0.5});
  }
  for (const int threads : {1, 3}) {
    const table found = read(text + std::string(300'000, '\n'), {.drop_missing = true, .threads = threads});
    EXPECT_TRUE(rows_of(found.values) == expected);
    EXPECT_TRUE(found.dropped_rows == dropped);
  }
}

TEST_F(TextRows, UnitsUnderTheHeaderAreNoRow) {
  for (const char* text :
       {"x,y\ncm,kg\n1,2\n", "who,x,y\n,%,m2\na,1,2\n", "day,x,y\nyyyy-mm-dd,1/s,[K]\na,1,2\n"}) {
    const table found = read(text, {.drop_missing = true});
    EXPECT_EQ(rows_of(found.values), (rows{{1, 2}})) << text;
    EXPECT_THAT(found.dropped_rows, IsEmpty());
    EXPECT_THAT(found.notes, Contains("line 2 is skipped, as it holds units"));
  }
  for (const char* text :
       {"who,x,y\nAnn,n.a.,n.a.\nb,1,2\n", "x\n1.5x\n2\n", "x,y\nNA,-\n1,2\n", "x,y\ncm,3\n1,2\n"})
    EXPECT_THAT(refusal_of(text), HasSubstr("line 2, column")) << text;
}

}  // namespace
}  // namespace tessera::testing
