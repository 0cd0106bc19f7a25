#pragma once

#include <cstdint>
#include <string>

#include "server/access/grant.h"

namespace diecast {

class Database;

enum class Deed : uint8_t { kOpened, kShared, kRevoked, kExported, kUploaded, kDeleted };

/// Adds a record to the audit log, and waits for the database. Of `who`, it takes the person, user, link, role and
/// address. `layout_id` is empty if the deed is not about one layout. `what` is a few words, and may hold users' text.
///
/// Call it before the link, file or picture is handed over: if the record cannot be written, it throws `CallError`.
/// Only opening and revoking go ahead even then, with the record in the server's log, so that an owner can always act.
void audit(Database& database, const Grant& who, Deed deed, const std::string& layout_id, const std::string& what = "");

}  // namespace diecast
