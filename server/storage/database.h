#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace soci {
class session;  // NOLINT(readability-identifier-naming)
}

namespace diecast {

/// All that the server keeps between runs, in SQLite or PostgreSQL. Thread-safe, and several processes may share one.
/// Every call may block, and throws `DatabaseError` if the database fails; at once while it is known to be away.
///
/// Jobs see the same in both. A `std::string` comes back with the bytes it went in with, whatever they are. Bind single
/// values, not vectors. A statement that fails ends its job.
class Database {
public:
  using Job = std::function<void(soci::session&)>;

  struct Health {
    bool reachable = true;
    uint64_t outages = 0;
    uint64_t failed_reads = 0;
    uint64_t failed_writes = 0;
  };

  /// Opens the PostgreSQL database at `url`, or if that is empty the SQLite one in `data_folder`, and brings its schema
  /// up to date in one transaction. Throws `InputError` if it is from a newer version of the program.
  explicit Database(const std::filesystem::path& data_folder, const std::string& url = "");
  ~Database();

  /// `job` must not write. It sees one moment throughout, and may run beside other jobs.
  void read(const Job& job);

  /// Runs `job` in one transaction, which is durable on return and rolled back if anything throws. Writes take turns,
  /// among all who share the database, so what `job` has read stays true until it ends: keep it short.
  void write(const Job& job);

  /// Never blocks.
  [[nodiscard]] Health health() const;

  /// For messages. It holds no password.
  [[nodiscard]] const std::string& name() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace diecast
