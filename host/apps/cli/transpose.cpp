#include <memory>

#include "host/apps/cli/arrays.hpp"
#include "host/apps/cli/commands.hpp"

namespace tessera::cli {

action transpose_command(arguments& args) {
  const auto files = std::make_shared<array_files>();
  const auto order = std::make_shared<dims>();
  declare_array_files(args, *files);
  declare_dims(args,
               {"--axes", "LIST", "The input's axes in their new order, such as 2,0,1 (default: reversed)"},
               *order);
  return [files, order] {
    transform_file(*files, [&](const any_file_array& input) {
      return visit(input.type(),
                   [&]<class T>(T) -> any_file_array { return input.as<T>().transpose(*order); });
    });
  };
}

}  // namespace tessera::cli
