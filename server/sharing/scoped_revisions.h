#pragma once

#include <condition_variable>
#include <map>
#include <thread>

#include "server/access/grant.h"
#include "server/chip/residents.h"
#include "server/chip/revision.h"

namespace diecast {

/// The parts of a room's revision that its links open. Each is built when first asked for, one at a time on a thread
/// of its own, and shared by all who have that scope. Thread-safe, and no method blocks.
class ScopedRevisions {
public:
  /// The most scopes in memory at once.
  static constexpr size_t kMaxScopes = 16;

  /// With neither a revision nor a failure, it is being built.
  struct Standing {
    std::shared_ptr<const Revision> revision;
    std::string failure;  ///< A sentence that a guest may read.
    std::string stage = "Preparing";
    double fraction = 0;
  };

  /// `residents` must outlive this. `on_built` is called, with no lock held, when a standing has become final.
  ScopedRevisions(Residents& residents, std::function<void()> on_built);

  Standing find(const std::shared_ptr<const Revision>& whole, const Scope& scope);

  /// Forgets the parts of revisions before `number`, and those that nobody has used for a minute.
  void sweep(uint32_t number);

private:
  using Clock = std::chrono::steady_clock;
  using Key = std::pair<uint32_t, Scope>;

  struct Entry {
    std::shared_ptr<const Revision> whole;  ///< Until building starts.
    Standing standing;
    Clock::time_point used = Clock::now();

    [[nodiscard]] bool idle() const { return !standing.failure.empty() || standing.revision.use_count() == 1; }
  };

  bool make_room();
  void build_all(const std::stop_token& stop);
  Standing build(const Revision& whole, const Key& key);
  template <class Edit>
  void edit(const Key& key, const Edit& change);

  Residents& residents_;
  const std::function<void()> on_built_;
  std::mutex mutex_;
  std::map<Key, Entry> entries_;
  std::condition_variable_any wanted_;
  std::jthread builder_;
};

}  // namespace diecast
