#include "host/mahout/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "host/io/formats/sequence/header.hpp"
#include "host/runtime/format.hpp"

namespace tessera::mahout {
namespace {

using sequence::decoder;
using sequence::from_modified_utf8;
using sequence::java_string;
using sequence::stored_vector;

using entries = std::vector<std::pair<index_t, double>>;

entries non_zeros(const stored_vector& vector) {
  entries found;
  vector.for_each([&](index_t index, double value) {
    if (value != 0) found.emplace_back(index, value);
  });
  return found;
}

/// A list of values to three places; if any is missing, each has its index.
std::string rounded_text(entries values, index_t dimension) {
  std::ranges::sort(values, {}, &entries::value_type::first);
  std::vector<std::string> items;
  for (const auto& [index, value] : values) {
    const std::string text = java_string(std::floor(1000 * value + 0.5) / 1000);
    items.push_back(std::ssize(values) == dimension ? text : formatted("{{\"{}\":{}}}", index, text));
  }
  return formatted("[{}]", join_text(items, ","));
}

std::string rounded_text(const stored_vector& vector) {
  return rounded_text(non_zeros(vector), vector.dimension());
}

std::string rounded_text(const cluster_vector& vector) {
  entries found;
  for (index_t index = 0; index < std::ssize(vector.values); ++index)
    if (vector.values[index] != 0) found.emplace_back(index, vector.values[index]);
  return rounded_text(std::move(found), std::ssize(vector.values));
}

std::string vector_text(const stored_vector& vector) {
  std::vector<std::string> items;
  for (const auto& [index, value] : non_zeros(vector))
    items.push_back(formatted("{}:{}", index, java_string(value)));
  const auto name = vector.name();
  return formatted("{}{{{}}}", name ? from_modified_utf8(*name) + ":" : "", join_text(items, ","));
}

std::string properties_text(const clustered_point& point, std::string_view between, std::string_view after) {
  std::string text;
  for (const auto& [name, value] : point.properties)
    text += formatted("{}{}{}{}", name, between, value, after);
  return from_modified_utf8(text);
}

std::string point_text(const clustered_point& point) {
  return formatted("wt: {} {} vec: {}", java_string(point.weight), properties_text(point, ": ", " "),
                   rounded_text(point.vector));
}

struct printer {
  std::string_view class_name;
  std::string (*print)(decoder);
};

constexpr auto printers = std::to_array<printer>({
    {sequence::text_class, [](decoder in) { return std::string(in.text()); }},
    {sequence::int_class, [](decoder in) { return std::to_string(in.number<std::int32_t>()); }},
    {sequence::long_class, [](decoder in) { return std::to_string(in.number<std::int64_t>()); }},
    {"org.apache.hadoop.io.DoubleWritable", [](decoder in) { return java_string(in.number<double>()); }},
    {sequence::null_class, [](decoder) { return std::string("(null)"); }},
    {sequence::vector_class, [](decoder in) { return vector_text(stored_vector::of(in.rest())); }},
    {point_class, [](decoder in) { return point_text(decode_point(in.rest())); }},
    {policy_class, [](decoder in) { return "convergenceDelta: " + java_string(decode_policy(in.rest())); }},
});

}  // namespace

bool has_text(std::string_view class_name) {
  return holds_clusters(class_name) || std::ranges::count(printers, class_name, &printer::class_name) > 0;
}

std::string to_text(std::string_view class_name, std::string_view bytes) {
  if (!has_text(class_name)) throw sequence::malformed(formatted("a {} cannot be printed", class_name));
  if (holds_clusters(class_name)) return to_text(decode_cluster(class_name, bytes));
  return std::ranges::find(printers, class_name, &printer::class_name)->print(decoder(bytes));
}

std::string to_text(const cluster& source) {
  const std::string_view state = source.converged ? "VL" : "CL";
  return formatted(R"({{"identifier":"{}-{}","r":{},"c":{},"n":{}}})", source.is_canopy ? "C" : state,
                   source.id, rounded_text(source.radius), rounded_text(source.center), source.observations);
}

std::string member_text(const clustered_point& point) {
  return formatted("{}{}: {}", java_string(point.weight),
                   point.properties.empty() ? "" : " : [" + properties_text(point, "=", "") + "]",
                   rounded_text(point.vector));
}

std::string name_text(const clustered_point& point) {
  const auto name = point.vector.name();
  return name ? from_modified_utf8(*name) : vector_text(point.vector);
}

std::string_view first_characters(std::string_view text, index_t count) {
  const auto begins_one_too_many = [&](char byte) { return (byte & 0xc0) != 0x80 && count-- == 0; };
  return text.substr(0, std::ranges::find_if(text, begins_one_too_many) - text.begin());
}

}  // namespace tessera::mahout
