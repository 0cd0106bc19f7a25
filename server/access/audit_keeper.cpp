#include "server/access/audit_keeper.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include <chrono>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/link.h"
#include "server/base/arguments.h"
#include "server/base/nap.h"
#include "server/storage/database.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

void store_retention(Database& database, const std::string& typed) {
  constexpr long long kMaxDays = 36500;
  const long long days = parse_number<long long>(typed).value_or(-1);
  if (days < 0 || days > kMaxDays) {
    throw InputError(fmt::format("--audit-days takes 1 to {}, or 0 to keep all, not {}", kMaxDays, in_quotes(typed)));
  }
  database.write([&](soci::session& sql) {
    sql << "INSERT INTO audit_retention VALUES (1, :days) ON CONFLICT (id) DO UPDATE SET days = excluded.days",
        soci::use(days);
  });
}

void forget_old_records(Database& database) {
  long long days = 0;
  long long before_us = 0;
  long long old = 0;
  database.read([&](soci::session& sql) {
    sql << "SELECT COALESCE(MAX(days), 365) FROM audit_retention", soci::into(days);
    before_us = (unix_now_s() - days * Link::kDayS) * 1'000'000;
    if (days > 0) sql << "SELECT COUNT(*) FROM audit WHERE at_us < :before", soci::into(old), soci::use(before_us);
  });
  if (old == 0) return;
  database.write([&](soci::session& sql) { sql << "DELETE FROM audit WHERE at_us < :before", soci::use(before_us); });
}

void keep(const std::stop_token& stop, Database& database) {
  do {
    try {
      forget_old_records(database);
    } catch (const DatabaseError& error) {
      log_failure(error);
    }
  } while (nap(stop, std::chrono::hours(1)));
}

}  // namespace

AuditKeeper::AuditKeeper(Database& database, const std::string& days) {
  if (!days.empty()) store_retention(database, days);
  thread_ = std::jthread(keep, std::ref(database));
}

}  // namespace diecast
