#pragma once

#include <filesystem>
#include <memory>

#include "server/storage/engine.h"

// All that is particular to SQLite.

namespace diecast {

/// In the data folder.
inline constexpr const char* kSqliteFileName = "diecast.sqlite";

enum class SqliteUse {
  kOriginal,  ///< Before a migration it is copied to FILE.vN.backup, where N is its version.
  kWorkingCopy,
  kBackup,  ///< It exists and is only read, so nothing is made beside it.
};

/// If there is no `file`, makes one that only its owner may read. Throws `InputError`.
std::unique_ptr<Engine> open_sqlite(const std::filesystem::path& file, SqliteUse use = SqliteUse::kOriginal);

/// Copies one moment of a database, which may be in use, to a new private file. Throws `InputError`.
void copy_sqlite(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace diecast
