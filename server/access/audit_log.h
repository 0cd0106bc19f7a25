#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "server/access/audit.h"
#include "server/storage/database.h"

namespace diecast {

constexpr int64_t kSecondUs = 1'000'000;

/// Such as "opened".
const char* deed_name(Deed deed);
/// In any letter case.
std::optional<Deed> parse_deed(std::string_view name);

/// Its text is valid UTF-8 without control characters.
struct AuditRecord {
  int64_t unix_us = 0;
  std::string deed;
  std::string person;
  std::string user;
  std::string role;
  std::string link_id;
  std::string address;
  std::string layout_id;
  std::string path;  ///< The layout's, at the time.
  std::string what;
};

/// What `audit` would store now.
AuditRecord record_of_deed(const Grant& who, Deed deed, const std::string& layout_id, const std::string& what);

/// Within a write. It looks up the path.
void add_to_audit(soci::session& sql, const AuditRecord& record);

/// Oldest first, from `since_unix_s` and before `until_unix_s`. They are read in batches, and `take` runs between
/// those. Blocks and throws as `Database` does.
void read_audit(Database& database, int64_t since_unix_s, int64_t until_unix_s,
                const std::function<void(const AuditRecord&)>& take);

/// Whoever runs this command, as the log knows them. Under sudo, that is the one who typed it.
Grant operator_at_terminal();

}  // namespace diecast
