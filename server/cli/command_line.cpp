#include "server/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>
#include <set>

#include "layout/error.h"
#include "server/base/terminal.h"
#include "server/cli/generate_command.h"
#include "server/cli/option_values.h"
#include "server/cli/settings.h"
#include "server/cli/slips.h"

namespace diecast {
namespace {

constexpr int kErrorStatus = 2;

/// What the arguments turned out to hold.
struct Invocation {
  const Command* command = nullptr;
  std::set<std::string> keys;  ///< Of the options that were given.
  std::string config;
};

void add_option(CLI::App& app, const Option& option, Invocation& invocation) {
  const auto store = [&](const std::string& text) {
    assign(option, option.spelling, text);
    invocation.keys.insert(key_of(option));
  };
  const std::string heading = option.heading.empty() ? "Options" : option.heading;
  if (is_flag(option)) {
    app.add_flag(option.spelling, option.help)->each(store)->group(heading);
    return;
  }
  const std::string usual = default_of(option);
  const std::string help = usual.empty() ? option.help : fmt::format("{} [{}]", option.help, usual);
  const auto store_all = [store](const std::vector<std::string>& texts) { std::ranges::for_each(texts, store); };
  // A named option takes one value each time, or it would swallow the layout's name.
  CLI::Option* added = is_list(option)
                           ? app.add_option_function<std::vector<std::string>>(option.spelling, store_all, help)
                                 ->allow_extra_args(is_positional(option))
                           : app.add_option_function<std::string>(option.spelling, store, help);
  added->type_name(option.placeholder)->required(option.required)->group(heading);
}

CLI::App* find_command(CLI::App& parent, const std::string& name) {
  const auto found = parent.get_subcommands([&](CLI::App* command) { return command->get_name() == name; });
  return found.empty() ? nullptr : found.front();
}

void add_command(CLI::App& root, const Command& command, Invocation& invocation) {
  CLI::App* parent = group_of(command).empty() ? &root : find_command(root, group_of(command));
  CLI::App* app = parent->add_subcommand(last_word_of(command), command.help)->group("Commands");
  if (!command.run) {
    app->require_subcommand(1);
    return;
  }
  for (const Option& option : command.options) add_option(*app, option, invocation);
  app->callback([&] { invocation.command = &command; });
}

bool takes_settings(const Command& command) {
  return std::ranges::count(command.options, "data", key_of) > 0;
}

/// Fills in what the arguments left open from the environment and the TOML file, and runs the command.
int run_with_settings(const Program& program, const Invocation& invocation) {
  const Command& command = *invocation.command;
  const std::vector<Option> settable = settable_options(program);
  auto [settings, fault] = read_settings(settable, invocation.config);
  const auto format = settings.find("log-format");
  if (format != settings.end() && command.name == program.default_command && !invocation.keys.contains("log-format")) {
    assign(log_format_option(), format->second.origin,
           format->second.texts.at(0));  // The fault is logged that way too.
  }
  if (logs_json()) log_as_a_server();
  if (!fault.empty()) throw InputError(fault);
  warn_of_slips(settable);
  std::erase_if(settings, [&](const auto& setting) {
    const std::string& key = setting.first;
    const bool applies = command.name == program.default_command || std::ranges::count(program.shared_keys, key) > 0;
    return !applies || invocation.keys.contains(key) || std::ranges::count(command.options, key, key_of) == 0;
  });
  for (const auto& [key, setting] : settings) {
    const Option& option = *std::ranges::find(command.options, key, key_of);
    for (const std::string& text : setting.texts) assign(option, setting.origin, text);
  }
  try {
    return command.run();
  } catch (const InputError& error) {
    throw InputError(with_origins(error.what(), settings));
  }
}

/// Spells out `diecast chip.gds` as `diecast serve chip.gds`, and `diecast help info` as `diecast info --help`.
void spell_out(CLI::App& root, const Program& program, std::vector<std::string>& arguments) {
  const auto is_bare_word = [](const std::string& word) {
    std::error_code ignored;
    return word.find_first_of("-./") == std::string::npos && !std::filesystem::exists(word, ignored);
  };
  if (!arguments.empty() && (arguments[0] == "help" || arguments[0] == "version") && is_bare_word(arguments[0])) {
    arguments.push_back("--" + arguments[0]);
    arguments.erase(arguments.begin());
  }
  if (program.default_command.empty()) return;
  if (!arguments.empty()) {
    const std::string& first = arguments.front();
    if (root.get_option_no_throw(first) != nullptr || find_command(root, first) != nullptr) return;
    if (is_bare_word(first)) {
      throw InputError(fmt::format("{}; see {} --help", about_unknown_command(program, "", first), program.name));
    }
    if (arguments.size() > 1 && !first.starts_with('-') && is_bare_word(arguments[1]) &&
        find_command(root, arguments[1]) != nullptr) {
      throw InputError(fmt::format("the command comes first, as in {} {} {}", program.name, arguments[1], first));
    }
  }
  arguments.insert(arguments.begin(), program.default_command);
}

std::string explain(const CLI::ParseError& error, const CLI::App& root, const Program& program) {
  const CLI::App* app = &root;
  std::string name;
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    name += (name.empty() ? "" : " ") + app->get_name();
  }
  const auto command = std::ranges::find(program.commands, name, &Command::name);
  if (command == program.commands.end()) return fmt::format("{}; see {} --help", error.what(), program.name);
  std::vector<std::string> leftovers = app->remaining();
  std::erase(leftovers, "--");
  const std::string why = !command->run        ? about_unknown_command(program, name, "")
                          : !leftovers.empty() ? about_leftovers(program, *command, leftovers)
                                               : error.what();
  return fmt::format("{}; see {} {} --help", why, program.name, name);
}

int parse_and_run(Program program, std::vector<std::string> arguments) {
  Invocation invocation;
  if (!program.default_command.empty()) program.commands.push_back(generate_command(program));
  for (Command& command : program.commands) {
    if (!takes_settings(command)) continue;
    command.options.push_back(
        {"--config", "FILE", "The server's TOML file; by default $DIECAST_CONFIG", &invocation.config});
  }

  CLI::App root(program.help, program.name);
  root.set_version_flag("-V,--version", program.name + " " DIECAST_VERSION);
  root.get_formatter()->label("SUBCOMMAND", "COMMAND");
  root.get_formatter()->label("Positionals", "Arguments");
  root.get_formatter()->label("REQUIRED", "(required)");
  root.require_subcommand(1);
  for (const Command& command : program.commands) add_command(root, command, invocation);
  if (!program.default_command.empty())
    find_command(root, program.default_command)->footer(std::string(kAboutSettings));

  spell_out(root, program, arguments);
  std::ranges::reverse(arguments);  // CLI11 takes them last first.
  try {
    root.parse(arguments);
  } catch (const CLI::Success& request) {
    return root.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(explain(error, root, program));
  }
  return takes_settings(*invocation.command) ? run_with_settings(program, invocation) : invocation.command->run();
}

}  // namespace

std::vector<Option> settable_options(const Program& program) {
  std::vector<Option> options = std::ranges::find(program.commands, program.default_command, &Command::name)->options;
  std::erase_if(options, [](const Option& option) { return key_of(option) == "config"; });
  return options;
}

void run_program(const Program& program, int argc, char** argv) {
  const auto fail = [&](std::string_view message) {
    report_fatal(program.name, message);
    return kErrorStatus;
  };
  int status = 0;
  try {
    log_to_standard_error();
    status = parse_and_run(program, {argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) status = fail("cannot write to standard output");
  } catch (const std::bad_alloc&) {
    status = fail("out of memory");
  } catch (const std::exception& error) {
    status = fail(error.what());
  }
  std::_Exit(status);
}

}  // namespace diecast
