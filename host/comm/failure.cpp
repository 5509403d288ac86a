#include "host/comm/failure.hpp"

#include <algorithm>

#include <tessera/rank_group.hpp>

#include "host/runtime/format.hpp"

namespace tessera {
namespace {

/// Appends as much of `text` as fits in `room`, and always leaves a 0 at its end.
void pack(std::span<char>& room, std::string_view text) {
  const std::size_t count = text.substr(0, text.find('\0')).copy(room.data(), room.size() - 1);
  room = room.subspan(std::min(count + 1, room.size() - 1));
}

std::string unpack(std::span<const char>& packed) {
  std::string text = packed.data();
  packed = packed.subspan(std::min(text.size() + 1, packed.size() - 1));
  return text;
}

failure described(failure::kind type, std::string_view text) {
  failure result{.type = type, .cause_parts = 1};
  std::span<char> room = result.strings;
  for (const std::string_view next : {std::string_view(""), text}) pack(room, next);
  return result;
}

failure described(failure::kind type, const error& problem) {
  const auto& [fields, place] = problem.place();
  failure result{type,          fields.code,          fields.row,
                 fields.column, place.parts().size(), problem.cause().parts().size()};
  std::span<char> room = result.strings;
  pack(room, fields.argument);
  for (const message* text : {&place, &problem.cause()})
    for (const auto& [literal, option] : text->parts())
      for (const std::string* next : {&literal, &option.name, &option.value}) pack(room, *next);
  pack(room, fields.file);
  return result;
}

message unpack_message(std::span<const char>& packed, std::size_t parts) {
  message text;
  for (; parts > 0; --parts) {
    if (std::string literal = unpack(packed); !literal.empty()) text += std::move(literal);
    if (option_name option{unpack(packed), unpack(packed)}; !option.name.empty()) text += std::move(option);
  }
  return text;
}

}  // namespace

failure failure::of(const std::exception_ptr& problem) {
  try {
    std::rethrow_exception(problem);
  } catch (const input_error& cause) {
    return described(kind::input, cause);
  } catch (const file_error& cause) {
    return described(kind::file, cause);
  } catch (const device_error& cause) {
    return described(kind::device, cause);
  } catch (const memory_error& cause) {
    return described(kind::memory, cause);
  } catch (const cancelled& cause) {
    return described(kind::cancelled, cause);
  } catch (const rank_error& cause) {
    return described(kind::lost_rank, cause);
  } catch (const error& cause) {
    return described(kind::foreign, cause);
  } catch (const std::bad_alloc&) {
    return described(kind::memory, "out of host memory");
  } catch (const std::exception& cause) {
    return described(kind::foreign, cause.what());
  } catch (...) {
    return described(kind::foreign, "an exception of unknown type");
  }
}

std::exception_ptr failure::on_rank(int rank, int ranks) const {
  std::span<const char> packed = strings;
  error_place place{{code, unpack(packed), row, column}, unpack_message(packed, place_parts)};
  message cause = unpack_message(packed, cause_parts);
  place.fields.file = unpack(packed);
  // An exception that passes through nested calls gets this part once.
  const std::string suffix = formatted(" (on rank {} of {})", rank, ranks);
  if (cause.parts().empty() || cause.parts().back().text != suffix) cause += suffix;

  switch (type) {
    case kind::input: return std::make_exception_ptr(input_error(place, cause));
    case kind::file: return std::make_exception_ptr(file_error(place, cause));
    case kind::device: return std::make_exception_ptr(device_error(place, cause));
    case kind::memory: return std::make_exception_ptr(memory_error(place, cause));
    case kind::cancelled: return std::make_exception_ptr(cancelled(place, cause));
    default: return std::make_exception_ptr(rank_error(place, cause));
  }
}

}  // namespace tessera
