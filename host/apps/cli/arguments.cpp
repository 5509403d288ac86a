#include "host/apps/cli/arguments.hpp"

#include <print>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <tessera/device.hpp>

#include "host/apps/cli/terminal.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {

void arguments::flag(const std::string& names, const std::string& help, std::function<void()> set) {
  app_.add_flag_callback(names, std::move(set), help);
}

void arguments::option(const option_spec& spec, std::function<void(const std::string&)> take) {
  const auto take_or_refuse = [names = spec.names, take = std::move(take)](const std::string& given) {
    try {
      if (given.empty()) throw usage_error("the value is empty");
      take(given);
    } catch (const error& problem) {
      throw usage_error(formatted("{}: {}", names, problem.text(as_flag)));
    }
  };
  app_.add_option_function<std::string>(spec.names, take_or_refuse, spec.help)
      ->type_name(spec.value)
      ->required(spec.required);
}

void arguments::text(const option_spec& spec, std::string& value) {
  option(spec, [&value](const std::string& given) { value = given; });
}

void arguments::texts(const option_spec& spec, std::vector<std::string>& values) {
  app_.add_option(spec.names, values, spec.help)->type_name(spec.value)->required(spec.required);
}

void arguments::rest(std::vector<std::string>& words) {
  app_.set_help_flag();
  app_.prefix_command()->parse_complete_callback([&words, &app = app_] { words = app.remaining(); });
}

action parse_command_line(int argc, const char* const* argv, std::span<const command> commands,
                          const std::string& name, const std::string& summary) {
  CLI::App app(summary, name);
  app.set_version_flag("--version", [] { return "tessera " + describe_build().version; });
  app.require_subcommand(0, 1);
  action chosen;
  for (const command& next : commands) {
    CLI::App* parser = app.add_subcommand(std::string(next.name), std::string(next.summary));
    arguments declared(*parser);
    parser->callback([&chosen, run = next.declare(declared)] { chosen = run; });
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return [help = app.help()] { std::print("{}", help); };
  } catch (const CLI::CallForVersion& version) {
    return [text = std::string(version.what())] { std::println("{}", text); };
  } catch (const CLI::ParseError& problem) {
    throw usage_error(formatted("{}; see --help", problem.what()));
  }
  if (!chosen) throw usage_error("a command is required; see --help");
  return chosen;
}

}  // namespace tessera::cli
