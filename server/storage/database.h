#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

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

  /// A write that must not be given up.
  struct LastingWrite {
    std::string name;  ///< For the log, such as "the revocation of link 0a1b". It replaces a queued one of that name.
    Job job;           ///< It may run twice, if the answer to its commit is lost.
    std::function<void()> on_stored;  ///< May be empty. It must not use the database.
  };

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

  /// Writes now or, if that fails, as soon as it can; after an outage, before any other job. It never throws
  /// `DatabaseError`. The queue is in memory.
  void write_or_queue(LastingWrite lasting);

  /// The names of those that wait. This and the next never block.
  [[nodiscard]] std::vector<std::string> queued_writes() const;
  [[nodiscard]] Health health() const;

  /// For messages. It holds no password.
  [[nodiscard]] const std::string& name() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace diecast
