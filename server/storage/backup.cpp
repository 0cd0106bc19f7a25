#include "server/storage/backup.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <soci/soci.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <fstream>

#include "layout/error.h"
#include "server/storage/schema.h"
#include "server/storage/sqlite.h"
#include "server/storage/tables.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on(const fs::path& path, int error) {
  throw InputError(fmt::format("{}: {}", path.string(), std::generic_category().message(error)));
}

/// A private folder that goes with this object.
struct WorkFolder {
  explicit WorkFolder(const fs::path& parent) {
    std::string name = parent / "diecast-partial-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) fail_on(parent, errno);
    file = fs::path(name) / kSqliteFileName;
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(file.parent_path(), ignored);
  }

  fs::path file;
};

void sync_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_on(path, errno);
  const int error = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (error != 0) fail_on(path, error);
}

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

/// With this program's schema.
std::unique_ptr<Engine> open_copy(const fs::path& file, const fs::path& copy) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail_on(file, errno);
  const InputError foreign(file.string() + ": this is not a backup of diecast's; if it is compressed, unpack it first");
  std::string start(15, ' ');
  if (!stream.read(start.data(), std::ssize(start)) || start != "SQLite format 3") throw InputError(foreign);
  stream.close();
  copy_sqlite(file, copy);
  std::unique_ptr<Engine> engine = open_sqlite(copy, SqliteUse::kWorkingCopy);
  const long long version = version_of(*engine);
  if (version == 0) throw InputError(foreign);
  if (version > std::ssize(migrations())) throw InputError(file.string() + " is from a newer diecast; run that one");
  migrate(*engine, migrations());
  return engine;
}

bool holds_anything(soci::session& sql, const std::vector<StoredTable>& tables) {
  return std::ranges::any_of(tables, [&](const StoredTable& table) {
    int one = 0;
    sql << "SELECT 1 FROM " << table.name << " LIMIT 1", soci::into(one);
    return sql.got_data();
  });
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

void back_up(Engine& engine, const fs::path& file) {
  if (fs::exists(fs::symlink_status(file))) throw InputError(file.string() + " is there already; name a new file");
  const long long version = version_of(engine);
  if (version == 0) throw InputError(engine.name + ": diecast has stored nothing there; see --data and --database");
  if (version > std::ssize(migrations())) throw InputError(engine.name + " is from a newer diecast; run that one");

  const fs::path folder = fs::absolute(file).parent_path();
  const WorkFolder work(folder);
  if (!engine.copy_to(work.file)) copy_rows(engine, version, work.file, file);
  sync_to_disk(work.file);
  fs::rename(work.file, file);
  sync_to_disk(folder);
}

fs::path restore(Engine& engine, const fs::path& file, const RestoreOptions& options) {
  const WorkFolder work(options.folder);
  const std::unique_ptr<Engine> copy = open_copy(file, work.file);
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
  fs::path replaced;
  engine.write([&](soci::session& sql) {
    if (check_free(sql, options.replace)) replaced = name_for_replaced(options.folder);
  });
  if (!replaced.empty()) back_up(engine, replaced);

  copy->write([&](soci::session& copied) {
    engine.read([&](soci::session& sql) { carry_revocations(sql, copied); });
    if (!options.keep_access) suspend_access(copied);
  });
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
  return replaced;
}

}  // namespace diecast
