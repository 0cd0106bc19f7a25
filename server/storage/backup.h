#pragma once

#include <filesystem>

#include "server/storage/saved_uploads.h"

// A backup is a SQLite database, whichever it was made from. All here throws `InputError`.

namespace diecast {

/// Writes one moment of `engine`, whose schema is left as it is, and then the uploads, to a new file that only its
/// owner may read. The file appears when it is whole and on disk.
UploadTally back_up(Engine& engine, const std::filesystem::path& file, const UploadPlace& uploads = {});

struct RestoreOptions {
  bool replace = false;  ///< Otherwise a database that holds anything is refused.
  /// Otherwise, since the backup knows of no later revocation, links expire until they are renewed, tokens expire,
  /// and browsers must open a new link.
  bool keep_access = false;
  std::filesystem::path folder;  ///< For a working copy of the backup, and a backup of what is replaced.
  /// Where the backup's uploads go. Their reviews and links follow them there. If it is only the usual place and
  /// theirs was not, the restore is refused.
  UploadPlace uploads;
};

struct Restored {
  std::filesystem::path replaced;  ///< The backup of what the database held. Empty if that was nothing.
  UploadTally uploads;
};

/// Fills `engine`, which nobody else may have open, from `file` in one transaction. The audit log is added to, never
/// replaced.
Restored restore(Engine& engine, const std::filesystem::path& file, const RestoreOptions& options);

}  // namespace diecast
