#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "server/access/grant.h"

namespace diecast {

class Room;

/// Links that an owner has revoked while the database was away. Thread-safe.
class LateRevocations {
public:
  /// `room` must outlive this. `on_stored` is called, with no lock held, after each has reached the database.
  LateRevocations(Room& room, std::function<void()> on_stored) : room_(room), on_stored_(std::move(on_stored)) {}

  /// Disconnects the link's guests now, and stores the revocation as soon as that works. False if too many are waiting.
  bool add(const std::string& link_id, const Grant& who);

private:
  void store_all(const std::stop_token& stop);

  Room& room_;
  const std::function<void()> on_stored_;
  std::mutex mutex_;
  std::condition_variable_any news_;
  std::map<std::string, Grant> waiting_;  // By link id.
  std::jthread storer_;                   // Started by the first.
};

}  // namespace diecast
