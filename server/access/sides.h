#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <utility>

namespace diecast {

/// What one browser may see a layout compared with: other layouts, by id, and its earlier revisions, by SHA-256.
struct Sides {
  /// The id of the layout on show, as a side of its own.
  static constexpr std::string_view kSelf = "self";

  static bool is_revision(const std::string& id) { return id.size() == 64; }

  [[nodiscard]] bool has(const std::string& id) const {
    return all || id == kSelf || (every_revision && is_revision(id)) || ids.contains(id) ||
           (!folders.empty() && lies_within(id, folders));
  }
  friend bool operator==(const Sides& a, const Sides& b) {
    return std::tie(a.all, a.every_revision, a.ids, a.folders) == std::tie(b.all, b.every_revision, b.ids, b.folders);
  }

  bool all = false;  ///< For whoever reads the data folder itself.
  bool every_revision = false;
  std::set<std::string> ids;
  std::set<std::string>
      folders;  ///< Canonical paths, below which every layout is open. A library's are too many for `ids`.
  std::function<bool(const std::string& id, const std::set<std::string>& folders)> lies_within;  ///< Never blocks.
};

/// The one part of a grant that changes while its connection lasts. Thread-safe.
class CurrentSides {
public:
  [[nodiscard]] std::shared_ptr<const Sides> get() const {
    const std::scoped_lock lock(mutex_);
    return sides_;
  }

  /// False if that is no change, and then `get` gives the same pointer as before.
  bool set(Sides sides) {
    const std::scoped_lock lock(mutex_);
    if (sides == *sides_) return false;
    sides_ = std::make_shared<const Sides>(std::move(sides));
    return true;
  }

private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Sides> sides_ = std::make_shared<const Sides>();
};

}  // namespace diecast
