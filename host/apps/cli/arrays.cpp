#include "host/apps/cli/arrays.hpp"

#include "host/apps/cli/launch.hpp"
#include "host/apps/cli/options.hpp"
#include "host/apps/cli/outputs.hpp"
#include "host/apps/cli/terminal.hpp"

namespace tessera::cli {

void declare_array_files(arguments& args, array_files& files) {
  args.text({"INPUT", "FILE", "An array or an image, such as x.npy, x.jpg or file.h5:/name", true},
            files.input);
  args.text({"OUTPUT", "FILE", "The file to write, such as y.npy, y.png or file.h5:/name", true},
            files.output);
  declare_execution(args, files.how);
}

void declare_dims(arguments& args, const option_spec& spec, dims& values) {
  args.option(spec, [&values](const std::string& list) {
    for (const std::string& item : split_list(list)) values.push_back(parse_number<index_t>(item, 0));
  });
}

void transform_file(const array_files& files,
                    const std::function<any_file_array(const any_file_array&)>& change) {
  const execution how = take_place(files.how);
  stored_type(files.output, dtype::uint8);  // This refuses a wrong name before the work.
  outputs results({files.output}, {&files.input, 1});
  const any_file_array input(files.input, how);
  try {
    save_array(results, files.output, change(input));
  } catch (const input_error& problem) {
    throw file_error(place_of({.file = files.input}), problem.text(as_flag));
  }
  results.commit();
}

}  // namespace tessera::cli
