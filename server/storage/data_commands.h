#pragma once

#include "server/base/command.h"

namespace diecast {

Command data_backup_command();
Command data_restore_command();
Command data_import_command();
Command data_move_command();

}  // namespace diecast
