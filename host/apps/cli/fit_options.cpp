#include "host/apps/cli/fit_options.hpp"

#include "host/io/file_name.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

void take_k(std::string_view text, fit_flags& given) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    given.k = parse_number<index_t>(text, 0);
  } else {
    given.k = parse_number<index_t>(text.substr(0, colon), 1);
    given.options.last_k = parse_number<index_t>(text.substr(colon + 1), *given.k);
  }
}

void take_init(const std::string& name, fit_flags& given) {
  if (name == "random")
    given.options.init = seeding::random;
  else if (name == "parallel")
    given.options.init = seeding::parallel;
  else if (name != "greedy")
    given.centers_path = name;
  if (!given.centers_path.empty() && !std::filesystem::exists(io::file_of(name)))
    throw usage_error(formatted("'{}' is not greedy, parallel, random or a file", name));
}

}  // namespace

void declare_fitting(arguments& args, fit_flags& given) {
  kmeans_options& options = given.options;
  args.option({"-k", "K|A:B", "The number of clusters, or a range such as 2:30 to choose it from"},
              [&](const std::string& text) { take_k(text, given); });
  args.option({"--method", "NAME", "lloyd (default), minibatch or bisecting"},
              [&](const std::string& name) { options.method = parse_method(name); });
  args.option({"--init", "NAME|FILE", "greedy (default), parallel, random, or a file of centers"},
              [&](const std::string& name) { take_init(name, given); });
  args.flag("--no-refine", "Iterate from the seeds as they were drawn", [&] { options.refine = false; });
  args.number({"--seed", "S", "Decides the random choices (default: 0)"}, options.seed, 0);
  args.number({"--max-iter", "N", "The most updates of the centers (default: 300)"}, options.max_iterations,
              0);
  args.number({"--tol", "T", "Stop when at most this share of rows changes label (default: 0.001)"},
              options.tolerance, 0, 1);
  args.number({"--restarts", "R", "Starts, of which the best is kept (default: 1)"}, options.restarts, 1);
  args.number({"--passes", "P", "Mini-batch: the rows to draw, over the number of rows (default: about 2.5)"},
              options.passes, 0, 1000);
  args.option({"--metric", "NAME",
               "euclidean (default), cosine, manhattan, chebyshev, minkowski, tanimoto or mahout-cosine"},
              [&](const std::string& name) { options.metric = parse_metric(name); });
  args.flag("--standardize", "Give each column a mean of 0 and a standard deviation of 1 first",
            [&] { options.standardize = true; });
}

void check_fitting(const fit_flags& given) {
  const kmeans_options& options = given.options;
  const bool from_file = !given.centers_path.empty();
  const bool has_range = options.last_k != 0;
  const auto refuse_if = [](bool wrong, const char* message) {
    if (wrong) throw usage_error(message);
  };
  refuse_if(!given.k && !from_file, "-k is required, unless --init names a file");
  refuse_if(from_file && given.k == 0, "-k is 0, but must be the number of rows of --init FILE, or left out");
  refuse_if(from_file && has_range, "-k A:B cannot go with --init FILE, whose rows fix k");
  refuse_if(from_file && options.restarts > 1,
            "--restarts cannot go with --init FILE, as every start would end alike");
  refuse_if(from_file && options.method == method::bisecting,
            "--method bisecting cannot go with --init FILE, as it starts from one cluster");
  refuse_if(has_range && options.checkpoint.resume,
            "--resume cannot go with -k A:B, which keeps no checkpoints");
  refuse_if(options.passes != 0 && options.method != method::minibatch, "--passes needs --method minibatch");
}

input_error with_flag_names(const input_error& problem) {
  constexpr std::string_view field = "points: last_k";
  std::string message = problem.what();
  if (message.starts_with(field)) message.replace(0, field.size(), "points: the end of -k A:B");
  return input_error(message);
}

}  // namespace tessera::cli
