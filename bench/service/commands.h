#pragma once

#include "server/cli/command.h"

namespace diecast {

Command failover_command();
Command soak_command();

}  // namespace diecast
