#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace tessera {

/// An option or an argument by its name in C++, such as "drop_missing", with a value if one is meant.
struct option_name {
  std::string name;
  std::string value = {};
};

/// How an interface writes an option: a command line might give "--no-header" for {"header", "false"}.
using option_spelling = std::function<std::string(const option_name&)>;

/// A line of text that may name options. They are kept apart from it, so that each interface can spell them
/// its own way, and a user's text is never taken for one.
class message {
 public:
  /// Literal text, and the option that follows it, if it has a name.
  struct part {
    std::string text;
    option_name option = {};
  };

  message() = default;
  message(std::string text) : parts_{{std::move(text)}} {}
  message(const char* text) : message(std::string(text)) {}
  message(option_name option) : parts_{{{}, std::move(option)}} {}

  /// By default an option is written as in C++: "drop_missing", or "header = false".
  std::string text(const option_spelling& spell = {}) const;
  const std::vector<part>& parts() const { return parts_; }
  bool names_options() const;

  message& operator+=(const message& more);

 private:
  std::vector<part> parts_;
};

inline message operator+(message first, const message& second) { return first += second; }

/// The causes that a caller may want to tell apart within one type of exception.
enum class errc : std::uint8_t {
  other,
  bad_option,     ///< an option is out of its range, or conflicts with another
  not_finite,     ///< a value is NaN or infinite
  out_of_range,   ///< a value is too large for the metric or the element type, or a weight is negative
  zero_row,       ///< a row has no direction for the cosine metric
  missing_value,  ///< a cell of a file is empty, or marked as missing
  no_rows,        ///< a file holds no rows
};

/// What failed and where. A field that does not apply is empty.
struct error_fields {
  errc code = errc::other;
  /// The argument or the option at fault, such as "points", "weights", "initial_centers" or "tolerance".
  std::string argument = {};
  /// From 0. They count within `file` if there is one, and otherwise within the argument.
  std::optional<std::int64_t> row = {};
  std::optional<std::int64_t> column = {};
  std::string file = {};
};

/// The fields and the words for them, such as "x.csv: line 9, column 2 ('age')".
struct error_place {
  error_fields fields;
  message text = {};
};

/// The file or else the argument, then the row and the column: "points: row 7, column 2".
error_place place_of(error_fields fields);

/// The base of every exception that tessera throws. The message is one line: the place, then the cause.
class error : public std::runtime_error {
 public:
  explicit error(message cause) : error({}, std::move(cause)) {}
  error(error_place place, message cause);

  const error_fields& fields() const { return place().fields; }
  const error_place& place() const { return details_->first; }
  const message& cause() const { return details_->second; }
  /// `what()`, with another interface's names for the options.
  std::string text(const option_spelling& spell) const;

 private:
  // Shared, so that copying an exception cannot throw.
  std::shared_ptr<const std::pair<error_place, message>> details_;
};

/// The data, a shape or an option cannot be used.
struct input_error : error {
  using error::error;
};

/// A file cannot be read or written, or is not what its format says.
struct file_error : error {
  using error::error;
};

/// The GPU that was asked for is missing, or a CUDA call failed.
struct device_error : error {
  using error::error;
};

/// An allocation failed. The message gives the bytes that were needed.
struct memory_error : error {
  using error::error;
};

/// A progress callback asked to stop.
struct cancelled : error {
  using error::error;
};

}  // namespace tessera
