#pragma once

#include "server/cli/command.h"

namespace diecast {

Command token_command();
Command audit_command();

}  // namespace diecast
