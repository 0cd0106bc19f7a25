#pragma once

#include <string>

#include "server/access/access.h"

// Revocations that are made while the database is away. Each waits in the database's queue, and as a file in the data
// folder for a process that starts later.

namespace diecast {

/// False if too many are waiting, or no link can have that id.
bool revoke_later(Access& access, const Grant& who, const std::string& layout_id, const std::string& link_id);

/// Takes up those that an earlier process has left, if they are of this database's layouts.
void resume_revocations(Access& access);

}  // namespace diecast
