#include "server/lobby/freshness.h"

#include "layout/text.h"
#include "protocol/reload.pb.h"
#include "server/room/room.h"

namespace diecast {

Freshness::Freshness(Room& room) : room_(room) {
  room.routes.add<wire::FreshnessRequest>(Role::kViewer, Lane::kAtOnce, [this](const Caller& caller, const auto&) {
    const std::scoped_lock lock(mutex_);
    tell(*caller.seat);
    return wire::FreshnessSent();
  });
  room.routes.add<wire::PinRevisionRequest>(Role::kOwner, Lane::kAtOnce, [this](const Caller&, const auto& request) {
    const std::scoped_lock lock(mutex_);
    pinned_ = request.pinned();
    tell_all();
    return wire::FreshnessSent();
  });
}

void Freshness::set(State state, const std::string& detail, double fraction) {
  const std::scoped_lock lock(mutex_);
  if (state == state_ && detail == detail_ && fraction == fraction_) return;
  state_ = state;
  detail_ = detail;
  fraction_ = fraction;
  tell_all();
}

bool Freshness::pinned() const {
  const std::scoped_lock lock(mutex_);
  return pinned_;
}

void Freshness::set_handled(const FileVersion::Stamp& stamp) {
  const std::scoped_lock lock(mutex_);
  handled_ = stamp;
}

bool Freshness::is_behind(const std::filesystem::path& file) const {
  const FileVersion now(file);
  const std::scoped_lock lock(mutex_);
  return handled_ && handled_ != now.stamp();
}

std::string Freshness::failure() const {
  const std::scoped_lock lock(mutex_);
  return state_ == State::kFailed ? detail_ : "";
}

void Freshness::tell(const Seat& seat) const {
  wire::Freshness event;
  event.set_state(static_cast<wire::Freshness::State>(state_));
  event.set_pinned(pinned_);
  event.set_fraction(static_cast<float>(fraction_));
  // A reader's complaint names cells of the new file, which only a link for all of every revision opens.
  const Grant& grant = seat.grant;
  if (grant.scope.whole() && grant.revision.empty()) event.set_detail(displayable(detail_));
  seat.tell(event);
}

void Freshness::tell_all() const {
  for (const std::shared_ptr<Seat>& seat : room_.seats()) tell(*seat);
}

}  // namespace diecast
