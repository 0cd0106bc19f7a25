#include "server/sharing/scoped_revisions.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "layout/text.h"
#include "server/sharing/scoped_chip.h"

namespace diecast {

ScopedRevisions::ScopedRevisions(Residents& residents, std::function<void()> on_built)
    : residents_(residents),
      on_built_(std::move(on_built)),
      builder_([this](const std::stop_token& stop) { build_all(stop); }) {}

ScopedRevisions::Standing ScopedRevisions::find(const std::shared_ptr<const Revision>& whole, const Scope& scope) {
  if (scope.whole()) return {whole};
  const Key key(whole->number, scope);
  const std::scoped_lock lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second.standing;
  if (!make_room()) {
    return {.failure = fmt::format("The server shows {} parts of a layout at a time. Try again later.", kMaxScopes)};
  }
  entries_[key].whole = whole;
  wanted_.notify_one();
  return {};
}

void ScopedRevisions::sweep(uint32_t number) {
  const std::scoped_lock lock(mutex_);
  for (auto& [key, entry] : entries_) {
    if (!entry.idle()) entry.used = Clock::now();
  }
  std::erase_if(entries_, [&](const auto& item) {
    return item.first.first < number || item.second.used < Clock::now() - std::chrono::minutes(1);
  });
}

bool ScopedRevisions::make_room() {
  if (entries_.size() < kMaxScopes) return true;
  const auto oldest = std::ranges::min_element(
      entries_, {}, [](const auto& item) { return std::pair(!item.second.idle(), item.second.used); });
  if (!oldest->second.idle()) return false;
  entries_.erase(oldest);
  return true;
}

template <class Edit>
void ScopedRevisions::edit(const Key& key, const Edit& change) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) change(found->second.standing);
}

void ScopedRevisions::build_all(const std::stop_token& stop) {
  const auto waits = [](const auto& item) { return item.second.whole != nullptr; };
  std::unique_lock lock(mutex_);
  while (wanted_.wait(lock, stop, [&] { return std::ranges::any_of(entries_, waits); }) && !stop.stop_requested()) {
    const auto next = std::ranges::find_if(entries_, waits);
    const Key key = next->first;
    const std::shared_ptr<const Revision> whole = std::move(next->second.whole);
    lock.unlock();
    const Standing built = build(*whole, key);
    edit(key, [&](Standing& standing) { standing = built; });
    on_built_();
    lock.lock();
  }
}

ScopedRevisions::Standing ScopedRevisions::build(const Revision& whole, const Key& key) {
  const Scope& scope = key.second;
  if (!scope.cell.empty() && !whole.chip->layout.find_cell(scope.cell)) {
    return {.failure =
                fmt::format("This link is for the cell {}, which the layout no longer has.", in_quotes(scope.cell))};
  }
  const Progress report = [&](std::string_view stage, double fraction) {
    edit(key, [&](Standing& standing) { standing = {.stage = std::string(stage), .fraction = fraction}; });
  };
  try {
    const std::shared_ptr<const Chip> chip = open_part(residents_, *whole.chip, scope, report);
    return {std::make_shared<const Revision>(Revision{whole.number, whole.sha256, chip})};
  } catch (const std::exception& error) {
    spdlog::error("The part of the layout that a link opens could not be prepared: {}", error.what());
    return {.failure = "The server could not prepare this part of the layout. Its log says why."};
  }
}

}  // namespace diecast
