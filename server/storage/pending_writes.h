#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "server/storage/database.h"

namespace diecast {

/// The queue behind `Database::write_or_queue`. Thread-safe.
class PendingWrites {
public:
  /// `write` runs a job in a transaction, and throws `DatabaseError`.
  explicit PendingWrites(std::function<void(const Database::Job&)> write) : write_(std::move(write)) {}

  void add(Database::LastingWrite write);

  /// Makes those that can be made now. False if they wait because the database is away. A thread of its own calls this
  /// too, while any wait.
  bool catch_up();

  [[nodiscard]] std::vector<std::string> names() const;

private:
  struct Waiting {
    Database::LastingWrite write;
    std::chrono::steady_clock::time_point due;  ///< Under `catching_up_`.
  };

  [[nodiscard]] std::map<std::string, std::shared_ptr<Waiting>> waiting() const;
  void keep_trying(const std::stop_token& stop);

  const std::function<void(const Database::Job&)> write_;
  std::mutex catching_up_;  // Taken before `mutex_`.
  mutable std::mutex mutex_;
  std::condition_variable_any news_;
  std::map<std::string, std::shared_ptr<Waiting>> waiting_;  // By name.
  std::jthread trier_;                                       // Started by the first.
};

}  // namespace diecast
