#include <pwd.h>
#include <soci/soci.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>

#include "layout/text.h"
#include "server/access/audit_log.h"
#include "server/access/token.h"
#include "server/base/arguments.h"
#include "server/base/call_error.h"
#include "server/storage/database.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

using soci::into;
using soci::session;
using soci::use;

constexpr std::array<const char*, 6> kDeedNames = {"opened", "shared", "revoked", "exported", "uploaded", "deleted"};

std::string clipped(const std::string& text) {
  constexpr size_t kMaxBytes = 1000;
  return displayable(text.substr(0, kMaxBytes));
}

/// A page connects again after every hiccup, which is no news. Nor may a viewer fill the disk by repeating an export.
bool is_repeated(Database& database, Deed deed, const AuditRecord& record) {
  if (deed != Deed::kOpened && deed != Deed::kExported) return false;
  const long long since = record.unix_us - (deed == Deed::kOpened ? 600 : 60) * kSecondUs;
  long long count = 0;
  database.read([&](session& sql) {
    sql << "SELECT COUNT(*) FROM audit WHERE person = :person AND at_us > :since AND deed = :deed AND layout = :layout"
           " AND role = :role AND link = :link AND address = :address AND what = :what",
        into(count), use(record.person), use(since), use(record.deed), use(record.layout_id), use(record.role),
        use(record.link_id), use(record.address), use(record.what);
  });
  return count > 0;
}

}  // namespace

const char* deed_name(Deed deed) {
  return kDeedNames.at(static_cast<size_t>(deed));
}

std::optional<Deed> parse_deed(std::string_view name) {
  for (size_t index = 0; index < kDeedNames.size(); ++index) {
    if (lower_case(std::string(name)) == kDeedNames.at(index)) return static_cast<Deed>(index);
  }
  return std::nullopt;
}

AuditRecord record_of_deed(const Grant& who, Deed deed, const std::string& layout_id, const std::string& what) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return {.unix_us = std::chrono::duration_cast<std::chrono::microseconds>(now).count(),
          .deed = deed_name(deed),
          .person = who.person,
          .user = clipped(who.user),
          .role = role_name(who.role),
          .link_id = who.link_id,
          .address = clipped(who.address),
          .layout_id = layout_id,
          .what = clipped(what)};
}

void add_to_audit(session& sql, const AuditRecord& record) {
  const long long at = record.unix_us;
  const std::string id = random_token(8);
  std::string path;
  sql << "SELECT path FROM layouts WHERE id = :id", into(path), use(record.layout_id);
  const std::string shown = sql.got_data() ? displayable(path) : "";
  sql << "INSERT INTO audit VALUES (:at, :id, :deed, :person, :who, :role, :link, :address, :layout, :path, :what)",
      use(at), use(id), use(record.deed), use(record.person), use(record.user), use(record.role), use(record.link_id),
      use(record.address), use(record.layout_id), use(shown), use(record.what);
}

void audit(Database& database, const Grant& who, Deed deed, const std::string& layout_id, const std::string& what) {
  const AuditRecord record = record_of_deed(who, deed, layout_id, what);
  try {
    if (!is_repeated(database, deed, record)) database.write([&](session& sql) { add_to_audit(sql, record); });
  } catch (const DatabaseError& error) {
    log_failure(error);
    if (deed != Deed::kOpened && deed != Deed::kRevoked) {
      throw CallError(CallError::kUnavailable,
                      fmt::format("That cannot be recorded in the audit log: {}", error.for_users()));
    }
    spdlog::warn("Not in the audit log: {} {} from {} {} layout {} {}", record.person, in_quotes(record.user),
                 record.address, record.deed, layout_id, record.what);
  }
}

void read_audit(Database& database, int64_t since_unix_s, int64_t until_unix_s,
                const std::function<void(const AuditRecord&)>& take) {
  long long after_us = since_unix_s * kSecondUs;
  std::string after_id;
  const long long until_us = until_unix_s * kSecondUs;
  std::vector<AuditRecord> batch;
  do {
    std::string id;
    database.read([&](session& sql) {
      batch.clear();
      AuditRecord record;
      long long at = 0;
      soci::statement rows =
          (sql.prepare << "SELECT at_us, id, deed, person, who, role, link, address, layout, path, what FROM audit"
                          " WHERE (at_us, id) > (:after, :id) AND at_us < :until ORDER BY at_us, id LIMIT 5000",
           into(at), into(id), into(record.deed), into(record.person), into(record.user), into(record.role),
           into(record.link_id), into(record.address), into(record.layout_id), into(record.path), into(record.what),
           use(after_us), use(after_id), use(until_us));
      for (rows.execute(); rows.fetch();) batch.emplace_back(record).unix_us = at;
    });
    for (const AuditRecord& record : batch) take(record);
    after_id = id;
    if (!batch.empty()) after_us = batch.back().unix_us;
  } while (!batch.empty());
}

Grant operator_at_terminal() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> text{};
  getpwuid_r(getuid(), &entry, text.data(), text.size(), &found);
  const std::string account = found != nullptr ? found->pw_name : fmt::format("uid {}", getuid());
  const char* by_sudo = std::getenv("SUDO_USER");
  if (by_sudo == nullptr || *by_sudo == '\0') return {.role = Role::kOwner, .user = account, .address = "command line"};
  return {.role = Role::kOwner, .user = by_sudo, .address = "command line as " + account};
}

}  // namespace diecast
