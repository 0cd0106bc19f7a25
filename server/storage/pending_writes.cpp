#include "server/storage/pending_writes.h"

#include "server/storage/database_error.h"

namespace diecast {

using namespace std::chrono_literals;

void PendingWrites::add(Database::LastingWrite write) {
  const auto entry = std::make_shared<Waiting>(Waiting{std::move(write)});
  const std::scoped_lock lock(mutex_);
  waiting_[entry->write.name] = entry;
  if (!trier_.joinable()) trier_ = std::jthread([this](const std::stop_token& stop) { keep_trying(stop); });
  news_.notify_one();
}

bool PendingWrites::catch_up() {
  constexpr auto kRestAfterRefusal = 10s;
  if (const std::scoped_lock lock(mutex_); waiting_.empty()) return true;
  const std::scoped_lock one_at_a_time(catching_up_);
  for (const auto& [name, entry] : waiting()) {
    if (std::chrono::steady_clock::now() < entry->due) continue;
    try {
      write_(entry->write.job);
    } catch (const DatabaseError& error) {
      if (error.cause == DatabaseError::kAway) return false;
      log_failure(error, "Not stored yet: " + name);
      entry->due = std::chrono::steady_clock::now() + kRestAfterRefusal;
      continue;
    }
    if (entry->write.on_stored) entry->write.on_stored();
    const std::scoped_lock lock(mutex_);
    if (waiting_.at(name) == entry) waiting_.erase(name);
  }
  return true;
}

std::vector<std::string> PendingWrites::names() const {
  std::vector<std::string> all;
  for (const auto& [name, entry] : waiting()) all.push_back(name);
  return all;
}

std::map<std::string, std::shared_ptr<PendingWrites::Waiting>> PendingWrites::waiting() const {
  const std::scoped_lock lock(mutex_);
  return waiting_;
}

void PendingWrites::keep_trying(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (news_.wait(lock, stop, [&] { return !waiting_.empty(); }) &&
         !news_.wait_for(lock, stop, 50ms, [&] { return stop.stop_requested(); })) {
    lock.unlock();
    catch_up();
    lock.lock();
  }
}

}  // namespace diecast
