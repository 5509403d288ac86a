// What Hadoop's SequenceFile, version 6, says about itself.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include <tessera/element.hpp>

namespace tessera::io::sequence {

inline constexpr std::string_view signature = "SEQ";
inline constexpr std::uint8_t version = 6;

/// A sync entry is this in place of a record's length, then the file's marker.
inline constexpr std::int32_t sync_escape = -1;
inline constexpr index_t marker_bytes = 16;

inline constexpr std::string_view text_class = "org.apache.hadoop.io.Text";
inline constexpr std::string_view int_class = "org.apache.hadoop.io.IntWritable";
inline constexpr std::string_view long_class = "org.apache.hadoop.io.LongWritable";
inline constexpr std::string_view null_class = "org.apache.hadoop.io.NullWritable";

inline constexpr std::string_view zlib_codec = "org.apache.hadoop.io.compress.DefaultCodec";
/// This is another name for the default codec.
inline constexpr std::string_view deflate_codec = "org.apache.hadoop.io.compress.DeflateCodec";
inline constexpr std::string_view gzip_codec = "org.apache.hadoop.io.compress.GzipCodec";

enum class compression { none, record, block };

struct header {
  std::string key_class;
  std::string value_class;
  compression packing = compression::none;
  std::string sync_entry;
  index_t size = 0;  ///< where the first record begins
};

}  // namespace tessera::io::sequence
