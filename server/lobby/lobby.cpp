#include "server/lobby/lobby.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/diecast.pb.h"
#include "server/access/access.h"
#include "server/access/token.h"
#include "server/lobby/visit.h"
#include "server/review/review_desk.h"
#include "server/sharing/scoped_chip.h"
#include "server/sharing/sharing_routes.h"

namespace diecast {

Lobby::Lobby(Access& access, Options options)
    : access_(access),
      options_(std::move(options)),
      path_(access.path_of(options_.layout_id).value()),
      residents_(*options_.residents),
      room_(access, options_.layout_id),
      freshness_(room_),
      desks_(furnish_room()),
      comparing_(room_, residents_, options_.reading, options_.compare_folder, desks_.markers, [this] { recheck(); }),
      scopes_(residents_, [this] { wake_housekeeper(); }),
      switchboard_(room_.routes),
      housekeeper_([this](const std::stop_token& stop) { keep_house(stop); }) {
  desks_.review->comparing = &comparing_;
}

Desks Lobby::furnish_room() {
  room_.marker_files = options_.marker_files;
  if (in_library()) room_.markers_beside = options_.reading.file;
  room_.fence = options_.reading.fence;
  add_sharing_routes(room_, options_.address, [this] { recheck(); });
  return add_features(room_, residents_);
}

void Lobby::dismiss(const Refusal& refusal) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [visit, link] : visits_) visit->turn_out(refusal);
}

void Lobby::report_progress(std::string_view stage, double fraction) {
  const std::scoped_lock lock(mutex_);
  stage_ = stage;
  fraction_ = fraction;
}

void Lobby::open(std::shared_ptr<const Chip> chip, std::shared_future<std::string> sha256, Encoders encoders) {
  studio_ = std::make_unique<Studio>(std::move(encoders), options_.patience_s);
  swap_in({0, std::move(sha256), std::move(chip)});
}

void Lobby::open(const Chip& chip, Encoders encoders) {
  open({std::shared_ptr<const Chip>(), &chip}, known_hash(hash_of_token(chip.name)), std::move(encoders));
}

void Lobby::fail(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  failure_ = message;
  brief_all();
}

void Lobby::reload(std::shared_ptr<const Chip> chip, const std::string& sha256) {
  swap_in({room_.revision()->number + 1, known_hash(sha256), std::move(chip)});
}

size_t Lobby::viewer_count() {
  const std::scoped_lock lock(mutex_);
  return viewers();
}

size_t Lobby::viewers() const {
  return std::ranges::count_if(visits_, [](const auto& entry) { return !entry.first->is_script(); });
}

void Lobby::swap_in(Revision revision) {
  revision.chip = residents_.add(std::move(revision.chip));
  if (const std::shared_ptr<const Revision> replaced = room_.revision()) comparing_.on_reload(*replaced, revision);
  const auto shared = std::make_shared<const Revision>(std::move(revision));
  {
    // Those whose link ends with the old revision must be gone before features announce the new one.
    const std::scoped_lock lock(mutex_);
    newest_ = shared;
    brief_all();
  }
  room_.set_revision(shared);
  scopes_.sweep(shared->number);
  const std::scoped_lock lock(mutex_);
  revision_ = shared;
  brief_all();
}

void Lobby::admit(Visit& visit, const std::optional<Link>& link) {
  // However many guests have come, their owner must be able to get in and revoke their link.
  constexpr size_t kSeatsKeptForOwners = 4;
  const auto takes_kept_seat = [](const Visit& one) { return one.grant().role == Role::kOwner && !one.is_script(); };
  const std::scoped_lock lock(mutex_);
  const auto owners = std::ranges::count_if(visits_, [&](const auto& other) { return takes_kept_seat(*other.first); });
  const bool kept =
      takes_kept_seat(visit) && std::cmp_less(owners, std::min(kSeatsKeptForOwners, options_.max_viewers));
  if (viewers() >= options_.max_viewers && !kept && !visit.is_script()) {
    throw Refusal(wire::CLOSE_CODE_FULL,
                  fmt::format("The server is full: it takes {} viewer{} at a time (--max-viewers).",
                              options_.max_viewers, options_.max_viewers == 1 ? "" : "s"));
  }
  visits_[&visit] = link;
  brief(visit, link);
  if (visit.seated()) return;
  news_ = true;
  nap_.notify_one();
}

void Lobby::forget(Visit& visit) {
  const std::scoped_lock lock(mutex_);
  visits_.erase(&visit);
}

void Lobby::brief_all() {
  for (const auto& [visit, link] : visits_) brief(*visit, link);
}

/// Tells a visit how things stand.
void Lobby::brief(Visit& visit, const std::optional<Link>& link) {
  const Grant& grant = visit.grant();
  const std::optional<std::string> sha256 = known_sha256();
  const Link::State state = link ? link->state(sha256) : Link::State::kActive;
  if (state != Link::State::kActive) return visit.turn_out({wire::CLOSE_CODE_UNAUTHORIZED, why_closed(state)});
  if (visit.lease_has_lapsed()) {
    return visit.turn_out({wire::CLOSE_CODE_SERVER_ERROR, "The page has not shown that it is still signed in."});
  }
  // The reason may name any cell, so it is only for those to whom every revision of the whole file is open.
  if (failure_) return visit.report_failure(link ? "The server could not read the layout." : *failure_);

  const std::string name = name_within(grant.scope, options_.layout_name);
  if (!revision_ || revision_ != newest_) return visit.report_loading(name, stage_, fraction_);
  if (!grant.revision.empty() && !sha256) return visit.report_loading(name, "Checking the revision", 0);
  const ScopedRevisions::Standing standing = scopes_.find(revision_, grant.scope);
  if (standing.revision) return visit.show(standing.revision);
  if (!standing.failure.empty()) return visit.report_failure(standing.failure);
  visit.report_loading(name, standing.stage, standing.fraction);
}

std::optional<std::string> Lobby::known_sha256() const {
  return newest_ ? newest_->sha256_if_ready() : std::nullopt;
}

void Lobby::wake_housekeeper() {
  const std::scoped_lock lock(mutex_);
  news_ = true;
  nap_.notify_one();
}

void Lobby::keep_house(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kProgressPeriod(100);
  constexpr std::chrono::milliseconds kCheckPeriod(1000);
  auto next_check = std::chrono::steady_clock::now() + kCheckPeriod;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const bool all_seated = std::ranges::all_of(visits_, [](const auto& entry) { return entry.first->seated(); });
    nap_.wait_for(lock, stop, all_seated ? kCheckPeriod : kProgressPeriod, [&] { return std::exchange(news_, false); });
    brief_all();
    if (std::chrono::steady_clock::now() < next_check) continue;
    next_check = std::chrono::steady_clock::now() + kCheckPeriod;
    lock.unlock();
    recheck();
    comparing_.tidy();
    scopes_.sweep(0);
    lock.lock();
  }
}

}  // namespace diecast
