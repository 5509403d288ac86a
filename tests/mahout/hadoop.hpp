// Writes SequenceFiles as Hadoop does, with no code of the library.
#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <vector>

#include <zlib.h>

#include "tests/io/scratch.hpp"

namespace tessera::testing::hadoop {

inline const std::string marker = "0123456789abcdef";
inline const std::string vector_class = "org.apache.mahout.math.VectorWritable";

template <class T>
std::string number(T value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
  return {bytes.rbegin(), bytes.rend()};
}

inline std::string int32(std::size_t value) { return number(static_cast<std::int32_t>(value)); }
inline std::string vint(std::size_t value) {
  return value < 128 ? int32(value).substr(3) : "\x8c" + int32(value);
}
inline std::string text(const std::string& value) { return vint(value.size()) + value; }
inline std::string utf(const std::string& value) { return int32(value.size()).substr(2) + value; }
inline std::string sync() { return number(-1) + marker; }

/// Of under 128 dimensions.
inline std::string dense(const std::vector<double>& values) {
  std::string bytes = "\x03" + vint(values.size());
  for (const double value : values) bytes += number(value);
  return bytes;
}

inline std::string zlib(const std::string& raw) {
  std::vector<Bytef> packed(compressBound(raw.size()));
  uLongf size = packed.size();
  compress(packed.data(), &size, reinterpret_cast<const Bytef*>(raw.data()), raw.size());
  return {packed.data(), packed.data() + size};
}

enum class packing { none, record, block };

struct file {
  std::string bytes;
  std::vector<std::size_t> boundaries;  ///< the lengths at which it is a whole file
};

/// A sync entry, or a block, begins every `group` records. The keys are "k0", "k1" and so on.
inline file sequence(const std::vector<std::string>& values, packing how = packing::none,
                     std::size_t group = 3, const std::string& value_class = vector_class) {
  file out;
  const auto add = [&](const std::string& bytes) { out.boundaries.push_back((out.bytes += bytes).size()); };
  add("SEQ\x06" + text("org.apache.hadoop.io.Text") + text(value_class) + number(how != packing::none) +
      number(how == packing::block) +
      (how != packing::none ? text("org.apache.hadoop.io.compress.DefaultCodec") : "") + int32(0) + marker);
  for (std::size_t first = 0; first < values.size(); first += group) {
    add(sync());
    const std::size_t end = std::min(first + group, values.size());
    std::array<std::string, 4> block;
    for (std::size_t i = first; i < end; ++i) {
      const std::string key = text("k" + std::to_string(i));
      const std::string value = how == packing::record ? zlib(values[i]) : values[i];
      if (how != packing::block)
        add(int32(key.size() + value.size()).append(int32(key.size())).append(key).append(value));
      block[0] += vint(key.size());
      block[1] += key;
      block[2] += vint(value.size());
      block[3] += value;
    }
    if (how == packing::block)
      add(vint(end - first) + text(zlib(block[0])) + text(zlib(block[1])) + text(zlib(block[2])) +
          text(zlib(block[3])));
  }
  return out;
}

inline file vectors(const rows& values, packing how = packing::none, std::size_t group = 3) {
  std::vector<std::string> encoded(values.size());
  std::ranges::transform(values, encoded.begin(), dense);
  return sequence(encoded, how, group);
}

/// Bare Canopies, with ids from 0.
inline std::string canopies(const rows& centers, const std::string& measure = "SquaredEuclidean") {
  std::vector<std::string> encoded;
  for (const std::vector<double>& center : centers) {
    const std::string zeros = dense(std::vector<double>(center.size()));
    std::string& bytes =
        encoded.emplace_back(utf("org.apache.mahout.common.distance." + measure + "DistanceMeasure"));
    for (const std::string& field :
         {int32(encoded.size() - 1), std::string(16, '\0'), dense(center), zeros, number(0.0), zeros, zeros})
      bytes += field;
  }
  return sequence(encoded, packing::none, 3, "org.apache.mahout.clustering.canopy.Canopy").bytes;
}

}  // namespace tessera::testing::hadoop
