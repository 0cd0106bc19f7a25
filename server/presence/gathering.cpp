#include "server/presence/gathering.h"

#include <cmath>

#include "layout/text.h"
#include "server/base/call_error.h"
#include "server/presence/following.h"
#include "server/presence/news.h"
#include "server/presence/visibility.h"
#include "server/stream/studio.h"

namespace diecast {
namespace {

constexpr double kNewsPeriodS = 0.01;
constexpr double kCameraPeriodS = 0.2;  // For minimaps.
constexpr double kSummonsPeriodS = 2;
constexpr size_t kMaxLeadBytes = 64 << 10;
constexpr size_t kMaxLeavers = 256;  // That a stalled listener has yet to hear of.

std::string top_cell_of(const Screen::Showing& showing) {
  if (!showing.wishes.subject || !showing.revision->chip->top) return "";
  return displayable(showing.revision->chip->layout.cells[showing.wishes.subject->top_cell].name);
}

/// Whether the same shared frames suit both.
bool same_needs(const Wishes& a, const Wishes& b) {
  return a.subject == b.subject && a.key_requests == b.key_requests && a.hidden == b.hidden &&
         a.camera.value_or(Camera()).viewport.same_size(b.camera.value_or(Camera()).viewport);
}

}  // namespace

Gathering::Gathering() : teller_([this](const std::stop_token& stop) { tell_everybody(stop); }) {}

wire::Member Gathering::introduce(const std::shared_ptr<Seat>& seat, std::string_view name) {
  if (seat->grant.user.empty()) seat->nameplate.rename(name);  // Who has signed in is named by the proxy.
  std::unique_lock lock(mutex_);
  const Moment now = change();
  if (!attendees_.contains(seat->id)) {
    choose_colour(*seat);
    attendees_.emplace(seat->id, Attendee{.seat = seat, .leader_changed = now});
    lock.unlock();
    seat->screen.watch([this, id = seat->id](const Screen::Showing& showing) { on_showing(id, showing); });
    lock.lock();
  }
  Attendee& attendee = attendee_at(*seat);
  attendee.member_changed = change();
  return member_for(attendee, attendee);
}

void Gathering::point(const Seat& seat, const wire::Pointer& pointer) {
  if (!std::isfinite(pointer.x()) || !std::isfinite(pointer.y()) || !std::isfinite(pointer.height())) {
    throw CallError(CallError::kInvalid, "A pointer's place must be finite.");
  }
  if (pointer.laser() && seat.grant.role < Role::kReviewer) {
    throw CallError(CallError::kForbidden, "This link is for viewing only.");
  }
  const std::scoped_lock lock(mutex_);
  Attendee& attendee = attendee_at(seat);
  attendee.pointer.set_seat(seat.id);
  attendee.pointer.set_shown(pointer.shown());
  attendee.pointer.set_x(pointer.x());
  attendee.pointer.set_y(pointer.y());
  attendee.pointer.set_laser(pointer.laser());
  attendee.pointer.clear_height();
  if (pointer.has_height()) attendee.pointer.set_height(pointer.height());
  attendee.pointer_changed = change();
}

void Gathering::follow(const Seat& seat, uint32_t leader) {
  const std::scoped_lock lock(mutex_);
  Attendee& attendee = attendee_at(seat);
  if (leader == seat.id) throw CallError(CallError::kInvalid, "Nobody can follow themselves.");
  if (leader != 0) {
    const auto chosen = attendees_.find(leader);
    if (chosen == attendees_.end()) throw CallError(CallError::kInvalid, "That person has left.");
    if (trails(attendees_, chosen->second, seat.id)) set_follows(chosen->second, 0);
  }
  set_follows(attendee, leader);
  find_leaders(attendees_, change());
}

void Gathering::guide(const Seat& seat, wire::Lead lead) {
  if (lead.ByteSizeLong() > kMaxLeadBytes) {
    throw CallError(CallError::kInvalid, "This view holds too much for followers to mirror: the limit is 64 KiB.");
  }
  lead.mutable_view()->clear_box();
  lead.mutable_view()->clear_orientation();
  const std::scoped_lock lock(mutex_);
  Attendee& attendee = attendee_at(seat);
  attendee.lead = std::move(lead);
  attendee.lead_changed = change();
}

void Gathering::summon(const Seat& seat) {
  const std::scoped_lock lock(mutex_);
  Attendee& presenter = attendee_at(seat);
  if (now_s() < last_summons_s_ + kSummonsPeriodS) {
    throw CallError(CallError::kBusy, "The room was summoned a moment ago.");
  }
  last_summons_s_ = now_s();
  set_follows(presenter, 0);
  find_leaders(attendees_, change());
  for (auto& [id, attendee] : attendees_) {
    if (id != seat.id && within_reach(attendee, presenter)) attendee.listening.summoner = seat.id;
  }
}

void Gathering::confirm(const Seat& seat, uint32_t number) {
  const std::scoped_lock lock(mutex_);
  Attendee::Listening& listening = attendee_at(seat).listening;
  listening.confirmed = std::clamp(number, listening.confirmed, listening.sent);
  if (listening.told == now_) return;
  news_ = true;
  changed_.notify_one();
}

void Gathering::leave(const Seat& seat) {
  Attendees::node_type leaver;  // It may hold the last reference to a revision, which is slow to free.
  const std::scoped_lock lock(mutex_);
  leaver = attendees_.extract(seat.id);
  if (!leaver) return;
  tune_out(leaver.mapped());
  for (auto& [id, attendee] : attendees_) {
    if (attendee.follows == seat.id) set_follows(attendee, 0);
    attendee.listening.left.push_back(seat.id);
    if (attendee.listening.left.size() <= kMaxLeavers) continue;
    attendee.listening.left.clear();
    attendee.listening.told = 0;
  }
  find_leaders(attendees_, change());
}

void Gathering::on_showing(uint32_t seat, const Screen::Showing& showing) {
  Screen::Showing before;
  const std::scoped_lock lock(mutex_);
  const auto found = attendees_.find(seat);
  if (found == attendees_.end()) return;
  Attendee& attendee = found->second;
  before = std::exchange(attendee.showing, showing);
  const Wishes& wishes = showing.wishes;
  const bool had_camera = attendee.camera.has_value();

  bool moved = showing.revision != before.revision;
  if (moved) attendee.lead.reset();
  if (moved || wishes.subject != before.wishes.subject) {
    std::string top_cell = top_cell_of(showing);
    moved = moved || top_cell != attendee.top_cell;
    if (moved) move_to(attendee, std::move(top_cell));
    // Followers with a narrower scope are told of hidden cells from the subject.
    if (moved || (before.wishes.subject && wishes.subject->filter != before.wishes.subject->filter)) {
      attendee.lead_changed = change();
    }
  }
  if (wishes.hidden != before.wishes.hidden) attendee.member_changed = change();
  if (wishes.camera && wishes.camera != before.wishes.camera) take_camera(attendee);
  if (moved || had_camera != attendee.camera.has_value()) tune_followers_in(attendees_, attendee);
  if (moved || !same_needs(wishes, before.wishes)) tune_in(attendees_, attendee);
}

void Gathering::tell_everybody(const std::stop_token& stop) {
  double next_cameras_s = 0;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return news_ || cameras_unposted_; }) && !stop.stop_requested()) {
    changed_.wait_until(lock, stop, time_point_at(next_cameras_s), [&] { return news_; });
    const double started_s = now_s();
    if (cameras_unposted_ && started_s >= next_cameras_s) {
      const Moment now = change();
      for (auto& [id, attendee] : attendees_) {
        if (attendee.camera_changed > attendee.camera_posted) attendee.camera_posted = now;
      }
      cameras_unposted_ = false;
      next_cameras_s = started_s + kCameraPeriodS;
    }
    news_ = false;
    for (auto& [id, attendee] : attendees_) send_news(attendee, attendees_, now_);
    lock.unlock();
    std::this_thread::sleep_until(time_point_at(started_s + kNewsPeriodS));
    lock.lock();
  }
}

Attendee& Gathering::attendee_at(const Seat& seat) {
  const auto found = attendees_.find(seat.id);
  if (found == attendees_.end()) throw CallError(CallError::kInvalid, "This connection has not introduced itself.");
  return found->second;
}

/// One person keeps one colour in all their tabs.
void Gathering::choose_colour(Seat& seat) const {
  std::vector<uint32_t> taken;
  for (const auto& [id, attendee] : attendees_) {
    taken.push_back(attendee.seat->nameplate.person().colour());
    if (attendee.seat->grant.person == seat.grant.person) return seat.nameplate.set_colour(taken.back());
  }
  seat.nameplate.choose_colour(taken);
}

/// Its camera and pointer are in the coordinates of the place that it has left, which others may have no right to.
void Gathering::move_to(Attendee& attendee, std::string top_cell) {
  attendee.top_cell = std::move(top_cell);
  attendee.top_cell_in.clear();
  attendee.camera.reset();
  attendee.broadcasts.clear();
  attendee.pointer.Clear();
  attendee.pointer_changed = 0;
  attendee.member_changed = change();
  attendee.listening.told = 0;
}

void Gathering::take_camera(Attendee& attendee) {
  attendee.camera = attendee.showing.wishes.camera;
  if (attendee.follows != 0) return;
  aim_broadcasts(attendee);
  const auto follows_it = [&](const auto& entry) { return entry.second.leader == attendee.seat->id; };
  attendee.camera_changed = std::ranges::any_of(attendees_, follows_it) ? change() : ++now_;
  if (!std::exchange(cameras_unposted_, true)) changed_.notify_one();
}

void Gathering::set_follows(Attendee& attendee, uint32_t seat) {
  if (std::exchange(attendee.follows, seat) == seat) return;
  attendee.member_changed = attendee.camera_changed = attendee.camera_posted = change();
}

Moment Gathering::change() {
  if (!std::exchange(news_, true)) changed_.notify_one();
  return ++now_;
}

}  // namespace diecast
