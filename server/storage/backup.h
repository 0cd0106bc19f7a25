#pragma once

#include <filesystem>

#include "server/storage/engine.h"

// A backup is a SQLite database, whichever it was made from. All here throws `InputError`.

namespace diecast {

/// Writes one moment of `engine`, whose schema is left as it is, to a new file that only its owner may read. The file
/// appears when it is whole and on disk.
void back_up(Engine& engine, const std::filesystem::path& file);

struct RestoreOptions {
  bool replace = false;  ///< Otherwise a database that holds anything is refused.
  /// Otherwise, since the backup knows of no later revocation, links expire until they are renewed, tokens expire,
  /// and browsers must open a new link.
  bool keep_access = false;
  std::filesystem::path folder;  ///< For a working copy of the backup, and a backup of what is replaced.
};

/// Fills `engine`, which nobody else may have open, from `file` in one transaction. The audit log is added to, never
/// replaced. Returns the backup of what was there, or nothing if it was empty.
std::filesystem::path restore(Engine& engine, const std::filesystem::path& file, const RestoreOptions& options);

}  // namespace diecast
