#include "host/apps/plot/svg.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "host/runtime/format.hpp"

namespace tessera::plot {
namespace {

constexpr char32_t replacement = 0xfffd;
constexpr int most_characters = 36;

/// Removes one character, or else one byte, from the front.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const std::size_t more = std::countl_one(lead) - 1;
  const auto continues = [](char c) { return (c & 0xc0) == 0x80; };
  if (more < 1 || more > std::min<std::size_t>(3, text.size()) ||
      !std::ranges::all_of(text.substr(0, more), continues))
    return replacement;
  char32_t code = lead & (0x3f >> more);
  for (const char next : text.substr(0, more)) code = code << 6 | (next & 0x3f);
  text.remove_prefix(more);
  constexpr std::array<char32_t, 3> lowest = {0x80, 0x800, 0x10000};
  return code >= lowest[more - 1] ? code : replacement;
}

bool is_allowed_in_xml(char32_t code) {
  return code < 0xd800 || (code >= 0xe000 && code <= 0xfffd) || (code >= 0x10000 && code <= 0x10ffff);
}

}  // namespace

std::string escape(std::string_view text) {
  std::string markup;
  for (int count = 0; !text.empty(); ++count) {
    if (count == most_characters) return markup + "&#8230;";
    const char32_t code = std::max(take_character(text), U' ');
    if (code < 0x7f && code != '<' && code != '>' && code != '&')
      markup += static_cast<char>(code);
    else
      markup += formatted("&#{};", static_cast<std::uint32_t>(is_allowed_in_xml(code) ? code : replacement));
  }
  return markup;
}

std::string stroke(std::string_view colour, double width) {
  return formatted(R"(fill="none" stroke="{}" stroke-width="{:.1f}")", colour, width);
}

drawing::drawing(double width, double height, std::string_view title)
    : svg_(formatted(
          R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
          R"(font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{2}" )"
          R"(stroke-linecap="round" stroke-linejoin="round">)"
          "\n<title>{3}</title>\n",
          width, height, ink, title)) {
  rectangle({0, 0, width, height}, R"(fill="#fff")");
}

void drawing::text(point at, std::string_view markup, std::string_view style) {
  svg_ += formatted("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", at.x, at.y, style, markup);
}

void drawing::rectangle(box area, std::string_view style) {
  svg_ += formatted("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" {}/>\n", area.left, area.top,
                    area.width, area.height, style);
}

void drawing::line(std::span<const point> through, std::string_view style) {
  if (through.size() < 2) return;
  svg_ += "<polyline points=\"";
  for (const point at : through) svg_ += formatted("{:.1f},{:.1f} ", at.x, at.y);
  svg_ += formatted("\" {}/>\n", style);
}

void drawing::marks(std::span<const point> places, std::string_view path, std::string_view style) {
  if (places.empty()) return;
  svg_ += "<path d=\"";
  for (const point at : places) svg_ += formatted("M{:.1f} {:.1f}{}", at.x, at.y, path);
  svg_ += formatted("\" {}/>\n", style);
}

// A stroke with round ends takes a third of a circle's bytes. Some viewers skip one of no length.
void drawing::dots(std::span<const point> places, double diameter, std::string_view colour) {
  marks(places, "h.1", stroke(colour, diameter));
}

}  // namespace tessera::plot
