// Tables as people save them: every mix of habits gives the clean table, or a refusal.
#include <random>

#include "host/runtime/format.hpp"
#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class saver {
 public:
  explicit saver(unsigned seed) : random_(seed) {}

  const rows& values() const { return values_; }

  std::string text() {
    const int width = std::ssize(values_.front()) + (row_names_ == no_names ? 0 : 1);
    const std::string padding(delimiter_ != " " && pick({false, true}) ? width - 1 : 0, delimiter_.front());
    std::string out = pick({"", "\ufeff"});
    for (int titles = pick({0, 0, 1, 2}); titles > 0; --titles)
      out += word(pick(
                 {"Report", "Sales by region", "Survey of May 2024", "Birds, all sites", "Source: ours"})) +
             padding + end_ + pick<std::string>({"", end_, padding + end_});
    if (header_) {
      std::vector<std::string> names = {word("length"), word("mass (g)"), word("x 2")};
      names.resize(values_.front().size());
      if (row_names_ == under_a_name || row_names_ == under_a_blank || row_names_ == counted)
        names.insert(names.begin(), word(row_names_ == under_a_name ? "site" : ""));
      out += line(names);
    }
    for (int number = 1; const std::vector<double>& row : values_) {
      std::vector<std::string> cells;
      if (row_names_ == counted)
        cells.push_back(word(std::to_string(number++)));
      else if (row_names_ != no_names)
        cells.push_back(word(pick({"Oslo", "New York", "Room 101", "Doe, J.", "B-52", "#7"})));
      for (const double value : row) cells.push_back(figure(value));
      out += line(cells) + (random_() % 8 == 0 ? pick<std::string>({"", " ", padding}) + end_ : "");
    }
    return out;
  }

 private:
  enum naming { no_names, under_a_name, under_a_blank, under_nothing, counted };

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  rows make_values() {
    rows made(pick({2, 3, 8, 40}), std::vector<double>(pick({1, 2, 3})));
    for (std::size_t column = 0; column < made.front().size(); ++column) {
      const double unit = pick({1, 10, 100});
      const double lowest = pick({0, -400});
      for (std::vector<double>& row : made)
        row[column] = (lowest + static_cast<double>(random_() % 900)) / unit;
    }
    return made;
  }

  std::string quoted_if(bool wanted, const std::string& cell) const {
    const bool needed = cell.contains(delimiter_) || (cell.empty() && delimiter_ == " ");
    return wanted || needed ? '"' + cell + '"' : cell;
  }
  std::string word(const std::string& cell) const { return quoted_if(quotes_ > 0, cell); }
  std::string figure(double value) const {
    std::string cell = formatted("{}", value);
    std::ranges::replace(cell, '.', decimal_);
    return quoted_if(quotes_ > 1, cell);
  }
  std::string line(const std::vector<std::string>& cells) const {
    return formatted("{}{}", join_text(cells, delimiter_), end_);
  }

  std::mt19937 random_;
  rows values_ = make_values();
  std::string delimiter_ = pick({",", ";", "\t", " "});
  std::string end_ = pick({"\n", "\r\n", "\r"});
  char decimal_ = pick({'.', ','});
  int quotes_ = pick({0, 1, 2});  // where needed, around words, everywhere
  bool header_ = pick({false, true, true});
  naming row_names_ = header_
                          ? pick({no_names, no_names, under_a_name, under_a_blank, under_nothing, counted})
                          : pick({no_names, under_nothing});
};

using SavedTables = with_scratch;

TEST_F(SavedTables, AreNeverMisreadInSilence) {
  constexpr int trials = 2000;
  int doubts = 0;
  for (unsigned seed = 0; seed < trials; ++seed) {
    saver person(seed);
    const std::string text = person.text();
    SCOPED_TRACE(text);
    try {
      const table found = read_table(save("table.csv", text));
      if (rows_of(found.values) == person.values()) continue;
      ASSERT_THAT(found.notes, Contains(HasSubstr("unless decimal = , is given")));
    } catch (const file_error& problem) {
      ASSERT_THAT(problem.what(), AnyOf(HasSubstr("skip_lines"), HasSubstr("decimal = ,")));
    }
    ++doubts;
  }
  EXPECT_LT(doubts, trials / 10);
}

TEST_F(SavedTables, ACellThatBeginsWithAHashIsNoComment) {
  for (const std::string cell : {"#DIV/0!", "#NAME?", "#N/A", "#\u00a1VALOR!"}) {
    for (const char* top : {"x\n", ""}) {
      const auto file = save("table.csv", formatted("{0}{1}\n1\n{1}\n2\n", top, cell));
      EXPECT_THAT(refusal([&] { read_table(file); }), HasSubstr("the cell is missing")) << cell;
      EXPECT_THAT(read_table(file, {.drop_missing = true}).dropped_rows, ElementsAre(0, 2)) << cell;
    }
  }
  EXPECT_THAT(refusal([&] { read_table(save("table.csv", "x,y\n####\n1,2\n####,3\n5,6\n")); }),
              HasSubstr("line 4, column 0 ('x'): '####' is not a number"));
}

TEST_F(SavedTables, CommasBetweenWholeNumbersAreDoubtedOnlyIfTheyCouldMarkDecimals) {
  const auto notes = [&](const char* text, const read_options& options = {}) {
    return read_table(save("table.csv", text), options).notes;
  };
  EXPECT_THAT(notes("1,5\n2,25\n"), ElementsAre(HasSubstr("line 1: '1,5' may be one number or two")));
  EXPECT_THAT(refusal([&] { notes("1,5\n2,05\n"); }), HasSubstr("line 2: '2,05' may be one number or two"));
  EXPECT_THAT(notes("1,5\n2,05\n", {.delimiter = ','}), ElementsAre());
  EXPECT_THAT(notes("1,5\n2,20\n"), ElementsAre());
  EXPECT_THAT(notes("1,5\n2,-5\n"), ElementsAre());
}

TEST_F(SavedTables, OneColumnMayHaveRowNamesOrQuotedFractions) {
  for (const char* text : {",x\n0,1.5\n1,2\n", "\"\",\"x\"\n\"1\",1.5\n\"2\",2\n",
                           "\"x\"\n\"1,5\"\n\"2,0\"\n", "Title\n\nx\n1.5\n2\n"})
    EXPECT_EQ(rows_of(read_table(save("table.csv", text)).values), (rows{{1.5}, {2}})) << text;
}

}  // namespace
}  // namespace tessera::testing
