#pragma once

#include <vector>

#include "server/storage/engine.h"

namespace diecast {

/// Entry n holds the statements that take a schema from version n to n + 1.
using Migrations = std::vector<std::vector<const char*>>;

/// This program's.
const Migrations& migrations();

long long schema_version(soci::session& sql);

/// Brings the schema up to date in one write. Throws `InputError` if its version is newer than `steps` lead to.
void migrate(Engine& engine, const Migrations& steps);

}  // namespace diecast
