#pragma once
#include <array>
#include <optional>

#include "host/io/deflate.hpp"
#include "host/io/formats/sequence/header.hpp"
#include "host/io/formats/sequence/java_data.hpp"
#include "host/io/input_stream.hpp"

namespace tessera::io::sequence {

/// A file that can be read at any offset, by several threads.
using shared_file = std::shared_ptr<const input_stream>;

/// Lets a file that is still arriving grow to at least so many bytes, unless it ends first.
using fetcher = std::function<void(index_t size)>;

/// A key and a value, uncompressed. The bytes last until the reader moves on.
struct record {
  std::string_view key;
  std::string_view value;
};

/// One thread's place in a SequenceFile. The file is a run of units: records, or blocks of them, each
/// perhaps after a sync entry. Every failure is a `file_error` with the name and the unit's offset.
class record_reader {
 public:
  /// Reads the header, and stands before the first record.
  explicit record_reader(shared_file file, fetcher fetch = {});

  const header& head() const { return head_; }
  /// Refuses values of another class, and from now on empty ones.
  void require_values(std::string_view value_class);
  index_t file_size() const { return file_->size(); }
  /// Where the next unit begins.
  index_t offset() const { return offset_; }

  /// Goes to a unit, intending to read up to `horizon`.
  void seek(index_t offset, index_t horizon);
  /// The first sync entry that begins in [from, to).
  std::optional<index_t> find_sync(index_t from, index_t to);
  bool at_sync();
  /// Steps over a unit without decoding it, and returns how many records it has.
  index_t skip_unit();

  /// Steps over `skipped` records, and calls `take(record)` for the next, which may throw `malformed`.
  /// Returns false if the file ends first.
  template <class Take>
  bool next(Take&& take, index_t skipped = 0) {
    return placed([&] {
      const std::optional<record> found = advance(skipped);
      if (found) take(*found);
      return found.has_value();
    });
  }

  /// Calls `next` for every record that is left.
  template <class Take>
  void for_each(Take take) {
    while (next(take)) continue;
  }

  /// Throws `file_error` for the current unit.
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  struct extent {
    index_t offset;
    index_t size;
  };
  /// A record has a key and a value. A block has key lengths, keys, value lengths and values.
  struct unit {
    index_t records;
    std::array<extent, 4> parts;
  };

  template <class Step>
  std::invoke_result_t<Step> placed(Step step) {
    try {
      return step();
    } catch (const malformed& problem) {
      refuse(problem.what());
    }
  }

  /// The result is valid until the next call. Throws `malformed` if the file ends first.
  std::string_view bytes_at(index_t offset, index_t count) {
    if (offset < window_begin_ || offset + count > window_end_) move_window(offset, count);
    return {window_.data() + (offset - window_begin_), static_cast<std::size_t>(count)};
  }

  void move_window(index_t offset, index_t count);
  void require_size(index_t end) const;
  void read_header();
  std::string_view take(index_t count);
  extent pass(index_t count);
  std::int32_t take_vint();
  unit step();
  std::optional<record> advance(index_t skipped);
  std::string_view inflate(std::string_view packed, int part);
  record next_in_block();

  shared_file file_;
  fetcher fetch_;
  std::string window_;  // read and never mapped, so a file that shrinks is only an error
  index_t window_begin_ = 0;
  index_t window_end_ = 0;
  index_t horizon_ = 1024;  // nothing from here on is read before it is asked for
  header head_;
  bool needs_values_ = false;
  index_t unit_ = 0;
  index_t offset_ = 0;
  std::optional<inflater> inflater_;
  std::array<std::string, 4> inflated_;
  std::array<decoder, 4> block_;
  index_t left_in_block_ = 0;
};

/// Checks the signature, and keeps a pipe or a gzipped file in `space` for as long as its structure is sound,
/// and its values are of any `value_class` that is given. Throws `file_error`.
shared_file make_seekable(const std::shared_ptr<input_stream>& file,
                          const std::shared_ptr<spill_space>& space, std::string_view value_class = {});
shared_file open_shared(const std::filesystem::path& path,
                        const std::shared_ptr<spill_space>& space = make_spill_space(0, {}),
                        std::string_view value_class = {});

}  // namespace tessera::io::sequence
