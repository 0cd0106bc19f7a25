#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace diecast::vulkan {

/// Lends runs of equal units out of a few blocks, which are made when first needed. Small runs share a block, so many
/// small frames can be in flight in the memory of one large one. Thread-safe.
class Heap {
public:
  struct Run {
    size_t block = 0;
    uint32_t first = 0;
    uint32_t count = 0;
  };

  /// `make` is told the number of each block before its first run is lent, and may throw.
  Heap(size_t most_blocks, uint32_t block_units, std::function<void(size_t)> make)
      : most_blocks_(most_blocks), block_units_(block_units), make_(std::move(make)) {}

  /// `count` is from 1 to a block's units. Borrowers wait in the order in which they came, so that small runs cannot
  /// starve a large one. The run goes back when the pointer does.
  std::shared_ptr<const Run> borrow(uint32_t count);

private:
  [[nodiscard]] std::optional<Run> find_room(uint32_t count) const;

  size_t most_blocks_;
  uint32_t block_units_;
  std::function<void(size_t)> make_;
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t tickets_ = 0;
  uint64_t served_ = 0;
  std::vector<std::map<uint32_t, uint32_t>> lent_;  ///< For each block, from a run's first unit to its count.
};

}  // namespace diecast::vulkan
