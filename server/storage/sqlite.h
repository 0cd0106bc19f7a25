#pragma once

#include <filesystem>
#include <memory>

#include "server/storage/engine.h"

// All that is particular to SQLite.

namespace diecast {

/// In the data folder.
inline constexpr const char* kSqliteFileName = "diecast.sqlite";

/// If there is no `file`, makes one that only its owner may read. Before a migration it is copied to FILE.vN.backup,
/// where N is its version. Throws `InputError`.
std::unique_ptr<Engine> open_sqlite(const std::filesystem::path& file);

}  // namespace diecast
