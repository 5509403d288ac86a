// NumPy's .npy, versions 1 to 3. Booleans are read as uint8.
#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "host/io/formats/elements.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

struct type_code {
  std::string_view code;
  dtype type;
};

constexpr std::array<type_code, 12> type_codes = {{{"f8", dtype::float64},
                                                   {"f4", dtype::float32},
                                                   {"f2", dtype::float16},
                                                   {"u1", dtype::uint8},
                                                   {"i1", dtype::int8},
                                                   {"u2", dtype::uint16},
                                                   {"i2", dtype::int16},
                                                   {"u4", dtype::uint32},
                                                   {"i4", dtype::int32},
                                                   {"u8", dtype::uint64},
                                                   {"i8", dtype::int64},
                                                   {"b1", dtype::uint8}}};

constexpr std::string_view npy_signature = "\x93NUMPY";
constexpr index_t version_at = npy_signature.size();
constexpr index_t length_at = version_at + 2;
constexpr index_t longest_header = 1 << 16;  // only structured types need more

/// Reads the header, a Python dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (4, 3), }.
class header_parser {
 public:
  header_parser(const input_stream& file, std::string_view header, index_t text_at)
      : file_(file), start_(header.data()), rest_(header.substr(text_at)) {}

  void parse_into(array_layout& layout) {
    std::vector<std::string_view> missing = {"descr", "fortran_order", "shape"};
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      if (std::erase(missing, key) == 0) damaged("descr, fortran_order or shape, once each,");
      expect(":");
      if (key == "descr") element_type(layout);
      if (key == "fortran_order") layout.fortran_order = boolean();
      if (key == "shape") layout.shape.extents = tuple();
      accept(",");
    }
    if (!missing.empty()) damaged(missing.front());
  }

 private:
  [[noreturn]] void damaged(std::string_view expected) const {
    file_.refuse(formatted("byte {}: the NPY header is damaged: {} should come here", rest_.data() - start_,
                           expected));
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_blanks();
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged(token);
  }

  std::string_view quoted() {
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const std::size_t length = rest_.find(quote);
    if (quote == '\0' || length == std::string_view::npos) damaged("a quoted word");
    const std::string_view word = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return word;
  }

  bool boolean() {
    if (accept("True")) return true;
    expect("False");
    return false;
  }

  std::vector<index_t> tuple() {
    std::vector<index_t> extents;
    expect("(");
    while (!accept(")")) {
      index_t extent = -1;
      const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent).ptr;
      if (extent < 0) damaged("an extent");
      rest_.remove_prefix(end - rest_.data());
      extents.push_back(extent);
      accept("L");  // Python 2's long integers
      accept(",");
    }
    return extents;
  }

  void element_type(array_layout& layout) {
    if (accept("[")) refuse_type("structured");
    if (rest_.starts_with("'>") || rest_.starts_with("\">")) layout.byte_order = std::endian::big;
    std::string_view code = quoted();
    code.remove_prefix(std::min(code.find_first_not_of("<>|="), code.size()));
    const auto found = std::ranges::find(type_codes, code, &type_code::code);
    if (found != type_codes.end()) {
      layout.shape.type = found->type;
      return;
    }
    switch (code.empty() ? '\0' : code.front()) {
      case 'O': refuse_type("object");
      case 'c': refuse_type("complex");
      case 'S':
      case 'U': refuse_type("string");
      case 'M':
      case 'm': refuse_type("date or time");
      case 'f': refuse_type("long double");
      default: refuse_type("raw or unknown");
    }
  }

  [[noreturn]] void refuse_type(std::string_view kind) const {
    file_.refuse(formatted("{} dtype: only integers, booleans and floats of up to 64 bits are read", kind));
  }

  const input_stream& file_;
  const char* start_;
  std::string_view rest_;
};

}  // namespace

bool is_npy(input_stream& file) { return file.head(version_at) == npy_signature; }

opened_array open_npy(const input& source, const open_request& request, table& /*about*/) {
  input_stream& file = *source.file;
  if (!is_npy(file)) file.refuse("byte 0: the NPY signature is missing");
  const int version = static_cast<unsigned char>(file.header(length_at)[version_at]);
  if (version < 1 || version > 3) file.refuse(formatted("NPY version {}: only 1 to 3 are read", version));

  const index_t text_at = length_at + (version == 1 ? 2 : 4);
  index_t length = 0;
  std::memcpy(&length, &file.header(text_at)[length_at], text_at - length_at);
  if (length > longest_header)
    file.refuse(formatted("the NPY header has {} bytes, but at most {} are read", length, longest_header));

  array_layout layout{.offset = text_at + length};
  header_parser(file, file.header(layout.offset), text_at).parse_into(layout);
  return read_elements(source.file, layout, request);
}

array_writer create_npy(output_file& file, const array_shape& shape, const write_options& /*options*/) {
  std::string text = formatted("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                               size_of(shape.type) == 1 ? '|' : '<',
                               std::ranges::find(type_codes, shape.type, &type_code::type)->code,
                               join_text(shape.extents, ", "), shape.extents.size() == 1 ? "," : "");
  constexpr std::size_t alignment = 64;
  text.append(alignment - 1 - (length_at + 2 + text.size()) % alignment, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(text.size()),
                                          static_cast<char>(text.size() >> 8)};
  return write_elements(file, std::string(npy_signature) + version_and_length + text);
}

}  // namespace tessera::io
