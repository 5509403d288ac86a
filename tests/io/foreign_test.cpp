// A file's first bytes tell its format, whatever it is called.
#include "host/runtime/format.hpp"
#include "tests/io/text_fixture.hpp"

namespace tessera::testing {
namespace {

using namespace std::string_view_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;

using FirstBytes = with_text;

TEST_F(FirstBytes, NameABinaryFormatThatIsNotRead) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"PAR1\x15\4", "Parquet"},
      {"ARROW1\0\0"sv, "Arrow"},
      {"PK\3\4-\0arr_0.npy"sv, ".npz"},
      {"PK\3\4-\0[Content_Types].xml"sv, ".xlsx"},
      {"PK\3\4-\0x.csv"sv, "zip"},
      {"BZh91AY&SY\1", "bzip2"},
      {"\xfd\x37zXZ\0"sv, "xz"},
      {"\x28\xb5\x2f\xfd\4", "zstd"},
      {"MATLAB 5.0 MAT-file\0\1IM"sv, "MATLAB"},
      {"CDF\1", "NetCDF-3"},
      {"H\0\0\0\0\0\0\0{\"x\":{}}"sv, "safetensors"},
      {"II*\0"sv, "TIFF"}};
  const std::string table = lines(50, [](int) { return "\n1.5,2"; });
  for (const auto& [start, format] : cases)
    for (const char* name : {"x.csv", "x.npy", "x"})
      EXPECT_THAT(refusal([&] { read_table(save(name, std::string(start) + table)); }),
                  AllOf(HasSubstr(format), HasSubstr("it reads delimited text, NPY")))
          << name;
  EXPECT_THAT(refusal([&] { read_table(save("x.ibin", std::string(40, '\1'))); }), HasSubstr("fbin, u8bin"));
  create_directory(path("store"));
  save("store/zarr.json", "{}");
  EXPECT_THAT(refusal([&] { file_source({path("store")}); }), HasSubstr("Zarr"));
}

TEST_F(FirstBytes, KeepOtherTextFromBeingHalfRead) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"[1.5, 2.5, 3.5, 4.5]\n[5.5, 6.5, 7.5, 8.5]\n", "JSON"},
      {"[[1,2,3],[4,5,6]]", "JSON"},
      {"\ufeff[\n  1.5,\n  2.5\n]\n", "JSON"},
      {"{\"emb\": [1, 2, 3, 4]}\n", "JSON"},
      {"0 1:0.5 2:1.5\n1 1:2.5 2:3.5\n", "libsvm"},
      {"# made by scikit-learn\n-1\n+1 qid:3 7:1e-3 # a\n", "libsvm"},
      {"1,2 0:1\n", "libsvm"},
      {"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n", "Matrix Market"},
      {"% iris\n@RELATION iris\n@DATA\n1,2\n", "ARFF"},
      {"2 3\nthe 1 2 3\nof 4 5 6\n", "word2vec"},
      {"<?xml version=\"1.0\"?>\n<a> 1 </a>\n", "XML"},
      {"version https://git-lfs.github.com/spec/v1\nsize 123\n", "Git LFS"},
      {"7\t[1.5, 2.5, 3.5, 4.5]\n", "a list in brackets"},
      {"{1.5, 2.5, 3.5}\n{4.5, 5.5, 6.5}\n", "a list in brackets"}};
  for (const auto& [text, format] : cases) EXPECT_THAT(refusal_of(text), HasSubstr(format)) << text;
  EXPECT_THAT(refusal_of(cases[7].first, {.skip_lines = 2}), HasSubstr("Matrix Market"));
  EXPECT_EQ(values(cases[8].first, {.skip_lines = 3}), (rows{{1, 2}}));
  EXPECT_EQ(values(cases[9].first, {.skip_lines = 1}), (rows{{1, 2, 3}, {4, 5, 6}}));
}

TEST_F(FirstBytes, OfATableMayResembleThoseOfAnotherFormat) {
  for (const char* text : {"PAR1,ORC\n1,2\n", "[mm],[kg]\n1,2\n", "[Data]\nx,y\n1,2\n", "[7],1,2\n",
                           "{0A-1B},1,2\n", "[2024-01-01 10:00],1,2\n", "1 12:30 2\n", "SEQ,x\n1,2\n"})
    EXPECT_EQ(values(text), (rows{{1, 2}})) << text;
}

TEST_F(FirstBytes, TellGzipAndNpyUnderAnyName) {
  const std::vector<double> row = {1.5, 2};
  for (const std::string written : {"a.csv.gz", "a.npy.gz", "a.npy"}) {
    write_table(path(written), {row.data(), 1, 2});
    for (const char* name : {"x.csv", "x.csv.bgz", "x.csv.gzip", "x.bin"})
      EXPECT_EQ(flat(read_table(save(name, content(written))).values), row) << written << ' ' << name;
  }
  const std::string packed = content("a.csv.gz");
  EXPECT_EQ(values(packed + std::string(100'000, '\0')), (rows{row}));
  EXPECT_EQ(values(packed + '\0' + packed), (rows{row, row}));
  EXPECT_THAT(refusal_of(packed + '\0' + "and then other bytes"), HasSubstr("the gzip data is damaged"));
}

}  // namespace
}  // namespace tessera::testing
