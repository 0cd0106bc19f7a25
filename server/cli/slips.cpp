#include "server/cli/slips.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "layout/text.h"
#include "server/base/arguments.h"
#include "server/cli/option_values.h"

namespace diecast {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      diagonal = std::exchange(row[at], std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter != to[at - 1])}));
    }
  }
  return row.back();
}

bool takes(const Command& command, const std::string& spelling) {
  return std::ranges::any_of(
      command.options, [&](const Option& option) { return std::ranges::count(spellings_of(option), spelling) > 0; });
}

std::string about_unknown_option(const Program& program, const Command& command, const std::string& typed) {
  const std::string unknown = fmt::format("{} has no option {}", command.name, typed);
  std::vector<std::string> keys;
  for (const Option& option : command.options) {
    if (!is_positional(option)) keys.push_back(key_of(option));
  }
  const std::string key = lower_case(typed.substr(std::min(typed.find_first_not_of('-'), typed.size())));
  const bool names_address = key == "port" || key == "p" || key == "host" || key == "bind";
  if (const std::string nearest = nearest_word(keys, names_address ? "listen" : key); !nearest.empty()) {
    return fmt::format("{} (did you mean --{}?)", unknown, nearest);
  }
  std::vector<std::string> takers;
  for (const Command& other : program.commands) {
    if (takes(other, typed)) takers.push_back(other.name);
  }
  return takers.empty() ? unknown : fmt::format("{} (it is for {})", unknown, fmt::join(takers, ", "));
}

}  // namespace

std::string nearest_word(const std::vector<std::string>& words, std::string_view typed) {
  const auto distance = [&](const std::string& word) { return edit_distance(typed, word); };
  const auto nearest = std::ranges::min_element(words, {}, distance);
  return nearest != words.end() && distance(*nearest) <= nearest->size() / 4 ? *nearest : "";
}

std::string about_unknown_command(const Program& program, const std::string& group, const std::string& typed) {
  std::vector<std::string> names;
  for (const Command& command : program.commands) {
    if (group_of(command) == group) names.push_back(last_word_of(command));
  }
  if (!group.empty()) return fmt::format("{} takes one of {}", group, fmt::join(names, ", "));
  const std::string nearest = nearest_word(names, lower_case(typed));
  return fmt::format("{} is neither a command nor a file{}", in_quotes(typed),
                     nearest.empty() ? "" : " (did you mean " + nearest + "?)");
}

std::string about_leftovers(const Program& program, const Command& command, const std::vector<std::string>& leftovers) {
  const auto option = std::ranges::find_if(leftovers, [](const std::string& word) { return word.starts_with('-'); });
  if (option != leftovers.end()) return about_unknown_option(program, command, option->substr(0, option->find('=')));
  return fmt::format("{} is one argument too many{}", in_quotes(leftovers.front()),
                     takes(command, "-o") ? " (a file to write follows -o)" : "");
}

}  // namespace diecast
