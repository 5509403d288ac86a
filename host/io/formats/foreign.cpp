#include "host/io/formats/foreign.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "host/io/file_name.hpp"
#include "host/io/formats/text/scanner.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

using namespace std::string_view_literals;

constexpr index_t telling_bytes = 4096;
constexpr const char* what_is_read =
    "it reads delimited text, NPY, HDF5, fvecs, bvecs, ivecs, fbin, u8bin, i8bin, IDX and SequenceFiles, "
    "plain or gzipped, and PNG and JPEG as arrays";

struct magic {
  std::string_view format;
  std::string_view bytes;
  std::size_t offset = 0;
  std::string_view inside = {};  // what the first bytes also hold, where formats share a container

  bool marks(std::string_view head) const {
    return head.size() >= offset && head.substr(offset).starts_with(bytes) && head.contains(inside);
  }
};

constexpr auto binary_magics = std::to_array<magic>({
    {"Parquet", "PAR1"},
    {"Arrow IPC (Feather)", "ARROW1"},
    {"Feather", "FEA1"},
    {"ORC", "ORC"},
    {"Avro", "Obj\1"},
    {"NumPy's .npz", "PK\3\4", 0, ".npy"},
    {"an Excel workbook (.xlsx)", "PK\3\4", 0, "xl/"},
    {"an Excel workbook (.xlsx)", "PK\3\4", 0, "docProps/"},
    {"an Excel workbook (.xlsx)", "PK\3\4", 0, "[Content_Types].xml"},
    {"an OpenDocument file", "PK\3\4", 0, "opendocument"},
    {"a PyTorch archive", "PK\3\4", 0, "data.pkl"},
    {"a zip archive", "PK\3\4"},
    {"an Excel workbook (.xls)", "\xd0\xcf\x11\xe0"},
    {"a tar archive", "ustar", 257},
    {"a 7z archive", "7z\xbc\xaf\x27\x1c"},
    {"bzip2", "1AY&SY", 4},
    {"xz", "\xfd\x37zXZ"},
    {"zstd", "\x28\xb5\x2f\xfd"},
    {"LZ4", "\x04\x22\x4d\x18"},
    {"a MATLAB file before version 7.3", "MATLAB 5"},
    {"NetCDF-3", "CDF\1"},
    {"NetCDF-3", "CDF\2"},
    {"NetCDF-3", "CDF\5"},
    {"an SQLite database", "SQLite format 3"},
    {"R's .rds", "X\n\0\0\0"sv},
    {"R's .RData", "RDX"},
    {"an SPSS file", "$FL2"},
    {"safetensors", "\0\0\0\0{"sv, 4, "\":"},
    {"a TIFF image", "II*\0"sv},
    {"a TIFF image", "MM\0*"sv},
    {"a TIFF image", "II+\0"sv},
    {"a TIFF image", "MM\0+"sv},

    {"a Python pickle", "\x80\2"},
    {"a Python pickle", "\x80\3"},
    {"a Python pickle", "\x80\4\x95"},
    {"a Python pickle", "\x80\5\x95"},
    {"an Arrow IPC stream", "\xff\xff\xff\xff"},
});

constexpr auto text_magics = std::to_array<magic>({
    {"Matrix Market", "%%MatrixMarket"},
    {"XML", "<?xml"},
    {"HTML", "<!DOCTYPE"},
    {"HTML", "<html"},
    {"HTML", "<table"},
    {"PDF", "%PDF-"},
    {"FITS", "SIMPLE  ="},
    {"a Stata file", "<stata_dta>"},
    {"a Git LFS pointer", "version https://git-lfs"},
});

[[noreturn]] void refuse_as(const input_stream& file, std::string_view format,
                            const message& advice = what_is_read) {
  file.refuse(formatted("this is {}, which tessera does not read; ", format) + advice);
}

index_t control_bytes(std::string_view bytes) {
  return std::ranges::count_if(bytes, [](unsigned char c) { return c < ' ' && std::isspace(c) == 0; });
}

std::string_view after_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

std::string_view after_comments(std::string_view text, char mark) {
  while ((text = after_spaces(text)).starts_with(mark)) drop_line(text);
  return text;
}

/// A title such as "[Data]", a unit such as "[mm]" and a cell such as "[0,10)" begin with a bracket too.
bool is_json(std::string_view text) {
  text = after_spaces(text);
  if (!text.starts_with('[') && !text.starts_with('{')) return false;
  const std::string_view inner = after_spaces(text.substr(1));
  if (inner.find_first_of("[{\"'") == 0) return true;
  if (text.starts_with('{')) return false;
  const std::string_view value = inner.substr(0, inner.find_first_of(",] \r\n"));
  if (value != "null" && !is_number(value, '.')) return false;
  const std::size_t closing = text.find_first_of("])");
  if (closing == std::string_view::npos) return true;
  const std::size_t next = text.find_first_not_of(", ", closing + 1);
  return next == std::string_view::npos || is_line_end(text[next]);
}

bool is_count(const cell& c) { return !c.text.empty() && std::ranges::all_of(c.text, is_digit); }

/// A label, then pairs such as 3:0.5 whose indices ascend. A row of zeros has no pairs.
bool is_libsvm(std::string_view text) {
  for (; !(text = after_comments(text, '#')).empty(); drop_line(text)) {
    std::vector<cell> cells = scanner::split(text.substr(0, text.find_first_of("#\r\n")), ' ');
    // The last cell may have been cut short.
    if (text.find_first_of("\r\n") == std::string_view::npos && cells.size() > 2) cells.pop_back();
    if (cells.front().text.find_first_not_of("0123456789+-.,eE") != std::string_view::npos ||
        !is_number(cells.front().text.substr(0, cells.front().text.find(',')), '.'))
      return false;
    if (cells.size() == 1) continue;
    return std::all_of(cells.begin() + 1, cells.end(), [](const cell& c) {
      const std::size_t colon = c.text.find(':');
      const std::string_view index = c.text.substr(0, colon);
      return colon != std::string_view::npos && (is_count({index}) || index == "qid") &&
             is_number(c.text.substr(colon + 1), '.');
    });
  }
  return false;
}

/// The counts of words and of dimensions, then a word with so many numbers.
bool is_word2vec(std::string_view text) {
  const std::vector<cell> counts = scanner::split(text.substr(0, 64), ' ');
  if (counts.size() != 2 || !std::ranges::all_of(counts, is_count)) return false;
  drop_line(text);
  const std::vector<cell> row = scanner::split(text.substr(0, text.find_first_of("\r\n")), ' ');
  return counts[1].text == std::to_string(row.size() - 1) && classify(row.front().text) != cell_kind::number;
}

}  // namespace

void refuse_foreign_binary(input_stream& file) {
  const std::string_view head = file.head(telling_bytes);
  if (control_bytes(head) == 0) return;  // a header may begin with "PAR1"
  for (const magic& known : binary_magics)
    if (known.marks(head)) refuse_as(file, known.format);
}

void refuse_binary(input_stream& file) {
  const std::string_view head = file.head(telling_bytes);
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))
    file.refuse("this is not UTF-8 text, but UTF-16; save it as UTF-8");
  if (control_bytes(head) > std::ssize(head) / 16)
    file.refuse(
        formatted("this is not UTF-8 text, and neither its name nor its first bytes tell a format that "
                  "tessera knows; {}",
                  what_is_read));
}

void refuse_foreign_text(const input_stream& file, std::string_view head, std::string_view table) {
  for (const magic& known : text_magics)
    if (known.marks(head) || known.marks(table)) refuse_as(file, known.format);
  if (is_json(table)) refuse_as(file, "JSON or JSON lines");
  if (is_libsvm(table.substr(0, 4 * telling_bytes))) refuse_as(file, "libsvm (svmlight)");
  if (is_word2vec(table))
    refuse_as(file, "word2vec's text format", option_name{"skip_lines", "1"} + " reads its vectors");
  if (lower_case(std::string(after_comments(table, '%').substr(0, 9))) == "@relation")
    refuse_as(file, "ARFF", option_name{"skip_lines"} + " reads its dense rows, from the line after @data");
}

}  // namespace tessera::io
