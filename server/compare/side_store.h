#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "server/chip/residents.h"
#include "server/chip/revision.h"
#include "server/compare/side.h"
#include "server/compare/side_rights.h"

namespace diecast {

class Catalogue;

/// The chips that a room has in memory only to compare with: the version before the last reload, other layouts, and the
/// parts of both that scopes open. All count against the room's memory. Thread-safe.
class SideStore {
public:
  struct Previous {
    std::optional<Side> side;
    std::string why_none = "The file has not been reloaded since the server started.";
  };

  /// Other files are read as `reading` says. `residents` must outlive this.
  SideStore(Residents& residents, ChipOptions reading) : residents_(residents), reading_(std::move(reading)) {}

  /// Keeps `replaced` as the previous version, if that leaves memory to compare in. `next` must be a resident.
  void keep_previous(const Revision& replaced, const Chip& next);
  [[nodiscard]] Previous previous() const;

  /// What `scope` opens of a side other than the layout itself. Takes as long as loading does, and callers take
  /// turns. Throws `InputError` with a sentence that all who have the scope may read, and whatever
  /// `progress` throws.
  std::shared_ptr<const Chip> open(const Side& side, const Scope& scope, const Progress& progress);

  /// Forgets what nobody has used for a minute, but for the previous version.
  void sweep();

  /// Whether it holds a scene that a GPU might not fit beside two revisions.
  [[nodiscard]] bool holds_much() const;

  /// Forgets every chip, to make room for a reload, and waits a little for their users to let go. False if there was
  /// none.
  bool give_way();

  /// What a comparison may take now.
  [[nodiscard]] uint64_t spare_bytes() const { return memory_limit_bytes(residents_.limits_for_another()); }

  /// Must stop the users of every chip. Set it before any other thread comes.
  std::function<void()> on_giving_way;
  /// In a library, where all other layouts come from. Set it before anybody is admitted.
  Catalogue* library = nullptr;

private:
  using Clock = std::chrono::steady_clock;
  using Key = std::tuple<std::string, FileVersion::Stamp, Scope>;

  struct Entry {
    std::shared_ptr<const Chip> chip;
    Clock::time_point used = Clock::now();
  };

  std::shared_ptr<const Chip> find_or_make(const Key& key, const std::function<std::shared_ptr<const Chip>()>& make);
  std::shared_ptr<const Chip> whole(const Side& side, const Progress& progress);
  std::shared_ptr<const Chip> read(const Side& side, const Progress& progress);
  void forget_idle_since(Clock::time_point time);

  Residents& residents_;
  const ChipOptions reading_;
  std::mutex opening_;
  mutable std::mutex mutex_;
  Previous previous_;
  std::shared_ptr<const Chip> previous_chip_;
  std::map<Key, Entry> entries_;
};

}  // namespace diecast
