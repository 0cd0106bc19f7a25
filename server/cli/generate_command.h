#pragma once

#include "server/cli/command_line.h"

namespace diecast {

/// Prints a manual page, a shell's completion or a TOML file from `program`'s options, as they are when it runs.
Command generate_command(const Program& program);

}  // namespace diecast
