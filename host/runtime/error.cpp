#include <algorithm>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace tessera {
namespace {

std::string one_line(const error_place& place, const message& cause, const option_spelling& spell) {
  const std::string where = place.text.text(spell);
  return where.empty() ? cause.text(spell) : formatted("{}: {}", where, cause.text(spell));
}

}  // namespace

std::string message::text(const option_spelling& spell) const {
  std::string all;
  for (const auto& [literal, option] : parts_) {
    all += literal;
    if (option.name.empty()) continue;
    if (spell)
      all += spell(option);
    else
      all += option.value.empty() ? option.name : formatted("{} = {}", option.name, option.value);
  }
  return all;
}

bool message::names_options() const {
  return std::ranges::any_of(parts_, [](const part& each) { return !each.option.name.empty(); });
}

message& message::operator+=(const message& more) {
  parts_.append_range(std::vector(more.parts_));  // `more` may be this message
  return *this;
}

error_place place_of(error_fields fields) {
  message text = fields.file.empty() ? message(option_name{fields.argument}) : message(fields.file);
  if (fields.row) text += formatted(": row {}", *fields.row);
  if (fields.column) text += formatted("{} column {}", fields.row ? ',' : ':', *fields.column);
  return {std::move(fields), std::move(text)};
}

error::error(error_place place, message cause)
    : std::runtime_error(one_line(place, cause, {})),
      details_(std::make_shared<std::pair<error_place, message>>(std::move(place), std::move(cause))) {}

std::string error::text(const option_spelling& spell) const { return one_line(place(), cause(), spell); }

}  // namespace tessera
