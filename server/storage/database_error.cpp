#include "server/storage/database_error.h"

#include <spdlog/spdlog.h>

#include <atomic>

#include "layout/text.h"

namespace diecast {

const char* DatabaseError::for_users() const {
  switch (cause) {
    case kDiskRefused:
      return "the server's disk is full, or cannot be written.";
    case kAway:
      return "the server cannot reach its database. Try again in a moment.";
    case kSuperseded:
      return "the server is being upgraded. Try again in a moment.";
    case kFailed:
      break;
  }
  return "the server's database failed. Its log says why.";
}

void log_failure(const std::exception& error, std::string_view context) {
  const auto* failure = dynamic_cast<const DatabaseError*>(&error);
  if (failure != nullptr && failure->cause == DatabaseError::kAway) return;
  static std::atomic<bool> told_of_upgrade = false;
  if (failure != nullptr && failure->cause == DatabaseError::kSuperseded && told_of_upgrade.exchange(true)) return;
  spdlog::error("{}{}{}", context, context.empty() ? "" : ": ", displayable(error.what()));
}

}  // namespace diecast
