#include "server/storage/sqlite.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <mutex>
#include <system_error>

#include "server/storage/database_error.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

/// Private even in a folder that is not. SQLite gives its journal the same mode.
void make_private_file(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor >= 0) {
    close(descriptor);
  } else if (errno != EEXIST) {
    throw InputError(file.string() + ": " + std::generic_category().message(errno));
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

class SqliteEngine : public Engine {
public:
  explicit SqliteEngine(const fs::path& file) : Engine(file.string()) {
    make_private_file(file);
    alone([&] { connect(sql_, file); });
  }

  void read(const Database::Job& job) override { transact("BEGIN", job); }

  /// Takes the lock at once, since a transaction that has read would fail on meeting another writer.
  void write(const Database::Job& job) override { transact("BEGIN IMMEDIATE", job); }

  void before_migrating(long long version) override {
    const std::string backup = fmt::format("{}.v{}.backup", name, version);
    const std::string partial = backup + ".partial";
    fs::remove(partial);
    make_private_file(partial);
    // VACUUM cannot run inside a transaction, and copying the file by hand would drop this process's locks on it.
    soci::session reader;
    connect(reader, name);
    try {
      reader << "VACUUM INTO :file", soci::use(partial);
    } catch (const soci::soci_error&) {
      fs::remove(partial);
      throw;
    }
    fs::rename(partial, backup);
  }

private:
  void alone(const std::function<void()>& work) {
    const std::scoped_lock lock(mutex_);
    try {
      work();
    } catch (const soci::soci_error& error) {  // Its `what` would list the bound values.
      throw DatabaseError(fmt::format("{}: the database failed: {}", name, error.get_error_message()), cause_of(error));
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

  std::mutex mutex_;
  soci::session sql_;
};

}  // namespace

std::unique_ptr<Engine> open_sqlite(const fs::path& file) {
  return std::make_unique<SqliteEngine>(file);
}

}  // namespace diecast
