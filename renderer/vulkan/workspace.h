#pragma once

#include <condition_variable>

#include "renderer/vulkan/gpu.h"
#include "renderer/vulkan/heap.h"

namespace diecast::vulkan {

using namespace kernel;
using Address = uint64_t;
#include "renderer/vulkan/job.glsl"

static_assert(sizeof(Dispatch) == 128 && sizeof(Entry) == 48 && sizeof(JobRegion) == 48 && sizeof(Job) % 16 == 0);

/// Working memory that is made when first needed, up to a count, and lent to one frame at a time. Thread-safe.
template <class Item>
class Pool {
public:
  Pool(size_t most, std::function<Item()> make) : left_(most), make_(std::move(make)) {}

  /// Waits if all are lent. The item goes back when the pointer does.
  std::shared_ptr<Item> borrow() {
    std::unique_ptr<Item> item;
    {
      std::unique_lock lock(mutex_);
      returned_.wait(lock, [this] { return left_ != 0; });
      --left_;
      if (!idle_.empty()) {
        item = std::move(idle_.back());
        idle_.pop_back();
      }
    }
    try {
      if (!item) item = std::make_unique<Item>(make_());
    } catch (...) {
      take_back(nullptr);
      throw;
    }
    return {item.release(), [this](Item* lent) { take_back(lent); }};
  }

private:
  void take_back(Item* item) {
    const std::scoped_lock lock(mutex_);
    if (item != nullptr) idle_.emplace_back(item);
    ++left_;
    returned_.notify_one();
  }

  size_t left_;
  std::function<Item()> make_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Item>> idle_;
};

/// What a frame holds until it is done, however many submissions its crowded bins take.
struct Lane {
  Gpu::Stream stream;
  Buffer saved;
  Buffer stacks;  ///< Grows to the most that any scene has needed.
};

/// The stacks of a dispatch: `entries` for each of its workgroups.
struct Stacks {
  uint32_t entries = 0;
  uint32_t workgroups = 0;

  [[nodiscard]] uint64_t bytes() const { return (sizeof(Entry) + sizeof(Affine)) * entries * workgroups; }
};

/// What bin.comp and tile.comp work in: stacks, then lists. Large, but needed only for a frame's first submission.
struct Lists {
  Address address = 0;
  Stacks stacks;
  std::shared_ptr<const Heap::Run> loan;
};

/// A device's working memory, for several frames at once. All its scenes share it. Thread-safe.
class Workspace {
public:
  explicit Workspace(Gpu& gpu);

  [[nodiscard]] uint32_t bins_per_pass() const { return bins_per_pass_; }
  /// Deep hierarchies need deep stacks, and get fewer workgroups.
  [[nodiscard]] Stacks crowded_stacks(uint32_t stack_need) const;

  /// For so many bins, or for one pass if that is fewer.
  [[nodiscard]] Lists borrow_lists(uint32_t bins);
  [[nodiscard]] std::shared_ptr<Lane> borrow_lane(const Stacks& stacks);

  /// Allocating stalls the device for several frames, so this makes enough for two viewers. Only the first call counts.
  void prepare(const Stacks& stacks);

  /// Copies `bytes` into as many new buffers as they need, a little at a time and beside other viewers' frames.
  [[nodiscard]] std::vector<Buffer> send(std::span<const std::byte> bytes);

private:
  struct Courier {
    Gpu::Stream stream;
    Buffer staging;
  };

  Gpu& gpu_;
  uint32_t bins_per_pass_;
  std::vector<Buffer> list_blocks_;
  Heap lists_;
  Pool<Lane> lanes_;
  Pool<Courier> couriers_;
  std::atomic<bool> prepared_ = false;
};

}  // namespace diecast::vulkan
