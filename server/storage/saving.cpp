#include "server/storage/saving.h"

#include <fmt/core.h>

#include "server/base/call_error.h"
#include "server/storage/database_error.h"

namespace diecast {

void save(Database& database, const Database::Job& job) {
  try {
    database.write(job);
  } catch (const DatabaseError& error) {
    refuse_to_save(error);
  }
}

void refuse_to_save(const DatabaseError& error) {
  log_failure(error);
  throw CallError(CallError::kUnavailable, fmt::format("Not saved: {}", error.for_users()));
}

}  // namespace diecast
