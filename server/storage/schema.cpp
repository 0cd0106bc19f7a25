#include "server/storage/schema.h"

#include <soci/soci.h>

#include "layout/error.h"

namespace diecast {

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
      {
#include "server/storage/migrations/9_top_cells.inc"
      },
  };
  return steps;
}

long long schema_version(soci::session& sql) {
  long long version = 0;
  sql << "SELECT COALESCE(MAX(version), 0) FROM migrations", soci::into(version);
  return version;
}

void migrate(Engine& engine, const Migrations& steps) {
  engine.write([&](soci::session& sql) {
    sql << "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)";
    long long version = schema_version(sql);
    if (version > std::ssize(steps)) {
      throw InputError(engine.name + " is from a newer diecast; run that one, or name another --data or --database");
    }
    if (version > 0 && version < std::ssize(steps)) engine.before_migrating(version);
    while (version < std::ssize(steps)) {
      for (const char* statement : steps.at(static_cast<size_t>(version++))) sql << statement;
      sql << "INSERT INTO migrations VALUES (:version)", soci::use(version);
    }
  });
}

}  // namespace diecast
