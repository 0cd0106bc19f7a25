#pragma once

#include <mutex>
#include <thread>

#include "tests/cluster/rig/library_server.h"

namespace diecast {

/// Comments ten times a second, on a thread of its own. Like a page, it connects again whenever it is cut off, asks for
/// the same view, and sends again the comment that was not acknowledged.
class SteadyReviewer {
public:
  /// Times are on the clock of `now_s`.
  struct Entry {
    double connected_s = 0;
    double loaded_s = 0;
    double pictured_s = 0;
  };

  struct Record {
    std::vector<Entry> entries;             ///< Each connection that got its complete picture.
    std::vector<std::string> acknowledged;  ///< The ids of its comments.
    size_t acknowledged_since_entry = 0;
  };

  SteadyReviewer(Endpoint endpoint, std::string layout_id, std::string credential);

  [[nodiscard]] Record record() const;

  /// Waits until it has come in more than `entries` times, and a comment has been acknowledged since.
  void await_return(size_t entries) const;

private:
  void attend(const std::stop_token& stop);

  const Endpoint endpoint_;
  const std::string layout_id_;
  const std::string credential_;
  std::string unacknowledged_id_;
  mutable std::mutex mutex_;
  Record record_;
  std::jthread thread_;
};

/// The acknowledged comments that somebody who comes in now does not get.
size_t lost_comments(const std::deque<SteadyReviewer>& reviewers, const Endpoint& endpoint,
                     const std::string& layout_id, const std::string& credential);

}  // namespace diecast
