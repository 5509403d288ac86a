// What the commands that turn one array file into another share.
#pragma once
#include <functional>
#include <string>

#include <tessera/array/file_array.hpp>

#include "host/apps/cli/arguments.hpp"

namespace tessera::cli {

struct array_files {
  std::string input;
  std::string output;
  execution how;
};

/// Declares INPUT, OUTPUT, --device, --threads, --memory and --scratch.
void declare_array_files(arguments& args, array_files& files);

/// Declares an option such as "--axes 2,0,1".
void declare_dims(arguments& args, const option_spec& spec, dims& values);

/// Writes `change(input)` block by block. An `input_error` gets the input's name in front.
void transform_file(const array_files& files,
                    const std::function<any_file_array(const any_file_array&)>& change);

}  // namespace tessera::cli
