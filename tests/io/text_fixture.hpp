// Reading a text that a test spells out.
#pragma once
#include "tests/io/scratch.hpp"

namespace tessera::testing {

class with_text : public with_scratch {
 protected:
  table read(std::string_view text, const read_options& options = {}) const {
    return read_table(save("table.csv", text), options);
  }
  rows values(std::string_view text, const read_options& options = {}) const {
    return rows_of(read(text, options).values);
  }
  std::string refusal_of(std::string_view text, const read_options& options = {}) const {
    return refusal([&] { read(text, options); });
  }
};

template <class F>
std::string lines(int count, F line) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line(i);
  return text;
}

}  // namespace tessera::testing
