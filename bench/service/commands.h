#pragma once

#include "server/base/command.h"

namespace diecast {

Command failover_command();
Command soak_command();

}  // namespace diecast
