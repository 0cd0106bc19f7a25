#include "server/storage/schema.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include "layout/error.h"
#include "server/storage/sqlite.h"

namespace diecast {
namespace {

void back_up(const std::filesystem::path& file, long long version) {
  const std::string backup = fmt::format("{}.v{}.backup", file.string(), version);
  const std::string partial = backup + ".partial";
  std::filesystem::remove(partial);
  make_private_file(partial);
  // VACUUM cannot run inside a transaction, and copying the file by hand would drop this process's locks on it.
  soci::session reader;
  open_sqlite(reader, file);
  try {
    reader << "VACUUM INTO :file", soci::use(partial);
  } catch (const soci::soci_error&) {
    std::filesystem::remove(partial);
    throw;
  }
  std::filesystem::rename(partial, backup);
}

}  // namespace

const Migrations& migrations() {
  // Never edit an entry: add another. SOCI runs one statement at a time.
  static const Migrations steps = {
      {
#include "server/storage/migrations/1_access.inc"
      },
      {
#include "server/storage/migrations/2_review.inc"
      },
      {
#include "server/storage/migrations/3_markers.inc"
      },
      {
#include "server/storage/migrations/4_technology.inc"
      },
      {
#include "server/storage/migrations/5_compare.inc"
      },
      {
#include "server/storage/migrations/6_sign_in.inc"
      },
      {
#include "server/storage/migrations/7_library.inc"
      },
      {
#include "server/storage/migrations/8_cluster.inc"
      },
  };
  return steps;
}

void migrate(soci::session& sql, const std::filesystem::path& file, const Migrations& steps) {
  sql << "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)";
  long long version = 0;
  sql << "SELECT COALESCE(MAX(version), 0) FROM migrations", soci::into(version);
  if (version > std::ssize(steps)) {
    throw InputError(file.string() + " is from a newer diecast; run that one, or choose another folder with --data");
  }
  if (version > 0 && version < std::ssize(steps)) back_up(file, version);
  while (version < std::ssize(steps)) {
    for (const char* statement : steps.at(static_cast<size_t>(version++))) sql << statement;
    sql << "INSERT INTO migrations VALUES (:version)", soci::use(version);
  }
}

}  // namespace diecast
