#include "renderer/vulkan/heap.h"

namespace diecast::vulkan {

std::optional<Heap::Run> Heap::find_room(uint32_t count) const {
  for (size_t block = 0; block < lent_.size(); ++block) {
    uint32_t first = 0;
    for (const auto& [start, length] : lent_[block]) {
      if (start - first >= count) break;
      first = start + length;
    }
    if (block_units_ - first >= count) return Run{block, first, count};
  }
  return lent_.size() < most_blocks_ ? std::optional(Run{lent_.size(), 0, count}) : std::nullopt;
}

std::shared_ptr<const Heap::Run> Heap::borrow(uint32_t count) {
  std::unique_lock lock(mutex_);
  const uint64_t ticket = tickets_++;
  std::optional<Run> room;
  while (served_ != ticket || !(room = find_room(count))) changed_.wait(lock);
  ++served_;
  changed_.notify_all();
  const Run run = room.value_or(Run());
  if (run.block == lent_.size()) {
    make_(run.block);
    lent_.emplace_back();
  }
  lent_[run.block][run.first] = count;
  lock.unlock();
  return {new Run(run), [this](const Run* lent) {
            const std::unique_ptr<const Run> owned(lent);
            const std::scoped_lock returning(mutex_);
            lent_[lent->block].erase(lent->first);
            changed_.notify_all();
          }};
}

}  // namespace diecast::vulkan
