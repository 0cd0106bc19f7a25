#include "server/storage/backup.h"

#include <fmt/chrono.h>
#include <soci/soci.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <fstream>
#include <optional>

#include "layout/error.h"
#include "server/base/fence.h"
#include "server/storage/files.h"
#include "server/storage/moving.h"
#include "server/storage/schema.h"
#include "server/storage/sqlite.h"
#include "server/storage/tables.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWorkFolderStem = "diecast-partial-";

/// 0 if it is not one of ours.
long long version_of(Engine& engine) {
  long long version = 0;
  engine.read([&](soci::session& sql) {
    int tables = 0;
    sql << (sql.get_backend_name() == "postgresql" ? "SELECT COUNT(to_regclass('migrations'))"
                                                   : "SELECT COUNT(*) FROM sqlite_master WHERE name = 'migrations'"),
        soci::into(tables);
    if (tables > 0) version = schema_version(sql);
  });
  return version;
}

void copy_rows(Engine& engine, long long version, const fs::path& file, const std::string& file_name) {
  const std::unique_ptr<Engine> copy = open_sqlite(file, SqliteUse::kWorkingCopy);
  migrate(*copy, Migrations(migrations().begin(), migrations().begin() + version));
  copy->write([&](soci::session& to) {
    engine.read([&](soci::session& from) {
      if (schema_version(from) != version) throw InputError(engine.name + " has just been upgraded; try again");
      for (const StoredTable& table : lasting_tables(version)) copy_table(table, from, to, file_name);
    });
  });
}

std::unique_ptr<Engine> open_backup(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail_on(file, errno);
  const InputError foreign(file.string() + ": this is not a backup of diecast's; if it is compressed, unpack it first");
  std::string start(15, ' ');
  if (!stream.read(start.data(), std::ssize(start)) || start != "SQLite format 3") throw InputError(foreign);
  stream.close();
  std::unique_ptr<Engine> backup = open_sqlite(file, SqliteUse::kBackup);
  const long long version = version_of(*backup);
  if (version == 0) throw InputError(foreign);
  if (version > std::ssize(migrations())) throw InputError(file.string() + " is from a newer diecast; run that one");
  return backup;
}

/// With this program's schema. Row by row is slower, and takes no room for uploads.
std::unique_ptr<Engine> working_copy(Engine& backup, const fs::path& file, bool has_uploads) {
  if (has_uploads || !backup.copy_to(file)) copy_rows(backup, version_of(backup), file, file);
  std::unique_ptr<Engine> copy = open_sqlite(file, SqliteUse::kWorkingCopy);
  migrate(*copy, migrations());
  return copy;
}

bool holds_anything(soci::session& sql, const std::vector<StoredTable>& tables) {
  return std::ranges::any_of(tables, [&](const StoredTable& table) {
    int one = 0;
    sql << "SELECT 1 FROM " << table.name << " LIMIT 1", soci::into(one);
    return sql.got_data();
  });
}

/// A command that was not given the server's options leaves an empty database, whose backup would look as good.
bool has_been_used(Engine& engine, long long version) {
  std::vector<StoredTable> tables = lasting_tables(version);
  if (version == std::ssize(migrations())) tables.push_back({"libraries"});  // One that nobody has visited yet.
  bool used = false;
  engine.read([&](soci::session& sql) { used = holds_anything(sql, tables); });
  return used;
}

void carry_revocations(soci::session& from, soci::session& to) {
  for (const char* table : {"links", "tokens"}) {
    std::string id;
    soci::statement rows = (from.prepare << "SELECT id FROM " << table << " WHERE revoked <> 0", soci::into(id));
    for (rows.execute(); rows.fetch();) to << "UPDATE " << table << " SET revoked = 1 WHERE id = :id", soci::use(id);
  }
}

/// Browsers stay known, so that their comments remain theirs once they are let in again.
void suspend_access(soci::session& sql) {
  for (const char* table : {"codes", "place_codes", "owners", "place_owners", "guests"}) sql << "DELETE FROM " << table;
  // A renewal gives a link the length of life that it had. The minute allows for servers whose clocks are behind.
  const long long past = std::time(nullptr) - 60;
  // Not revoked, or a second restore that is to keep access would carry that over.
  sql << "UPDATE tokens SET expires = " << past << " WHERE expires > " << past;
  sql << "UPDATE links SET created = created - expires + " << past << ", expires = " << past << " WHERE expires > "
      << past;
}

fs::path name_for_replaced(const fs::path& folder) {
  const std::string stem = fmt::format("before-restore-{:%F}", fmt::localtime(std::time(nullptr)));
  for (int count = 1;; ++count) {
    if (fs::path file = folder / fmt::format("{}-{}.sqlite", stem, count); !fs::exists(file)) return file;
  }
}

}  // namespace

UploadTally back_up(Engine& engine, const fs::path& file, const UploadPlace& uploads) {
  if (fs::exists(fs::symlink_status(file))) throw InputError(file.string() + " is there already; name a new file");
  const long long version = version_of(engine);
  if (version > std::ssize(migrations())) throw InputError(engine.name + " is from a newer diecast; run that one");
  if (!has_been_used(engine, version)) {
    throw InputError(engine.name +
                     ": diecast has stored nothing there; give the server's --config, --data or --database");
  }

  const fs::path folder = fs::absolute(file).parent_path();
  if (!uploads.folder.empty() && lies_in(fs::weakly_canonical(folder).native(), uploads.folder.native())) {
    throw InputError(file.string() + " would lie among the uploads that it is to hold; name another folder");
  }
  const WorkFolder work(folder / kWorkFolderStem);
  const fs::path draft = work.path / kSqliteFileName;
  if (!engine.copy_to(draft)) copy_rows(engine, version, draft, file);
  UploadTally tally = save_uploads(uploads, *open_sqlite(draft, SqliteUse::kWorkingCopy));
  sync_to_disk(draft);
  fs::rename(draft, file);
  sync_to_disk(folder);
  return tally;
}

Restored restore(Engine& engine, const fs::path& file, const RestoreOptions& options) {
  const std::unique_ptr<Engine> backup = open_backup(file);
  const std::optional<UploadPlace> saved = place_of_saved_uploads(*backup);
  const bool unpacks = saved && !options.uploads.folder.empty();
  if (unpacks && options.uploads.is_usual && !saved->is_usual) {
    throw InputError(fmt::format("{} holds the uploads of {}; say where they go with --uploads, or give --no-uploads",
                                 file.string(), saved->folder.string()));
  }
  const WorkFolder work(options.folder / kWorkFolderStem);
  const std::unique_ptr<Engine> copy = working_copy(*backup, work.path / kSqliteFileName, saved.has_value());
  const std::vector<StoredTable> tables = lasting_tables(std::ssize(migrations()));
  const auto check_free = [&](soci::session& sql, bool may_hold_data) {
    engine.claim(sql);
    const bool holds_data = holds_anything(sql, tables);
    if (holds_data && !may_hold_data) {
      throw InputError(engine.name + " is not empty; with --replace, what it holds is backed up and then replaced");
    }
    return holds_data;
  };

  engine.write([&](soci::session& sql) { engine.claim(sql); });  // Before a migration stops a running server's writes.
  migrate(engine, migrations());
  Restored restored;
  fs::path& replaced = restored.replaced;
  engine.write([&](soci::session& sql) {
    if (check_free(sql, options.replace)) replaced = name_for_replaced(options.folder);
  });
  if (!replaced.empty()) back_up(engine, replaced);

  copy->write([&](soci::session& copied) {
    engine.read([&](soci::session& sql) { carry_revocations(sql, copied); });
    if (!options.keep_access) suspend_access(copied);
  });
  if (unpacks) {
    make_private_folders(options.uploads.folder);
    const fs::path folder = fs::canonical(options.uploads.folder);
    copy->write([&](soci::session& copied) { move_stored_paths(copied, saved->folder, folder); });
    restored.uploads = unpack_uploads(*backup, folder);
  }
  engine.write([&](soci::session& to) {
    check_free(to, !replaced.empty());
    to << "DELETE FROM servers";  // Its rows refer to layouts.
    std::for_each(tables.rbegin(), tables.rend(), [&](const StoredTable& table) {
      if (table.name != "audit" && table.name != "audit_retention") to << "DELETE FROM " << table.name;
    });
    copy->read([&](soci::session& from) {
      for (const StoredTable& table : tables) copy_table(table, from, to, engine.name);
    });
  });
  return restored;
}

}  // namespace diecast
