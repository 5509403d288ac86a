// Prints each name that the public headers declare, as it begins a mangled symbol: "7tessera6kmeans".
// The build includes all those headers before this file.
#include <cstdio>
#include <meta>
#include <string>

namespace {

consteval std::string mangled(std::meta::info entity) {
  const std::string_view name = identifier_of(entity);
  std::string length;
  for (std::size_t rest = name.size(); rest > 0; rest /= 10) length.insert(0, 1, char('0' + rest % 10));
  return length.append(name);
}

consteval std::string names_in(std::meta::info scope, const std::string& prefix) {
  std::string lines = prefix + "[a-z]\n";  // an operator's mangled name has no length
  for (const std::meta::info member : members_of(scope, std::meta::access_context::unchecked())) {
    // A class that is only declared is private.
    if (!has_identifier(member) || (is_type(member) && !is_complete_type(member))) continue;
    lines += is_namespace(member) ? names_in(member, prefix + mangled(member)) : prefix + mangled(member) + "\n";
  }
  return lines;
}

}  // namespace

int main() { std::fputs(std::define_static_string(names_in(^^tessera, mangled(^^tessera))), stdout); }
