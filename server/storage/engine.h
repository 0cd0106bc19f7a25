#pragma once

#include "server/storage/database.h"

namespace soci {
class soci_error;  // NOLINT(readability-identifier-naming)
}

namespace diecast {

/// SQLite or PostgreSQL, whatever the schema. It keeps the promises of `Database`.
class Engine {
public:
  explicit Engine(std::string name) : name(std::move(name)) {}
  virtual ~Engine() = default;

  virtual void read(const Database::Job& job) = 0;
  virtual void write(const Database::Job& job) = 0;

  /// Called inside the write that is about to take the schema on from `version`.
  virtual void before_migrating(long long /*version*/) {}

  /// Makes `file` a SQLite copy of the database, if there is a quicker way than row by row.
  virtual bool copy_to(const std::filesystem::path& /*file*/) { return false; }

  /// Throws `InputError` if another engine has the database open, since a server would go on with what it remembers.
  /// Otherwise none can open it until the write, of which `sql` is the session, has ended.
  void claim(soci::session& sql);

  [[nodiscard]] virtual bool reachable() const { return true; }
  [[nodiscard]] virtual uint64_t outages() const { return 0; }

  const std::string name;

private:
  virtual bool shut_others_out(soci::session& sql) = 0;
};

/// As `Database` chooses.
std::unique_ptr<Engine> open_engine(const std::filesystem::path& data_folder, const std::string& url);

/// Without the bound values, which its `what` would list.
std::string in_one_line(const soci::soci_error& error);

}  // namespace diecast
