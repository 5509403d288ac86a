// Records as Mahout's dump commands print them, in UTF-8.
#pragma once
#include "host/mahout/writables.hpp"

namespace tessera::mahout {

bool has_text(std::string_view class_name);

/// What Java's `toString` gives for a key or a value. Throws `malformed`, also for a class without text.
std::string to_text(std::string_view class_name, std::string_view bytes);

/// For example: {"identifier":"VL-3","r":[2.764,2.553],"c":[4.735,4.907],"n":113}
std::string to_text(const cluster& source);

/// For example: 1.0 : [distance=5.802166251766334]: [8.645,5.66]
std::string member_text(const clustered_point& point);

/// The name of a row; without one, its vector in full.
std::string name_text(const clustered_point& point);

/// The first `count` characters.
std::string_view first_characters(std::string_view text, index_t count);

}  // namespace tessera::mahout
