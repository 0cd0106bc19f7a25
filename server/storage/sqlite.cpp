#include "server/storage/sqlite.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <mutex>
#include <optional>

#include "server/storage/database_error.h"
#include "server/storage/files.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

/// Private even in a folder that is not. SQLite gives its journal the same mode.
void make_private_file(const fs::path& file, bool for_servers = false) {
  const int descriptor = open(file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor >= 0) {
    if (for_servers) hand_over(file);
    close(descriptor);
  } else if (errno != EEXIST) {
    fail_on(file, errno);
  }
}

void connect(soci::session& sql, const fs::path& file) {
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails, where it would end the process.
  // SOCI splits its connection string at blanks, outside double quotes.
  sql.open(*soci::factory_sqlite3(), "timeout=10 db=\"" + file.string() + "\"");
  sql << "PRAGMA foreign_keys = ON";
  // A rollback journal works on NFS. A commit that truncates it is synced; one that deletes it could be undone by a
  // power cut, unless the folder were synced too.
  std::string mode;
  sql << "PRAGMA journal_mode = TRUNCATE", soci::into(mode);
  sql << "PRAGMA synchronous = FULL";
}

DatabaseError::Cause cause_of(const soci::soci_error& error) {
  const auto* failure = dynamic_cast<const soci::sqlite3_soci_error*>(&error);
  const int code = failure != nullptr ? failure->result() & 0xff : SQLITE_OK;
  const bool disk = code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_READONLY || code == SQLITE_CANTOPEN;
  return disk ? DatabaseError::kDiskRefused : DatabaseError::kFailed;
}

/// Shared by all who have a database open. It is on a file of its own, since on NFS it would meet SQLite's locks.
class UsersLock {
public:
  explicit UsersLock(const fs::path& database) {
    const std::string file = database.string() + "-users";
    descriptor_ = open(file.c_str(), O_CREAT | O_RDWR | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (descriptor_ < 0) fail_on(file, errno);
    hand_over(file);
    flock(descriptor_, LOCK_SH);
  }
  UsersLock(const UsersLock&) = delete;
  UsersLock& operator=(const UsersLock&) = delete;
  ~UsersLock() { close(descriptor_); }

  [[nodiscard]] bool make_exclusive() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

private:
  int descriptor_ = -1;
};

class SqliteEngine : public Engine {
public:
  SqliteEngine(const fs::path& file, SqliteUse use) : Engine(file.string()), use_(use) {
    if (use != SqliteUse::kBackup) {
      users_.emplace(file);
      make_private_file(file, use == SqliteUse::kOriginal);
    }
    alone([&] { connect(sql_, file); });
  }

  void read(const Database::Job& job) override { transact("BEGIN", job); }

  /// Takes the lock at once, since a transaction that has read would fail on meeting another writer.
  void write(const Database::Job& job) override { transact("BEGIN IMMEDIATE", job); }

  void before_migrating(long long version) override {
    if (use_ == SqliteUse::kWorkingCopy) return;
    const std::string backup = fmt::format("{}.v{}.backup", name, version);
    const std::string partial = backup + ".partial";
    fs::remove(partial);
    copy_sqlite(name, partial);
    fs::rename(partial, backup);
  }

  bool copy_to(const fs::path& file) override {
    copy_sqlite(name, file);
    return true;
  }

private:
  bool shut_others_out(soci::session& /*sql*/) override { return users_ && users_->make_exclusive(); }

  void alone(const std::function<void()>& work) {
    const std::scoped_lock lock(mutex_);
    try {
      work();
    } catch (const soci::soci_error& error) {
      throw DatabaseError(fmt::format("{}: the database failed: {}", name, in_one_line(error)), cause_of(error));
    }
  }

  void transact(const char* begin, const Database::Job& job) {
    alone([&] {
      sql_ << begin;
      try {
        job(sql_);
        sql_.commit();
      } catch (...) {
        try {
          sql_.rollback();
        } catch (const soci::soci_error&) {  // After some errors SQLite has rolled back by itself.
        }
        throw;
      }
    });
  }

  const SqliteUse use_;
  std::optional<UsersLock> users_;
  std::mutex mutex_;
  soci::session sql_;
};

}  // namespace

std::unique_ptr<Engine> open_sqlite(const fs::path& file, SqliteUse use) {
  return std::make_unique<SqliteEngine>(file, use);
}

void copy_sqlite(const fs::path& from, const fs::path& to) {
  make_private_file(to);
  try {
    // VACUUM cannot run inside a transaction, and copying the file by hand would drop this process's locks on it.
    soci::session reader;
    connect(reader, from);
    reader << "VACUUM INTO :file", soci::use(to.native());
  } catch (const soci::soci_error& error) {
    fs::remove(to);
    throw DatabaseError(fmt::format("{}: it could not be copied: {}", from.string(), in_one_line(error)),
                        cause_of(error));
  }
}

}  // namespace diecast
