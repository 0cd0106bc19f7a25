#include "server/access/late_revocations.h"

#include <fmt/core.h>
#include <soci/soci.h>
#include <spdlog/spdlog.h>

#include <cerrno>
#include <fstream>

#include "layout/error.h"
#include "server/access/audit_log.h"
#include "server/storage/files.h"
#include "server/storage/statements.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const Access& access) {
  return access.data_folder() / "revocations";
}

/// Its file has a line for each field.
struct Revocation {
  void write_to(const fs::path& file) const {
    make_private_folders(file.parent_path());
    std::ofstream lines(file);
    lines << fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n", record.unix_us, record.layout_id, link_id, record.person,
                         record.user, record.address);
    if (!lines.flush()) fail_on(file, errno);
    sync_to_disk(file);
    sync_to_disk(file.parent_path());
  }

  /// False unless it is whole.
  bool read_from(const fs::path& file) {
    std::ifstream lines(file);
    lines >> record.unix_us >> std::ws;
    for (std::string* field : {&record.layout_id, &link_id, &record.person, &record.user, &record.address}) {
      std::getline(lines, *field);
    }
    return lines.good();
  }

  /// Several processes may find one file, and only the first makes a record.
  void store(soci::session& sql) const {
    const char* revoking = "UPDATE links SET revoked = 1 WHERE layout = :layout AND id = :id AND revoked = 0";
    if (!changes_a_row((sql.prepare << revoking, soci::use(record.layout_id), soci::use(link_id)))) return;
    AuditRecord told = record;
    told.what = "link " + link_id;
    add_to_audit(sql, told);
  }

  std::string link_id;
  AuditRecord record;
};

void submit(Database& database, const Revocation& revocation, const fs::path& file) {
  database.write_or_queue(
      {fmt::format("the revocation of link {} of layout {}", revocation.link_id, revocation.record.layout_id),
       [revocation](soci::session& sql) { revocation.store(sql); },
       [file] {
         std::error_code ignored;
         fs::remove(file, ignored);
       }});
}

}  // namespace

bool revoke_later(Access& access, const Grant& who, const std::string& layout_id, const std::string& link_id) {
  constexpr size_t kMaxIdBytes = 64;
  if (link_id.empty() || link_id.size() > kMaxIdBytes ||
      link_id.find_first_not_of("0123456789abcdef") != std::string::npos ||
      access.database().queued_writes().size() >= Links::kMaxLinks) {
    return false;
  }
  const Revocation revocation{link_id, record_of_deed(who, Deed::kRevoked, layout_id, "")};
  const fs::path file = folder_of(access) / (layout_id + "-" + link_id);
  try {
    revocation.write_to(file);
    spdlog::warn("The revocation of link {} waits for the database, in {}", link_id, file.string());
  } catch (const InputError& error) {
    spdlog::error("The revocation of link {} waits for the database, and is lost if this server stops first: {}",
                  link_id, error.what());
  }
  submit(access.database(), revocation, file);
  return true;
}

void resume_revocations(Access& access) {
  if (access.data_folder().empty()) return;
  std::error_code error;
  for (fs::directory_iterator entry(folder_of(access), error); !error && entry != end(entry); entry.increment(error)) {
    Revocation revocation{.record = record_of_deed({.role = Role::kOwner}, Deed::kRevoked, "", "")};
    if (revocation.read_from(entry->path()) && access.path_of(revocation.record.layout_id)) {
      submit(access.database(), revocation, entry->path());
    }
  }
}

}  // namespace diecast
