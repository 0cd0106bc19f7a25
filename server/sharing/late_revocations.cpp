#include "server/sharing/late_revocations.h"

#include <spdlog/spdlog.h>

#include "layout/text.h"
#include "protocol/diecast.pb.h"
#include "server/access/audited_links.h"
#include "server/room/room.h"
#include "server/storage/database_error.h"

namespace diecast {

bool LateRevocations::add(const std::string& link_id, const Grant& who) {
  constexpr size_t kMaxIdBytes = 64;
  {
    const std::scoped_lock lock(mutex_);
    if (link_id.empty() || link_id.size() > kMaxIdBytes || waiting_.size() >= Links::kMaxLinks) return false;
    waiting_.emplace(link_id, who);
    if (!storer_.joinable()) storer_ = std::jthread([this](const std::stop_token& stop) { store_all(stop); });
    news_.notify_one();
  }
  for (const std::shared_ptr<Seat>& seat : room_.seats()) {
    if (seat->grant.link_id == link_id)
      seat->peer->close({wire::CLOSE_CODE_UNAUTHORIZED, why_closed(Link::State::kRevoked)});
  }
  return true;
}

/// Asking often costs nothing while the database is known to be away, and leaves a guest next to no time to get back
/// in.
void LateRevocations::store_all(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kPause(20);
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested() && news_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
    const auto [link_id, who] = *waiting_.begin();
    lock.unlock();
    try {
      revoke_link(room_.access, who, room_.layout_id, link_id);
      on_stored_();
      lock.lock();
      waiting_.erase(link_id);
    } catch (const DatabaseError& error) {
      log_failure(error);
      lock.lock();
      news_.wait_for(lock, stop, error.cause == DatabaseError::kAway ? kPause : 500 * kPause, [] { return false; });
    }
  }
  for (const auto& entry : waiting_)
    spdlog::error("The link {} could not be revoked. Revoke it again.", displayable(entry.first));
}

}  // namespace diecast
