// The figure's parts against plain arithmetic, and the whole through the program.
#include <map>
#include <random>

#include "host/apps/plot/axis.hpp"
#include "host/apps/plot/colours.hpp"
#include "host/apps/plot/figure.hpp"
#include "host/apps/plot/principal.hpp"
#include "host/runtime/format.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

/// "x + 1.5×10^7 (×10^-3)" as "x + 1.5e7 (1e-3)".
std::string in_plain_text(std::string markup) {
  markup = replaced(markup, R"(&#215;10<tspan dy="-5" font-size="10">)", "e");
  markup = replaced(markup, R"(</tspan><tspan dy="5">&#8202;</tspan>)", "");
  return replaced(replaced(markup, "&#8722;", "-"), "(e", "(1e");
}

TEST(PlotAxis, AReaderGetsTheTrueValueFromEveryTick) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (int trial = 0; trial < 2000; ++trial) {
    const double low = unit(random) * std::pow(10, (trial % 2 == 0 ? 240 : 7) * unit(random));
    const double high = trial % 10 == 0 ? low : low + std::abs(low) * std::pow(10, 7 * unit(random) - 5);
    const plot::axis scale({"x", {low, high}});
    const std::string title = in_plain_text(scale.title());
    SCOPED_TRACE(formatted("{} to {}: {}", low, high, title));
    const double origin =
        title.size() > 2 && title[2] != '(' ? (title[2] == '-' ? 1 : -1) * std::stod(title.substr(4)) : 0;
    const double factor = title.ends_with(')') ? std::stod(title.substr(title.find('(') + 1)) : 1;

    ASSERT_GT(scale.place(low), 0);
    ASSERT_LT(scale.place(high), 1);
    ASSERT_THAT(scale.ticks().size(), AllOf(::testing::Ge(2), ::testing::Le(8)));
    for (const auto& [place, label] : scale.ticks()) {
      ASSERT_LE(in_plain_text(label).size(), 7) << label;
      ASSERT_NEAR(scale.place(origin + factor * std::stod(in_plain_text(label))), place, 1e-3) << label;
    }
  }
}

TEST(PlotText, AnyBytesStayText) {
  EXPECT_EQ(plot::escape("a<b>&\n\u00b5\U0001F600"), "a&#60;b&#62;&#38; &#181;&#128512;");
  for (const char* invalid : {"\xe9", "\x80", "\xc0\xbc", "\xed\xa0\x80", "\xef\xbf\xbf", "\xf7\xbf\xbf\xbf"})
    EXPECT_EQ(plot::escape(invalid), "&#65533;");
  EXPECT_EQ(plot::escape(std::string(99, 'x')), std::string(36, 'x') + "&#8230;");
}

TEST(PlotColours, NeighboursDiffer) {
  std::vector<plot::point> grid;
  for (int y = 0; y < 12; ++y)
    for (int x = 0; x < 12; ++x) grid.push_back({30.0 * x, 30.0 * y});
  std::ranges::shuffle(grid, std::mt19937(1));
  const std::vector<int> colours = plot::choose_colours(grid);
  for (std::size_t a = 0; a < grid.size(); ++a)
    for (std::size_t b = 0; b < a; ++b)
      EXPECT_TRUE(colours[a] != colours[b] || squared_distance(grid[a], grid[b]) > 2 * 30 * 30);
  const std::vector<int> few = plot::choose_colours(std::span(grid).first(10));
  EXPECT_EQ(std::set(few.begin(), few.end()).size(), 10);
}

/// Waves of different lengths are at right angles, so their sum has known components.
TEST(PlotComponents, FindTheTwoStrongestOfManyWaves) {
  constexpr int count = 128;
  constexpr int columns = 100;
  const auto wave = [](int number, int at, int length) {
    return std::cos(M_PI * number * (at + 0.5) / length);
  };
  for (const double scale : {1.0, 1e118, 1e-120}) {
    matrix values(dtype::float64, count, columns + 1);
    const auto row = [&](int i) { return values.values<double>().subspan(i * (columns + 1), columns + 1); };
    double total = 0;
    for (int number = 1; number <= 40; ++number) total += std::pow(0.9, 2 * number);
    for (int i = 0; i < count; ++i) {
      std::ranges::fill(row(i), 3 * scale);
      row(i).back() = 1e120 / 3;
      for (int number = 1; number <= 40; ++number)
        for (int j = 0; j < columns; ++j)
          row(i)[j] += scale * std::pow(0.9, number) * wave(number, i, count) * wave(number, j, columns);
    }
    const plot::principal_plane plane(values);
    EXPECT_NEAR(plane.explained()[0], std::pow(0.9, 2) / total, 1e-6);
    EXPECT_NEAR(plane.explained()[1], std::pow(0.9, 4) / total, 1e-6);
    const plot::point at = plane.project(row(5));
    EXPECT_NEAR(std::abs(at.x) / scale, 0.9 * wave(1, 5, count) * std::sqrt(columns / 2), 1e-4);
    EXPECT_NEAR(std::abs(at.y) / scale, 0.81 * wave(2, 5, count) * std::sqrt(columns / 2), 1e-4);
  }
}

TEST(PlotSample, TakesOneRowFromEachStretch) {
  EXPECT_THAT(plot::rows_to_draw(3, 2), ::testing::ElementsAre(0, 1, 2));
  constexpr index_t stretch = index_t{1} << 50;
  const std::vector<index_t> chosen = plot::rows_to_draw(4000 * stretch, 2);
  ASSERT_EQ(chosen.size(), 4000);
  for (index_t i = 0; i < 4000; ++i) ASSERT_EQ(chosen[i] / stretch, i);
}

class Plot : public with_program {
 protected:
  void save_rows(index_t count, index_t columns, double scale = 1, double offset = 0) const {
    std::mt19937 random(1);
    std::vector<double> values(count * columns);
    for (double& value : values) value = offset + scale * std::generate_canonical<double, 30>(random);
    write_table(path("x.npy"), {values.data(), count, columns});
  }

  std::string drawn(const std::string& arguments) const {
    run("tessera kmeans -o out --plot out/plot.svg " + arguments);
    return content("out/plot.svg");
  }

  /// The places of the dots in each colour of the palette, left of the legend.
  static std::map<std::string, std::vector<plot::point>> dots_in(const std::string& svg) {
    std::map<std::string, std::vector<plot::point>> dots;
    std::istringstream lines(svg);
    for (std::string line; std::getline(lines, line);)
      for (const std::string_view colour : plot::palette) {
        if (!line.starts_with("<path") || !line.contains(colour)) continue;
        for (std::size_t at = 0; (at = line.find('M', at + 1)) != std::string::npos;) {
          char* end = nullptr;
          const plot::point dot = {std::strtod(&line[at + 1], &end), std::strtod(end, nullptr)};
          if (dot.x < 490) dots[std::string(colour)].push_back(dot);
        }
      }
    return dots;
  }
};

TEST_F(Plot, RowsHaveTheirClustersColourAndColumnsTheirNames) {
  save("x.csv", "who,a<b,c&d\np,0,0\nq,9,8\nr,NA,1\ns,1,0\nt,0,1\nu,8,9\n");
  const std::string svg = drawn("x.csv -k 2 --drop-missing");
  EXPECT_THAT(svg, AllOf(HasSubstr(">a&#60;b<"), HasSubstr(">c&#38;d<"), HasSubstr(">5 rows<")));
  const auto dots = dots_in(svg);
  ASSERT_EQ(dots.size(), 2);
  for (const auto& [colour, places] : dots)
    for (const plot::point dot : places) {
      EXPECT_EQ(places.size(), dot.x < 280 ? 3 : 2);
      EXPECT_EQ(dot.x < 280, dot.y > 230);
    }
}

TEST_F(Plot, AnyShapeAndScaleGivesASmallFileOfFinitePlaces) {
  struct shape {
    index_t rows, columns, k;
    double scale, offset;
  };
  for (const auto& [count, columns, k, scale, offset] : std::vector<shape>{{1, 1, 1, 1, 0},
                                                                           {50, 1, 3, 1e120, 0},
                                                                           {50, 2, 3, 1e-120, 0},
                                                                           {50, 2, 1, 1e-320, 0},
                                                                           {50, 2, 3, 1e-6, -1e9},
                                                                           {50, 3, 2, 0, 1e120},
                                                                           {50, 5, 1, 1e-120, 0},
                                                                           {9, 5000, 2, 1e120, 0},
                                                                           {6000, 2, 5000, 1, 0}}) {
    SCOPED_TRACE(formatted("{} x {}, k = {}, scale {}", count, columns, k, scale));
    save_rows(count, columns, scale, offset);
    const std::string svg =
        drawn(formatted("x.npy -k {} --init random --no-refine --max-iter 2 --device cpu", k));
    EXPECT_THAT(svg, AllOf(Not(HasSubstr("nan")), Not(HasSubstr("inf")), ::testing::EndsWith("</svg>\n")));
    EXPECT_LT(svg.size(), 160'000);
    index_t inside = 0;
    for (const auto& [colour, places] : dots_in(svg))
      inside += std::ranges::count_if(places, [](auto at) { return at.x > 76 && at.y > 32 && at.y < 436; });
    EXPECT_EQ(inside, std::min<index_t>(count, 4000));
  }
}

TEST_F(Plot, StreamingPartsAndDevicesChangeNoByte) {
  save_rows(9000, 3);
  run("tessera convert x.npy x.csv && head -n 1234 x.csv >a.csv && tail -n +1235 x.csv >b.csv");
  const std::string options = " -k 4 --max-iter 2 --no-refine --standardize";
  const std::string whole = drawn("x.npy --device cpu" + options);
  EXPECT_THAT(whole,
              AllOf(HasSubstr("4,000 of 9,000 rows, standardized"), HasSubstr("principal component 2")));
  EXPECT_TRUE(drawn("a.csv b.csv --device cpu --threads 3 --memory 1M" + options) == whole);
  EXPECT_TRUE(drawn("x.npy --device auto" + options) == whole);
}

TEST_F(Plot, ItIsWrittenWithTheOtherOutputsOrNotAtAll) {
  save_rows(900, 2);
  const std::string command = "tessera kmeans x.npy -k 2 --device cpu -o new/out --plot ";
  refused(command + "plot.png", "--plot: 'plot.png' does not end in .svg");
  refused(command + "absent/plot.svg --weights absent.csv", "absent/plot.svg");
  refused("ulimit -f 16; " + command + "plot.svg", "plot.svg: cannot write");
  refused(command + "plot.svg --metric cosine --weights x.npy", "the weights are 900 x 2");
  run(command + "new/plot.svg && test -s new/plot.svg");
}

}  // namespace
}  // namespace tessera::testing
