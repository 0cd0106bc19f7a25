#include "server/site/lobby.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "layout/error.h"
#include "protocol/diecast.pb.h"
#include "server/access/access.h"
#include "server/access/token.h"
#include "server/sharing/scoped_chip.h"
#include "server/sharing/sharing_routes.h"
#include "server/site/features.h"
#include "server/site/visit.h"

namespace diecast {

Lobby::Lobby(Access& access, Options options)
    : access_(access),
      options_(std::move(options)),
      residents_(*options_.residents),
      room_(access, options_.layout_id),
      freshness_(room_),
      comparing_(room_, residents_, options_.reading, options_.compare_folder, furnish_room(),
                 [this] { recheck_sides(); }),
      scopes_(residents_, [this] { wake_housekeeper(); }),
      switchboard_(room_.routes),
      housekeeper_([this](const std::stop_token& stop) { keep_house(stop); }) {}

std::shared_ptr<MarkerDesk> Lobby::furnish_room() {
  room_.marker_files = options_.marker_files;
  if (options_.in_library) room_.markers_beside = options_.reading.file;
  room_.fence = options_.reading.fence;
  add_sharing_routes(room_, options_.address, [this] { recheck(); });
  return add_features(room_);
}

Admission Lobby::check(const Applicant& applicant) {
  const Passes passes = access_.passes(applicant, options_.layout_id);
  std::unique_lock lock(mutex_);
  Admission admission = choose_pass(passes, applicant.link_id, known_sha256());
  lock.unlock();
  if (admission.grant) admission.grant->sides->set(comparing_.sides_of(*admission.grant));
  return admission;
}

std::unique_ptr<Conversation> Lobby::converse(Applicant applicant, std::shared_ptr<Peer> peer) {
  return std::make_unique<Visit>(*this, std::move(applicant), std::move(peer));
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

void Lobby::open(std::shared_ptr<const Chip> chip, std::shared_future<std::string> sha256,
                 std::vector<EncoderRow> encoders) {
  studio_ = std::make_unique<Studio>(std::move(encoders), options_.patience_s);
  swap_in({0, std::move(sha256), std::move(chip)});
}

void Lobby::open(const Chip& chip, std::vector<EncoderRow> encoders) {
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
  return visits_.size();
}

void Lobby::swap_in(Revision revision) {
  residents_.add(revision.chip);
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
  const std::scoped_lock lock(mutex_);
  const auto owners = std::ranges::count_if(visits_, [](const auto& other) { return !other.second; });
  const bool kept = !link && std::cmp_less(owners, std::min(kSeatsKeptForOwners, options_.max_viewers));
  if (visits_.size() >= options_.max_viewers && !kept) {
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
    recheck_sides();
    comparing_.tidy();
    scopes_.sweep(0);
    residents_.sweep();
    lock.lock();
  }
}

/// Another process may have revoked a link or a browser, so only the database can tell.
void Lobby::recheck() {
  std::map<std::string, Passes> held;  // By person.
  std::unique_lock lock(mutex_);
  const uint32_t last_seat_id = last_seat_id_;
  for (const auto& [visit, link] : visits_) held[visit->grant().person];
  lock.unlock();
  try {
    for (auto& [person, passes] : held) passes = access_.passes_of_person(person, options_.layout_id);
  } catch (const InputError& error) {
    spdlog::error("{}", error.what());
    return;
  }
  lock.lock();
  for (auto& [visit, link] : visits_) {
    const auto passes = held.find(visit->grant().person);
    if (passes == held.end() || visit->seat_id() > last_seat_id) continue;  // It knows better than what was read.
    const auto fresh = std::ranges::find(passes->second.links, visit->grant().link_id, &Link::id);
    if (fresh != passes->second.links.end()) {
      link = *fresh;
      brief(*visit, link);
    } else if (link || !passes->second.owner) {
      visit->turn_out({wire::CLOSE_CODE_UNAUTHORIZED, Admission().why_not()});
    }
  }
}

/// One who loses a side is sent away to connect again, so that no picture, marker or file of it is left within reach.
void Lobby::recheck_sides() {
  const std::scoped_lock in_order(sides_mutex_);
  const auto holder = [](const Grant& grant) { return std::pair(grant.person, grant.link_id); };
  std::map<std::pair<std::string, std::string>, std::pair<Grant, Sides>> held;
  std::unique_lock lock(mutex_);
  const uint32_t last_seat_id = last_seat_id_;
  for (const auto& [visit, link] : visits_) held.try_emplace(holder(visit->grant()), visit->grant(), Sides());
  lock.unlock();
  try {
    for (auto& [key, entry] : held) entry.second = comparing_.sides_of(entry.first);
  } catch (const InputError& error) {
    spdlog::error("{}", error.what());
    return;
  }
  std::set<uint32_t> gainers;
  lock.lock();
  for (const auto& [visit, link] : visits_) {
    const auto found = held.find(holder(visit->grant()));
    if (found == held.end() || visit->seat_id() > last_seat_id) continue;
    const Sides& sides = found->second.second;
    const bool lost = !std::ranges::includes(sides.ids, visit->grant().sides->get()->ids);
    if (!visit->grant().sides->set(sides)) continue;
    if (lost) {
      visit->turn_out({wire::CLOSE_CODE_SERVER_ERROR, "Access to the other side of a comparison has ended."});
    } else {
      gainers.insert(visit->seat_id());
    }
  }
  lock.unlock();
  for (const std::shared_ptr<Seat>& seat : room_.seats()) {
    if (gainers.contains(seat->id)) announce_sides(*seat);
  }
}

}  // namespace diecast
