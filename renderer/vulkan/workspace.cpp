#include "renderer/vulkan/workspace.h"

#include <cstring>

namespace diecast::vulkan {
namespace {

/// A bin whose stack would outgrow this is crowded.
constexpr uint32_t kBinStack = 768;
const uint64_t kBinBytes = kListBytes + Stacks{kBinStack, 1}.bytes();

/// Working memory takes at most an eighth of the device's: half for lists, so that one frame can be binned while
/// another is drawn, and half for lanes.
constexpr size_t kListCount = 2;
constexpr size_t kLaneCount = 8;

constexpr size_t kCourierCount = 2;
constexpr uint64_t kStagingBytes = 8 << 20;

/// On a small device a frame goes in several passes.
uint32_t bins_that_fit(const Gpu& gpu) {
  const uint64_t bins = gpu.memory_bytes() / 16 / kListCount / kBinBytes;
  return std::clamp<uint64_t>(bins, 1, gpu.shape().bins_per_pass);
}

}  // namespace

Workspace::Workspace(Gpu& gpu)
    : gpu_(gpu),
      bins_per_pass_(bins_that_fit(gpu)),
      list_blocks_(kListCount),
      lists_(
          kListCount, bins_per_pass_,
          [this](size_t block) { list_blocks_[block] = gpu_.allocate(kBinBytes * bins_per_pass_, Memory::kDevice); }),
      lanes_(kLaneCount,
             [this] {
               return Lane{Gpu::Stream(gpu_),
                           gpu_.allocate(uint64_t{kSavedBytes} * crowded_stacks(0).workgroups, Memory::kDevice),
                           {}};
             }),
      couriers_(kCourierCount,
                [this] { return Courier{Gpu::Stream(gpu_), gpu_.allocate(kStagingBytes, Memory::kHost)}; }) {}

Stacks Workspace::crowded_stacks(uint32_t stack_need) const {
  // In steps, so that the lanes seldom grow for a new scene.
  constexpr uint32_t kStep = 1024;
  const uint32_t entries = (kWideStack + kMostPushes + stack_need) / kStep * kStep + kStep;
  const uint64_t lane_bytes = std::min<uint64_t>(gpu_.memory_bytes() / 16 / kLaneCount, 256 << 20);
  const uint64_t workgroups = lane_bytes / (kSavedBytes + Stacks{entries, 1}.bytes());
  return {entries, static_cast<uint32_t>(std::clamp<uint64_t>(workgroups, 1, gpu_.shape().workgroups))};
}

Lists Workspace::borrow_lists(uint32_t bins) {
  const std::shared_ptr<const Heap::Run> run = lists_.borrow(std::min(bins, bins_per_pass_));
  return {list_blocks_[run->block].address + kBinBytes * run->first, {kBinStack, run->count}, run};
}

std::shared_ptr<Lane> Workspace::borrow_lane(const Stacks& stacks) {
  std::shared_ptr<Lane> lane = lanes_.borrow();
  if (lane->stacks.bytes < stacks.bytes()) lane->stacks = gpu_.allocate(stacks.bytes(), Memory::kDevice);
  return lane;
}

void Workspace::prepare(const Stacks& stacks) {
  if (prepared_.exchange(true)) return;
  const std::array lanes = {borrow_lane(stacks), borrow_lane(stacks)};
  const std::array lists = {borrow_lists(bins_per_pass_), borrow_lists(bins_per_pass_)};
}

std::vector<Buffer> Workspace::send(std::span<const std::byte> bytes) {
  std::vector<Buffer> buffers;
  while (!bytes.empty()) {
    const Buffer& buffer =
        buffers.emplace_back(gpu_.allocate(std::min(bytes.size(), gpu_.max_buffer_bytes()), Memory::kDevice));
    for (uint64_t done = 0; done < buffer.bytes; done += kStagingBytes) {
      const std::shared_ptr<Courier> courier = couriers_.borrow();
      const vk::BufferCopy copy{.dstOffset = done, .size = std::min(kStagingBytes, buffer.bytes - done)};
      std::memcpy(courier->staging.mapped, bytes.data() + done, copy.size);
      courier->stream.run(
          [&](const auto& commands) { commands.copyBuffer(*courier->staging.buffer, *buffer.buffer, copy); });
    }
    bytes = bytes.subspan(buffer.bytes);
  }
  return buffers;
}

}  // namespace diecast::vulkan
