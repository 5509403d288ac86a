// Respells what the parser cannot read: Mahout's flags of one dash and several letters, and Hadoop's -D.
#include <algorithm>
#include <array>
#include <cctype>
#include <memory>

#include "host/apps/cli/commands.hpp"
#include "host/apps/cli/mahout/commands.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {
namespace {

constexpr auto mahout_commands = std::to_array<command>({
    {"kmeans", "Cluster SequenceFiles of vectors", mahout_kmeans_command},
    {"clusterdump", "Print a folder of clusters", clusterdump_command},
    {"seqdumper", "Print the records of SequenceFiles", seqdumper_command},
});

using spelling = std::pair<std::string_view, std::string_view>;

constexpr auto spellings = std::to_array<spelling>({
    {"-cd", "--convergenceDelta"},
    {"-cl", "--clustering"},
    {"-dm", "--distanceMeasure"},
    {"-fa", "--facets"},
    {"-of", "--outputFormat"},
    {"-outlierThreshold", "--outlierThreshold"},
    {"-ow", "--overwrite"},
    {"-rs", "--randomSeed"},
    {"-sp", "--samplePoints"},
    {"-xm", "--method"},
    {"-Dmapred.input.dir", "--input"},
    {"-Dmapred.output.dir", "--output"},
});

/// The result is empty for a property that only tunes Hadoop.
std::string respelled(const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  if (const auto known = std::ranges::find(spellings, name, &spelling::first); known != spellings.end())
    return std::string(known->second) + word.substr(name.size());
  if (word.starts_with("-D") && name != word) return {};
  // The parser would take -conf for -c onf.
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  if (word.size() > 2 && word[0] == '-' && is_letter(word[1]) && is_letter(word[2]))
    throw usage_error(formatted("{}: there is no such option; see --help", word));
  return word;
}

void run(const std::vector<std::string>& given) {
  std::vector<std::string> words{"mahout"};
  for (auto at = given.begin(); at != given.end(); ++at) {
    const std::string word = *at == "-D" && at + 1 != given.end() ? "-D" + *++at : *at;
    if (std::string known = respelled(word); !known.empty() || word.empty())
      words.push_back(std::move(known));
  }
  std::vector<const char*> argv(words.size());
  std::ranges::transform(words, argv.begin(), &std::string::c_str);
  parse_command_line(static_cast<int>(argv.size()), argv.data(), mahout_commands, "tessera mahout",
                     "Mahout's commands, with its flags and files.")();
}

}  // namespace

action mahout_command(arguments& args) {
  const auto given = std::make_shared<std::vector<std::string>>();
  args.rest(*given);
  return [given] { run(*given); };
}

}  // namespace tessera::cli
