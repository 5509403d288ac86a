#include "host/apps/cli/arrays.hpp"

#include "host/apps/cli/launch.hpp"
#include "host/apps/cli/options.hpp"
#include "host/apps/cli/outputs.hpp"
#include "host/array/file/file.hpp"
#include "host/array/file/file_store.hpp"
#include "host/io/formats/image/image.hpp"
#include "host/io/formats/text/scanner.hpp"

namespace tessera::cli {

void declare_array_files(arguments& args, array_files& files) {
  args.text({"INPUT", "FILE", "An NPY, PNG or JPEG file, or file.h5:/name", true}, files.input);
  args.text({"OUTPUT", "FILE", "The .npy or .png file to write, or file.h5:/name", true}, files.output);
  declare_execution(args, files.how);
}

void declare_dims(arguments& args, const option_spec& spec, dims& values) {
  args.option(spec, [&values](const std::string& list) {
    for (const io::cell& item : io::scanner::split(list, ','))
      values.push_back(parse_number<index_t>(item.unescaped(), 0));
  });
}

void transform_file(const array_files& files,
                    const std::function<detail::blocks(const detail::blocks&, bool)>& change) {
  const execution how = take_place(files.how);
  array_writer_for(files.output);  // refuses a wrong extension before the work
  outputs results({files.output}, {&files.input, 1});
  const auto file = std::make_shared<io::input_stream>(files.input);
  const detail::blocks input = detail::open_blocks(file, how);
  try {
    const detail::blocks changed = change(input, io::is_image(file->head(signature_bytes)));
    detail::write_blocks(results.open(files.output), changed);
  } catch (const input_error& problem) {
    file->refuse(problem.what());
  }
  results.commit();
}

}  // namespace tessera::cli
