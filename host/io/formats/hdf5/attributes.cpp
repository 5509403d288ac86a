#include "host/io/formats/hdf5/attributes.hpp"

#include <algorithm>
#include <charconv>

namespace tessera::io::hdf5 {
namespace {

hssize_t count_values(hid_t attribute) {
  return std::max<hssize_t>(H5Sget_simple_extent_npoints(handle(H5Aget_space(attribute))), 0);
}

}  // namespace

std::string text_attribute(hid_t object, const char* name) {
  if (!has_attribute(object, name)) return {};
  const handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const handle type(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING || count_values(attribute) != 1) return {};
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    H5Aread(attribute, type, static_cast<void*>(&text));
    const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
    return text != nullptr ? text : "";
  }
  std::string text(H5Tget_size(type), '\0');
  H5Aread(attribute, type, text.data());
  return text.substr(0, text.find('\0'));
}

std::vector<long double> number_attribute(hid_t object, const char* name) {
  if (!has_attribute(object, name)) return {};
  if (const std::string text = text_attribute(object, name); !text.empty()) {
    double value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ptr != text.data() + text.size())
      return {};
    return {value};
  }
  const handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  std::vector<long double> values(count_values(attribute));
  if (H5Aread(attribute, H5T_NATIVE_LDOUBLE, values.data()) < 0) return {};
  return values;
}

}  // namespace tessera::io::hdf5
