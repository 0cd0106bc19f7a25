#pragma once

#include "server/base/command.h"

namespace diecast {

struct Program {
  std::string name;
  std::string help;
  std::vector<Command> commands;  ///< One without `run` heads a group, and comes before those in it.
  /// For arguments that name none. May be empty. Its options can also be set in the environment and a TOML file.
  std::string default_command;
  std::vector<std::string> shared_keys;  ///< Those settings that the other commands with a `--data` heed too.
};

/// "bench" for "bench render", and empty for "info".
inline std::string group_of(const Command& command) {
  const size_t space = command.name.find(' ');
  return space == std::string::npos ? "" : command.name.substr(0, space);
}

inline std::string last_word_of(const Command& command) {
  return command.name.substr(command.name.find(' ') + 1);
}

/// Those that the environment and the TOML file can set.
std::vector<Option> settable_options(const Program& program);

/// Runs the command that the arguments name, and ends the process with its status. Any error becomes one line on
/// standard error and status 2. No destructor runs, since the kernel frees a chip far sooner than they would.
[[noreturn]] void run_program(const Program& program, int argc, char** argv);

}  // namespace diecast
