#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/cli/command_line.h"

// What to tell somebody who has mistyped a command line.

namespace diecast {

/// The one of `words` that `typed` is, or is at most one slip in four letters from. Otherwise empty.
std::string nearest_word(const std::vector<std::string>& words, std::string_view typed);

/// For a word that names no command in `group`, which is empty for the program's own commands.
std::string about_unknown_command(const Program& program, const std::string& group, const std::string& typed);

/// For the first of the arguments that `command` has no use for. Options go first, since their values are left too.
std::string about_leftovers(const Program& program, const Command& command, const std::vector<std::string>& leftovers);

}  // namespace diecast
