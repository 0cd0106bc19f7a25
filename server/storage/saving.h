#pragma once

#include "server/storage/database.h"

namespace diecast {

/// `Database::write` for a call. If the database fails, the cause is logged and the caller gets a `CallError` that says
/// that nothing was saved, and why.
void save(Database& database, const Database::Job& job);

class DatabaseError;

/// What `save` does about `error`.
[[noreturn]] void refuse_to_save(const DatabaseError& error);

}  // namespace diecast
