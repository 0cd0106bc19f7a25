#include "server/cli/generate_command.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <memory>

#include "layout/error.h"
#include "layout/text.h"
#include "server/base/arguments.h"
#include "server/cli/completion.h"
#include "server/cli/option_values.h"
#include "server/cli/settings.h"

namespace diecast {
namespace {

/// As lines of a manual page, none of which can be taken for a request.
std::string roff(std::string_view plain) {
  std::string text(plain);
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "~", "\\(ti");
  boost::replace_all(text, "`", "\\(ga");
  boost::replace_all(text, "\n", "\n\\&");
  boost::replace_all(text, "\n\\&\n", "\n.PP\n");
  boost::replace_all(text, "\n\\&  ", "\n.br\n\\&  ");  // An example keeps its own line.
  return "\\&" + text;
}

std::string manual_section(const Program& program, const Command& command) {
  std::string usage = command.name;
  std::string entries;
  for (const Option& option : command.options) {
    const std::string value = option.placeholder + (is_list(option) && is_positional(option) ? "..." : "");
    if (is_positional(option)) usage += option.required ? " " + value : " [" + value + "]";
    const std::string name = is_positional(option) ? "" : boost::replace_all_copy(option.spelling, ",", ", ") + " ";
    const std::string usual = default_of(option);
    entries += fmt::format(".TP\n\\fB{}\\fI{}\\fR\n{}.{}\n", roff(name), roff(value), roff(option.help),
                           usual.empty() ? "" : " The default is " + roff(usual) + ".");
  }
  return fmt::format(".SS {} {}\n{}.\n{}", program.name, roff(usage), roff(command.help), entries);
}

std::string manual_page(const Program& program) {
  std::string page = R"(.TH DIECAST 1 "" "diecast" "User Commands"
.nh
.ad l
.SH NAME
diecast \- show chip layouts in a browser
.SH SYNOPSIS
.B diecast
.RI [ COMMAND "] [" OPTION "]... [" FILE | DIR ]...
.SH DESCRIPTION
)" + roff(program.help) +
                     "\n.SH COMMANDS\n";
  for (const Command& command : program.commands) {
    if (command.run) page += manual_section(program, command);
  }
  page += ".SH ENVIRONMENT\n" + roff(kAboutSettings) + "\n.PP\n.nf\n" + variable_of("config") + "\n";
  for (const Option& option : settable_options(program)) page += variable_of(key_of(option)) + "\n";
  return page + R"(.fi
.SH FILES
.TP
.I \(ti/.local/state/diecast
The default data folder: credentials, links, comments and the certificate.
.TP
.I /etc/diecast/diecast.toml
The configuration of the systemd service. Commands read it only when \fB\-\-config\fR names it.
.TP
.I /usr/share/doc/diecast
The user's manual.
.SH EXIT STATUS
0 for success, 1 if \fBdiff\fR finds a difference, and 2 for an error.
)";
}

std::string example_value(const Option& option) {
  const std::string usual = default_of(option);
  if (is_flag(option)) return "false";
  if (!is_text(option)) return usual.empty() ? "0" : usual;
  return fmt::format(fmt::runtime(is_list(option) ? "[\"{}\"]" : "\"{}\""), usual.empty() ? option.placeholder : usual);
}

std::string example_config(const Program& program) {
  std::string text =
      "# Every setting of diecast serve --config FILE, with its default, or a placeholder in capitals.\n"
      "# Relative paths start at this file's folder.\n";
  for (const Option& option : settable_options(program)) {
    text += fmt::format("\n# {}.\n#{} = {}\n", option.help, key_of(option), example_value(option));
  }
  return text;
}

std::string generate(const Program& program, const std::string& kind) {
  if (kind == "man") return manual_page(program);
  if (kind == "bash") return bash_completion(program);
  if (kind == "zsh") return zsh_completion(program);
  if (kind == "fish") return fish_completion(program);
  if (kind == "config") return example_config(program);
  throw InputError(fmt::format("generate takes config, man, bash, zsh or fish, not {}", in_quotes(kind)));
}

}  // namespace

Command generate_command(const Program& program) {
  const auto kind = std::make_shared<std::string>();
  return {"generate",
          "Print a TOML file with every setting, the manual page, or a shell's completion",
          {{"kind", "config|man|bash|zsh|fish", "What to print", kind.get(), true}},
          [&program, kind] {
            fmt::print("{}", generate(program, lower_case(*kind)));
            return 0;
          }};
}

}  // namespace diecast
