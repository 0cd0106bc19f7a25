#pragma once

#include "server/base/command.h"

namespace diecast {

Command token_command();
Command audit_command();

}  // namespace diecast
