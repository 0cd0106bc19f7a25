#pragma once

#include <string>
#include <string_view>

#include "layout/error.h"

namespace diecast {

/// The message names the database, and holds neither its password nor the values of the statement that failed.
class DatabaseError : public InputError {
public:
  enum Cause {
    kFailed,
    kDiskRefused,  ///< It is full, over its quota, read-only or failing.
    kAway,         ///< It cannot be reached. The log has said so, and will say when it is back.
    kSuperseded,   ///< A newer program has changed the schema, so this one may only read.
  };

  DatabaseError(const std::string& message, Cause cause) : InputError(message), cause(cause) {}

  /// The end of a sentence that anybody may be told, such as "the server's disk is full, or cannot be written."
  [[nodiscard]] const char* for_users() const;

  Cause cause;
};

/// Logs `error`, after `context` and a colon if there is one, unless it only says that the database is away.
void log_failure(const std::exception& error, std::string_view context = {});

}  // namespace diecast
