#include "server/review/review_desk.h"

#include <algorithm>

#include "server/access/access.h"
#include "server/base/nap.h"
#include "server/review/area_print.h"
#include "server/review/limits.h"
#include "server/storage/database_error.h"
#include "server/storage/saving.h"

namespace diecast {
namespace {

/// Sends notes to one seat, in events small enough that cursors pass between them.
class Bulletin {
public:
  explicit Bulletin(const Seat& seat) : seat_(seat) {}

  void start_afresh(const Audience& audience) {
    event_.set_first(true);
    wire::ReviewStanding& standing = *event_.mutable_standing();
    standing.set_person(audience.grant.person);
    standing.set_may_write(audience.grant.role >= Role::kReviewer);
    standing.set_is_owner(audience.grant.role == Role::kOwner);
    standing.set_sha256(audience.sha256);
    standing.mutable_revisions()->Add(audience.revisions.begin(), audience.revisions.end());
  }

  void add(wire::Note note) {
    constexpr size_t kEventBytes = 256 << 10;
    if (bytes_ > kEventBytes) {
      event_.set_more(true);
      seat_.tell(std::exchange(event_, {}));
      bytes_ = 0;
    }
    bytes_ += note.ByteSizeLong();
    *event_.add_notes() = std::move(note);
  }

  void finish() {
    if (event_.first() || !event_.notes().empty()) seat_.tell(event_);
  }

private:
  const Seat& seat_;
  wire::NotesChanged event_;
  size_t bytes_ = 0;
};

void await_hash(const Caller& caller) {
  if (caller.revision->sha256.get().empty()) {
    throw CallError(CallError::kStale, "The layout's file has changed, and is about to be reloaded.");
  }
}

bool is_hashed(const Revision& revision) {
  return !revision.sha256_if_ready().value_or("").empty();
}

/// Runs `job` twice a second. Of failures in a row, the first is logged.
void keep_doing(const std::stop_token& stop, const std::function<void()>& job) {
  constexpr std::chrono::milliseconds kPeriod(500);
  for (bool failing = false; nap(stop, kPeriod);) {
    try {
      job();
      failing = false;
    } catch (const std::exception& error) {
      if (!std::exchange(failing, true) && !stop.stop_requested()) log_failure(error, "Comments cannot be read");
    }
  }
}

}  // namespace

ReviewDesk::ReviewDesk(Room& room)
    : room_(room),
      notebook_(room.access.database(), room.layout_id),
      poller_([this](const std::stop_token& stop) { keep_doing(stop, [this] { refresh(); }); }),
      checker_([this](const std::stop_token& stop) { keep_doing(stop, [&] { check_new_areas(stop); }); }) {}

void ReviewDesk::watch(const Caller& caller) {
  await_hash(caller);
  with_notebook([&] {
    note_revision(*caller.revision);
    spread_news();
    if (is_watching(caller)) return;
    const Audience audience = audience_of(*caller.seat, *caller.revision);
    tell_everything(*caller.seat, audience);
    const std::scoped_lock lock(watchers_mutex_);
    watchers_[caller.seat->id] =
        std::make_shared<Watcher>(Watcher{caller.seat, caller.revision, audience.revisions.size(), audience.sides});
  });
  if (std::ranges::count(room_.seats(), caller.seat) == 0) forget(*caller.seat);  // It has left meanwhile.
}

void ReviewDesk::change(const Caller& caller, const wire::NoteChange& change) {
  await_hash(caller);
  with_notebook([&] {
    // The page would give up a change that was refused on the strength of old notes.
    if (!room_.access.database().health().reachable) refuse_to_save({"", DatabaseError::kAway});
    const Grant& grant = caller.seat->grant;
    spend_allowance(grant.person, 1);
    if (!grant.link_id.empty()) spend_allowance("link " + grant.link_id, review_limits::kPeoplesAllowanceOfALink);
    notebook_.change(change, audience_of(*caller.seat, *caller.revision), caller.seat->nameplate.person(),
                     [&](const std::string& sha256) { return whole_chip_of(sha256, grant); });
  });
}

wire::View ReviewDesk::view_of(const Caller& caller, const std::string& note_id) {
  await_hash(caller);
  wire::View view;
  with_notebook([&] {
    const Audience audience = audience_of(*caller.seat, *caller.revision);
    const wire::Note* note = notebook_.find(note_id);
    if (note == nullptr || !audience.covers(*note)) throw CallError(CallError::kInvalid, "That has been deleted.");
    view = audience.shown_view(*note);
  });
  return view;
}

Record ReviewDesk::record_for(const Caller& caller) {
  await_hash(caller);
  refresh();
  check_new_areas(caller.stop);
  Record record;
  with_notebook([&] { record = make_record(caller.chip(), notebook_, audience_of(*caller.seat, *caller.revision)); });
  return record;
}

void ReviewDesk::refresh() {
  const std::shared_ptr<const Revision> revision = room_.revision();
  with_notebook([&] {
    if (revision && is_hashed(*revision)) note_revision(*revision);
  });
}

void ReviewDesk::forget(const Seat& seat) {
  const std::scoped_lock lock(watchers_mutex_);
  watchers_.erase(seat.id);
}

void ReviewDesk::on_revision(const Revision& revision) {
  const std::scoped_lock lock(watchers_mutex_);
  std::erase_if(recent_chips_, [](const auto& recent) { return recent.second.expired(); });
  recent_chips_.emplace_back(revision.sha256, revision.chip);
}

/// A comment that was pinned just before a reload, or offline, is of the revision before. Its flag would say where that
/// one differs, so it takes access to it.
std::shared_ptr<const Chip> ReviewDesk::whole_chip_of(const std::string& sha256, const Grant& grant) const {
  if (const auto newest = room_.revision(); newest->sha256_if_ready() == sha256) return newest->chip;
  if (!grant.sides->get()->has(sha256)) return nullptr;
  const std::scoped_lock lock(watchers_mutex_);
  for (const auto& [hash, chip] : recent_chips_) {
    if (Revision{.sha256 = hash}.sha256_if_ready() == sha256 && !chip.expired()) return chip.lock();
  }
  return nullptr;
}

void ReviewDesk::spend_allowance(const std::string& spender, double people) {
  const auto now = std::chrono::steady_clock::now();
  const double most = people * review_limits::kBurstOfChanges;
  Allowance& left = allowances_.try_emplace(spender, Allowance{most, now}).first->second;
  const std::chrono::duration<double> idle = now - std::exchange(left.counted, now);
  left.changes = std::min(left.changes + (idle.count() * people * review_limits::kChangesPerSecond), most);
  if (left.changes < 1) throw CallError(CallError::kBusy, "Too many changes at once. Wait a moment.");
  left.changes -= 1;
}

bool ReviewDesk::is_watching(const Caller& caller) {
  const std::scoped_lock lock(watchers_mutex_);
  const auto found = watchers_.find(caller.seat->id);
  return found != watchers_.end() && found->second->revision.lock() == caller.revision;
}

void ReviewDesk::with_notebook(const std::function<void()>& job) {
  const std::scoped_lock lock(mutex_);
  try {
    notebook_.refresh();
  } catch (const DatabaseError& error) {  // What is in memory can still be read, and a change will fail by itself.
    if (error.cause != DatabaseError::kAway) throw;
  }
  try {
    job();
  } catch (...) {
    spread_news();
    throw;
  }
  spread_news();
}

void ReviewDesk::spread_news() {
  const Notebook::News news = notebook_.take_news();
  for (const auto& [id, watcher] : watchers()) {
    if (!news.notes.empty() || news.revisions || watcher->sides != watcher->seat->grant.sides->get())
      tell(*watcher, news);
  }
}

void ReviewDesk::tell(Watcher& watcher, const Notebook::News& news) const {
  const std::shared_ptr<const Revision> revision = watcher.seat->revision();
  if (!revision || !is_hashed(*revision)) return;  // Its page watches anew after a reload.
  const Audience audience = audience_of(*watcher.seat, *revision);
  const bool reloaded = std::exchange(watcher.revision, revision).lock() != revision;
  const bool other_sides = std::exchange(watcher.sides, audience.sides) != audience.sides;
  if (reloaded || other_sides || audience.revisions.size() != watcher.revisions) {
    watcher.revisions = audience.revisions.size();
    return tell_everything(*watcher.seat, audience);
  }
  Bulletin bulletin(*watcher.seat);
  for (const auto& [before, after] : news.notes) {
    const bool was_covered = before && audience.covers(*before);
    if (audience.covers(*after)) {
      wire::Note shown = audience.shown(*after);
      // An event that changed nothing would betray a change that they may not see.
      if (was_covered && audience.shown(*before).SerializeAsString() == shown.SerializeAsString()) continue;
      bulletin.add(std::move(shown));
    } else if (was_covered) {
      wire::Note gone;
      gone.set_id(after->id());
      bulletin.add(std::move(gone));
    }
  }
  bulletin.finish();
}

void ReviewDesk::tell_everything(const Seat& seat, const Audience& audience) const {
  Bulletin bulletin(seat);
  bulletin.start_afresh(audience);
  for (const auto& [id, note] : notebook_.notes()) {
    if (audience.covers(*note)) bulletin.add(audience.shown(*note));
  }
  bulletin.finish();
}

void ReviewDesk::note_revision(const Revision& revision) {
  if (unsaved_revision_ == revision.sha256.get()) return;
  try {
    notebook_.add_revision(revision.sha256.get(), main_cell_of(room_.revision()->chip->layout));
  } catch (const CallError&) {  // Reading goes on with a full disk, and the next change tries again.
    if (room_.access.database().health().reachable) unsaved_revision_ = revision.sha256.get();
  }
}

Audience ReviewDesk::audience_of(const Seat& seat, const Revision& revision) const {
  Audience audience(seat.grant, &revision.chip->layout, revision.sha256.get(), notebook_.revisions());
  if (audience.sha256 == checked_sha256_) audience.area_changes = area_changes_;
  audience.renamed = renamed_top_in(revision);
  return audience;
}

std::shared_ptr<const RenamedTop> ReviewDesk::renamed_top_in(const Revision& revision) const {
  const std::shared_ptr<const Revision> whole = room_.revision();
  if (whole->number != revision.number) return std::make_shared<const RenamedTop>();
  const std::pair wanted(whole->number, notebook_.top_cells().size());
  if (std::exchange(renamed_top_of_, wanted) != wanted || !renamed_top_) {
    renamed_top_ = std::make_shared<const RenamedTop>(whole->chip->layout, notebook_.top_cells());
  }
  return renamed_top_;
}

void ReviewDesk::check_new_areas(const std::stop_token& stop) {
  const std::scoped_lock one_at_a_time(checking_);
  const std::shared_ptr<const Revision> revision = room_.revision();
  if (!revision || !is_hashed(*revision)) return;
  std::unique_lock lock(mutex_);
  if (std::exchange(checked_sha256_, revision->sha256.get()) != revision->sha256.get()) {
    area_changes_ = std::make_shared<const AreaChanges>();
  }
  const std::vector<Notebook::NotePointer> comments =
      renamed_top_in(*revision)->updated(unchecked_comments(notebook_, checked_sha256_, *area_changes_));
  if (comments.empty()) return;
  lock.unlock();
  const AreaChanges found = check_areas(*revision->chip, comments, stop);
  lock.lock();
  auto all = std::make_shared<AreaChanges>(*area_changes_);
  all->insert(found.begin(), found.end());
  area_changes_ = std::move(all);
  tell_area_changes(found);
}

void ReviewDesk::tell_area_changes(const AreaChanges& found) const {
  for (const auto& [id, watcher] : watchers()) {
    const std::shared_ptr<const Revision> revision = watcher->seat->revision();
    if (revision != watcher->revision.lock()) continue;  // It will be told everything.
    const Audience audience = audience_of(*watcher->seat, *revision);
    Bulletin bulletin(*watcher->seat);
    for (const auto& [note_id, change] : found) {
      const wire::Note& note = *notebook_.find(note_id);
      if (audience.area_changes && audience.covers(note)) bulletin.add(audience.shown(note));
    }
    bulletin.finish();
  }
}

std::map<uint32_t, std::shared_ptr<ReviewDesk::Watcher>> ReviewDesk::watchers() const {
  const std::scoped_lock lock(watchers_mutex_);
  return watchers_;
}

}  // namespace diecast
