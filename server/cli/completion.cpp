#include "server/cli/completion.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "server/cli/option_values.h"

namespace diecast {
namespace {

/// "pan zoom" for the placeholder pan|zoom. Empty if it lists no choices.
std::string choices_of(const Option& option) {
  const std::string& text = option.placeholder;
  const bool literal = std::ranges::none_of(text, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
  return literal && text.find('|') != std::string::npos ? boost::replace_all_copy(text, "|", " ") : "";
}

/// For zsh and fish, which both join neighbouring quotes.
std::string single_quoted(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", R"('"'"')") + "'";
}

/// The case labels for a command, in a script that has the first two arguments as "FIRST SECOND ". The words before
/// the cursor name no command if they are the default command's.
std::string case_label(const Program& program, const Command& command) {
  if (command.name == program.default_command) return "*";
  return command.run ? fmt::format("'{} '*", command.name) : fmt::format("'{}  '", command.name);
}

/// With the default command last, since its label matches all.
std::vector<Command> in_case_order(const Program& program) {
  std::vector<Command> commands = program.commands;
  const auto usual = std::ranges::find(commands, program.default_command, &Command::name);
  std::rotate(usual, usual + 1, commands.end());
  return commands;
}

std::string names_in_group(const Program& program, const std::string& group) {
  std::string names;
  for (const Command& command : program.commands) {
    if (group_of(command) == group) names += (names.empty() ? "" : " ") + last_word_of(command);
  }
  return names;
}

/// As arguments of compgen.
std::string bash_values(const Option& option) {
  if (names_path(option)) return option.placeholder == "DIR" ? "-d" : "-f";
  return fmt::format("-W '{}'", choices_of(option));
}

std::string bash_case(const Program& program, const Command& command) {
  std::string names = "--help";
  std::string positional = fmt::format("-W '{}'", names_in_group(program, command.name));
  std::string values;
  for (const Option& option : command.options) {
    if (is_positional(option)) {
      positional = bash_values(option);
      continue;
    }
    names += " " + boost::replace_all_copy(option.spelling, ",", " ");
    if (is_flag(option)) continue;
    values += fmt::format("        {}) offer=({}) ;;\n", boost::replace_all_copy(option.spelling, ",", "|"),
                          bash_values(option));
  }
  return fmt::format("    {})\n      names='{}'\n      case $previous in\n{}        *) offer=({}) ;;\n      esac ;;\n",
                     case_label(program, command), names, values, positional);
}

std::string zsh_values(const Option& option) {
  if (names_path(option)) return option.placeholder == "DIR" ? "_files -/" : "_files";
  return choices_of(option).empty() ? " " : "(" + choices_of(option) + ")";
}

std::string zsh_escaped(std::string text) {
  for (const char* sign : {":", "[", "]"}) boost::replace_all(text, sign, std::string("\\") + sign);
  return text;
}

std::string zsh_commands(const Program& program, const std::string& group) {
  std::string list;
  for (const Command& command : program.commands) {
    if (group_of(command) == group) list += "\n        " + single_quoted(last_word_of(command) + ":" + command.help);
  }
  return fmt::format("      local -a members=({})\n      _describe command members\n", list);
}

std::string zsh_case(const Program& program, const Command& command) {
  const std::string label = "    " + case_label(program, command) + ")\n";
  if (!command.run) return label + zsh_commands(program, command.name) + "      ;;\n";
  std::string text = label + "      _arguments '--help[Print the options]'";
  const auto add = [&](const std::string& specification) { text += " \\\n        " + single_quoted(specification); };
  if (command.name != program.default_command) add(": :");
  if (!group_of(command).empty()) add(": :");
  for (const Option& option : command.options) {
    const std::string repeats = is_list(option) ? "*" : "";
    const std::string value = is_flag(option) ? "" : ":" + zsh_escaped(option.placeholder) + ":" + zsh_values(option);
    if (is_positional(option)) {
      add(repeats + value);
      continue;
    }
    for (const std::string& spelling : spellings_of(option)) {
      const bool joins = spelling.starts_with("--") && !is_flag(option);
      add(fmt::format("{}{}{}[{}]{}", repeats, spelling, joins ? "=" : "", zsh_escaped(option.help), value));
    }
  }
  return text + " ;;\n";
}

std::string fish_values(const Option& option) {
  if (option.placeholder == "DIR") return " -f -a '(__fish_complete_directories)'";
  if (names_path(option)) return " -F";
  return choices_of(option).empty() ? " -f" : " -f -a " + single_quoted(choices_of(option));
}

}  // namespace

std::string bash_completion(const Program& program) {
  std::string cases;
  for (const Command& command : in_case_order(program)) cases += bash_case(program, command);
  return fmt::format(R"(_{0}() {{
  local word=$2 previous=$3 names offer before=("${{COMP_WORDS[@]:1:COMP_CWORD-1}}")
  # Bash splits --option=value into three words.
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD-2]}}
  case "${{before[0]-}} ${{before[1]-}} " in
{1}  esac
  [[ $word != -* ]] || offer=(-W "$names")
  [[ $COMP_CWORD != 1 || $word == -* ]] || offer+=(-W '{2}')
  [[ ${{offer[0]}} == -W ]] || compopt -o filenames 2>/dev/null
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$word")
}}
complete -F _{0} {0}
)",
                     program.name, cases, names_in_group(program, ""));
}

std::string zsh_completion(const Program& program) {
  std::string cases;
  for (const Command& command : in_case_order(program)) cases += zsh_case(program, command);
  return fmt::format(R"(#compdef {0}
_{0}() {{
  local -a before=("${{(@)words[2,CURRENT-1]}}")
  if [[ $CURRENT == 2 && $PREFIX != -* ]]; then
{1}  fi
  case "${{before[1]-}} ${{before[2]-}} " in
{2}  esac
}}
if [[ $funcstack[1] == _{0} ]]; then _{0} "$@"; else compdef _{0} {0}; fi
)",
                     program.name, zsh_commands(program, ""), cases);
}

std::string fish_completion(const Program& program) {
  std::string text =
      fmt::format(R"(# Succeeds if the words before the cursor, joined by spaces, match the regular expression.
function __{0}_after
    set -l words (commandline -opc)
    string match -qr -- $argv[1] "$words[2..-1]"
end
complete -c {0} -f
complete -c {0} -l help -d 'Print the options'
)",
                  program.name);
  const auto when = [&](const std::string& pattern) {
    return fmt::format("complete -c {0} -n '__{0}_after \"{1}\"'", program.name, pattern);
  };
  std::string others = boost::replace_all_copy(names_in_group(program, ""), " ", "|");
  boost::replace_first(others, program.default_command + "|", "");
  for (const Command& command : program.commands) {
    text += fmt::format("{} -a {} -d {}\n", when("^" + group_of(command) + "\\z"), last_word_of(command),
                        single_quoted(command.help));
    const std::string lead =
        when(command.name == program.default_command ? "^(?!(" + others + ")( |\\z))" : "^" + command.name + "( |\\z)");
    for (const Option& option : command.options) {
      text += lead;
      if (!is_positional(option)) {
        if (spellings_of(option).size() > 1) text += " -s " + option.spelling.substr(1, 1);
        text += fmt::format(" -l {} -d {}{}", key_of(option), single_quoted(option.help), is_flag(option) ? "" : " -r");
      }
      text += (is_flag(option) ? "" : fish_values(option)) + "\n";
    }
  }
  return text;
}

}  // namespace diecast
