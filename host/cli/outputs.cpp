#include "host/cli/outputs.hpp"

#include <set>

#include <fmt/core.h>
#include <tessera/error.hpp>

#include "host/cli/interrupt.hpp"

namespace tessera::cli {

namespace fs = std::filesystem;

outputs::outputs(const std::vector<fs::path>& targets, std::span<const std::string> inputs, fs::path folder)
    : folder_(std::move(folder)) {
  std::set<fs::path> seen;
  std::error_code absent;
  try {
    for (const fs::path& target : targets) {
      for (const std::string& input : inputs)
        if (fs::equivalent(target, input, absent))
          throw input_error(fmt::format("{}: this is also an input; choose another output", target.string()));
      if (io::is_stream(target)) continue;
      if (!seen.insert(open(target).destination()).second)
        throw input_error(fmt::format("{}: two outputs have this name", target.string()));
    }
  } catch (...) {
    discard();
    throw;
  }
  discard();  // it was a trial: a run that is killed outright should leave nothing either
}

outputs::~outputs() { discard(); }

io::output_file& outputs::open(const fs::path& target) {
  if (io::is_stream(target)) return files_.emplace_back(target);  // may wait for a reader
  create_folder();
  const uninterrupted step;
  io::output_file& file = files_.emplace_back(target);
  step.leftovers().push_back(file.temporary_path());
  return file;
}

void outputs::commit() {
  for (io::output_file& file : files_) file.finish();
  const uninterrupted step;
  for (io::output_file& file : files_) file.commit();
  created_.clear();
  step.leftovers().clear();
}

void outputs::create_folder() {
  const uninterrupted step;
  fs::path prefix;
  for (const fs::path& part : folder_) {
    prefix /= part;
    std::error_code problem;
    if (fs::create_directory(prefix, problem)) {
      created_.push_back(prefix);
      step.leftovers().push_back(prefix);
    }
    if (problem)
      throw file_error(fmt::format("{}: cannot create the folder: {}", prefix.string(), problem.message()));
  }
}

void outputs::discard() {
  files_.clear();
  const uninterrupted step;
  std::error_code not_empty;
  for (; !created_.empty(); created_.pop_back()) fs::remove(created_.back(), not_empty);
  step.leftovers().clear();
}

}  // namespace tessera::cli
