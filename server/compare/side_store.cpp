#include "server/compare/side_store.h"

#include <spdlog/spdlog.h>

#include <boost/algorithm/string/replace.hpp>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/link.h"
#include "server/access/token.h"
#include "server/catalogue/catalogue.h"
#include "server/sharing/scoped_chip.h"

namespace diecast {

void SideStore::keep_previous(const Revision& replaced, const Chip& next) {
  {
    const std::scoped_lock lock(mutex_);
    previous_ = {.why_none =
                     "The version before the last reload could not be kept: there is too little memory for "
                     "both. --max-memory raises the limit."};
    previous_chip_.reset();
    std::erase_if(entries_, [](const auto& entry) { return Sides::is_revision(std::get<0>(entry.first)); });
  }
  if (spare_bytes() < next.renderer->scene_bytes()) {
    spdlog::warn("The version before this reload is not kept for comparing: there is too little memory");
    return;
  }
  // A file that was overwritten before it had been hashed still needs a name.
  const std::string& sha256 = replaced.sha256.get();
  const std::string id = sha256.empty() ? hash_of_token(random_token()) : sha256;
  const std::scoped_lock lock(mutex_);
  previous_ = {Side{.kind = Side::Kind::kPrevious, .id = id, .changed_unix_s = unix_now_s()}, ""};
  previous_chip_ = replaced.chip;
}

SideStore::Previous SideStore::previous() const {
  const std::scoped_lock lock(mutex_);
  return previous_;
}

std::shared_ptr<const Chip> SideStore::open(const Side& side, const Scope& scope, const Progress& progress) {
  const std::scoped_lock turn(opening_);
  if (scope.whole()) return whole(side, progress);
  return find_or_make({side.id, side.stamp, scope}, [&] {
    std::shared_ptr<const Chip> chip;
    try {
      chip = whole(side, progress);
      if (scope.cell.empty() || chip->layout.find_cell(scope.cell))
        return open_part(residents_, *chip, scope, progress);
    } catch (const InputError& error) {
      // The message may name what lies outside the scope.
      spdlog::error("The other side of a comparison could not be prepared: {}", error.what());
      throw InputError("The server could not prepare the other side. Its log says why.");
    }
    throw InputError(fmt::format("This link is for the cell {}, which the other side lacks.", in_quotes(scope.cell)));
  });
}

void SideStore::sweep() {
  forget_idle_since(Clock::now() - std::chrono::minutes(1));
}

bool SideStore::holds_much() const {
  constexpr uint64_t kMuchBytes = 512 << 20;
  const std::scoped_lock lock(mutex_);
  uint64_t bytes = previous_chip_ ? previous_chip_->renderer->scene_bytes() : 0;
  for (const auto& [key, entry] : entries_) bytes += entry.chip->renderer->scene_bytes();
  return bytes > kMuchBytes;
}

bool SideStore::give_way() {
  std::vector<std::weak_ptr<const Chip>> chips;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, entry] : std::exchange(entries_, {})) chips.push_back(entry.chip);
    if (previous_chip_) {
      chips.push_back(std::exchange(previous_chip_, nullptr));
      previous_ = {.why_none = "The version before the last reload had to make room in memory for a newer file."};
    }
  }
  if (chips.empty()) return false;
  on_giving_way();
  residents_.await_release(chips, std::chrono::seconds(5));
  return true;
}

std::shared_ptr<const Chip> SideStore::find_or_make(const Key& key,
                                                    const std::function<std::shared_ptr<const Chip>()>& make) {
  std::unique_lock lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second.chip;
  lock.unlock();
  std::shared_ptr<const Chip> chip = make();
  lock.lock();
  entries_[key] = {chip};
  return chip;
}

std::shared_ptr<const Chip> SideStore::whole(const Side& side, const Progress& progress) {
  if (side.is_file()) return find_or_make({side.id, side.stamp, {}}, [&] { return read(side, progress); });
  const std::scoped_lock lock(mutex_);
  if (!previous_.side || previous_.side->id != side.id) throw InputError("That version is no longer kept.");
  return previous_chip_;
}

std::shared_ptr<const Chip> SideStore::read(const Side& side, const Progress& progress) {
  forget_idle_since(Clock::now());
  ChipOptions options = reading_;
  options.file = side.path;
  options.top.clear();
  // The files that a library was given by name may lie anywhere, and its other layouts only within its folders.
  if (library != nullptr) options.fence = library->fence().encloses(side.path) ? library->fence() : Fence();
  options.threads = 0;
  const std::string name = displayable(side.path.filename().native());
  constexpr int kTries = 3;
  for (int tries = 0; tries < kTries; ++tries) {
    const FileVersion::Stamp stamp = FileVersion(side.path).stamp();
    try {
      std::shared_ptr<const Chip> chip = residents_.open(options, progress);
      if (FileVersion(side.path).stamp() == stamp) return chip;
    } catch (const InputError& error) {
      if (FileVersion(side.path).stamp() != stamp) continue;
      // Guests are not told the server's paths.
      throw InputError(boost::replace_all_copy(displayable(error.what()), displayable(options.file), name));
    }
  }
  throw InputError(name + " kept changing while it was being read. Try again once it is complete.");
}

void SideStore::forget_idle_since(Clock::time_point time) {
  const std::scoped_lock lock(mutex_);
  for (auto& [key, entry] : entries_) {
    if (entry.chip.use_count() > 1) entry.used = Clock::now();
  }
  std::erase_if(entries_, [&](const auto& entry) { return entry.second.used < time; });
}

}  // namespace diecast
