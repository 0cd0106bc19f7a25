#pragma once

#include "server/cli/command_line.h"

// Scripts that complete a program's commands, options, paths and choices. Options that follow no command are the
// default command's.

namespace diecast {

std::string bash_completion(const Program& program);
std::string zsh_completion(const Program& program);
std::string fish_completion(const Program& program);

}  // namespace diecast
