#pragma once

#include <chrono>
#include <mutex>
#include <thread>

#include "server/review/notebook.h"
#include "server/review/record.h"
#include "server/room/room.h"

namespace diecast {

class Comparing;

/// Keeps a room's notes, and tells each watching seat its share of every change, also of those that other processes
/// make. Thread-safe. Its methods wait for the disk and for the file's hash, and throw `CallError`.
class ReviewDesk {
public:
  explicit ReviewDesk(Room& room);

  void watch(const Caller& caller);
  void change(const Caller& caller, const wire::NoteChange& change);
  wire::View view_of(const Caller& caller, const std::string& note_id);
  Record record_for(const Caller& caller);

  /// Looks for changes now, as it does twice a second.
  void refresh();

  /// These two do not wait for the disk.
  void forget(const Seat& seat);
  void on_revision(const Revision& revision);

  /// For the differences in reports. Set it before anybody is admitted.
  Comparing* comparing = nullptr;

private:
  struct Watcher {
    std::shared_ptr<Seat> seat;
    // What they were shown, and how many revisions they knew of, when last told everything. Under `mutex_`.
    std::weak_ptr<const Revision> revision;
    size_t revisions = 0;
    std::shared_ptr<const Sides> sides;
  };

  struct Allowance {
    double changes = 0;
    std::chrono::steady_clock::time_point counted;
  };

  [[nodiscard]] std::shared_ptr<const Chip> whole_chip_of(const std::string& sha256, const Grant& grant) const;
  void spend_allowance(const std::string& spender, double people);
  bool is_watching(const Caller& caller);
  /// Locks the notebook, brings it up to date, and spreads the news of that and of `job`, even if it throws.
  void with_notebook(const std::function<void()>& job);
  void spread_news();
  void tell(Watcher& watcher, const Notebook::News& news) const;
  void tell_everything(const Seat& seat, const Audience& audience) const;
  void note_revision(const Revision& revision);
  [[nodiscard]] Audience audience_of(const Seat& seat, const Revision& revision) const;
  /// For that revision, or a scope's copy of it. Empty once the room has a newer one.
  [[nodiscard]] std::shared_ptr<const RenamedTop> renamed_top_in(const Revision& revision) const;
  /// Finds out whose areas have changed in the room's revision, and tells. Takes as long as that does, without
  /// `mutex_`.
  void check_new_areas(const std::stop_token& stop);
  void tell_area_changes(const AreaChanges& found) const;
  [[nodiscard]] std::map<uint32_t, std::shared_ptr<Watcher>> watchers() const;

  Room& room_;
  std::mutex mutex_;
  Notebook notebook_;
  std::map<std::string, Allowance> allowances_;  ///< Of people and of links.
  std::string unsaved_revision_;
  mutable std::shared_ptr<const RenamedTop> renamed_top_;  ///< The last that was asked for,
  mutable std::pair<uint32_t, size_t> renamed_top_of_;     ///< with its revision's number and the count of names.
  std::mutex checking_;                                    ///< Taken before `mutex_`.
  std::string checked_sha256_;
  std::shared_ptr<const AreaChanges> area_changes_ = std::make_shared<const AreaChanges>();  ///< In that revision.
  mutable std::mutex watchers_mutex_;
  std::map<uint32_t, std::shared_ptr<Watcher>> watchers_;  ///< By seat.
  std::vector<std::pair<std::shared_future<std::string>, std::weak_ptr<const Chip>>>
      recent_chips_;  ///< Under that lock too.
  std::jthread poller_;
  std::jthread checker_;
};

}  // namespace diecast
