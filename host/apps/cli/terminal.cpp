#include "host/apps/cli/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include <tessera/options.hpp>

#include "host/apps/cli/launch.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

std::string as_flag(const option_name& option) {
  const auto& [name, value] = option;
  if (name == "points" || name == "centers") return name;  // These arguments have no flag.
  if (name == "drop_zero_rows") return "--drop-missing";
  if (name == "initial_centers") return "--init FILE";
  if (const option_info* known = find_option(name))
    return formatted("{}{}{}", known->flag, value.empty() ? "" : " ", value);
  std::string flag = name == "type" ? "dtype" : name;
  std::ranges::replace(flag, '_', '-');
  if (value == "false") return "--no-" + flag;
  return value.empty() || value == "true" ? "--" + flag : formatted("--{} {}", flag, value);
}

void report(const message& line) {
  if (!is_first_rank()) return;
  std::string text = line.text(as_flag);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  std::fprintf(stderr, "tessera: %s\n", text.c_str());
}

progress_bar::~progress_bar() {
  if (last_drawn_ != std::chrono::steady_clock::time_point{}) std::fputs(erase_line, stderr);
}

bool progress_bar::wanted() { return isatty(STDERR_FILENO) == 1; }

void progress_bar::show(const kmeans_progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_drawn_ < std::chrono::milliseconds(100)) return;
  last_drawn_ = now;

  constexpr index_t width = 20;
  const bool seeding = progress.at == kmeans_progress::stage::seeding;
  const std::string filled(width * progress.done / std::max<index_t>(progress.total, 1), '#');
  const std::string line = formatted(
      "{}{}{}{} [{:{}}] {}/{}{}", erase_line, last_k_ > 0 ? formatted("k {}/{}: ", progress.k, last_k_) : "",
      restarts_ > 1 ? formatted("start {}/{}: ", progress.restart + 1, restarts_) : "",
      seeding ? "seeding" : "iterating", filled, width, progress.done, progress.total,
      seeding ? "" : formatted(", {} rows moved", progress.moved));
  std::fputs(line.c_str(), stderr);
}

}  // namespace tessera::cli
