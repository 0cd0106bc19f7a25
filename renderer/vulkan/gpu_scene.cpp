#include "renderer/vulkan/gpu_scene.h"

#include <fmt/core.h>

#include <cstring>

namespace diecast::vulkan {

namespace {

static_assert(kMapShift == Arena::kLoanShift);

/// A bin whose stack would outgrow this is crowded.
constexpr uint32_t kBinStack = 768;
constexpr uint64_t kStackEntryBytes = sizeof(Entry) + sizeof(Affine);

/// Working memory takes an eighth of the device's: half for lists, so that one frame can be binned while another is
/// drawn, and half for lanes.
constexpr size_t kListCount = 2;
constexpr size_t kLaneCount = 8;

/// On a small device a frame goes in several passes.
uint32_t bins_that_fit(const Gpu& gpu) {
  const uint64_t bins = gpu.memory_bytes() / 16 / kListCount / (kListBytes + kBinStack * kStackEntryBytes);
  return std::clamp<uint64_t>(bins, 1, gpu.shape().bins_per_pass);
}

/// Deep hierarchies need deep stacks, and get fewer workgroups.
uint32_t workgroups_that_fit(const Gpu& gpu, uint32_t stack) {
  const uint64_t lane_bytes = std::min<uint64_t>(gpu.memory_bytes() / 16 / kLaneCount, 256 << 20);
  return std::clamp<uint64_t>(lane_bytes / (kSavedBytes + stack * kStackEntryBytes), 1, gpu.shape().workgroups);
}

void map_pages(std::span<const Buffer> buffers, size_t page, std::vector<Address>& pages) {
  for (const Buffer& buffer : buffers) {
    for (uint64_t offset = 0; offset < buffer.bytes; offset += sizeof(uint32_t) << kMapShift) {
      pages.resize(std::max(pages.size(), page + 1));
      pages[page++] = buffer.address + offset;
    }
  }
}

}  // namespace

GpuScene::GpuScene(std::shared_ptr<Gpu> gpu, const Scene& scene)
    : gpu_(std::move(gpu)),
      scene_(scene),
      bins_per_pass_(bins_that_fit(*gpu_)),
      crowded_stack_(kWideStack + kMostPushes + scene.stack_need),
      crowded_workgroups_(workgroups_that_fit(*gpu_, crowded_stack_)),
      lists_(kListCount,
             [this] {
               return Lists{gpu_->allocate(uint64_t{kListBytes} * bins_per_pass_, Memory::kDevice),
                            gpu_->allocate(kStackEntryBytes * kBinStack * bins_per_pass_, Memory::kDevice)};
             }),
      lanes_(kLaneCount, [this] {
        return Lane{Gpu::Stream(*gpu_), gpu_->allocate(uint64_t{kSavedBytes} * crowded_workgroups_, Memory::kDevice),
                    gpu_->allocate(kStackEntryBytes * crowded_stack_ * crowded_workgroups_, Memory::kDevice)};
      }) {
  const uint64_t bytes = scene.arena.readable_words().size_bytes();
  if (bytes > gpu_->max_scene_bytes()) {
    throw DeviceError(fmt::format("the scene takes {} MB, and {} has room for {} MB", bytes / 1'000'000, gpu_->name(),
                                  gpu_->max_scene_bytes() / 1'000'000));
  }
  buffers_ = send(std::as_bytes(scene.arena.readable_words()));
  map_pages(buffers_, 0, pages_);
  if (buffers_.size() > 1 || gpu_->is_software())
    page_table_ = std::move(send(std::as_bytes(std::span(pages_))).front());
  // Allocating these stalls the device for several frames, so a second viewer finds them ready.
  const std::array lists = {borrow_lists(), borrow_lists()};
  const std::array lanes = {borrow_lane(), borrow_lane()};
  gpu_->compile_flat(in_one_buffer({}));
  for (const Shader shader : {kBinShader, kTileShader}) pipelines({})[shader].get();
}

std::unique_ptr<ResidentLoan> GpuScene::upload_loan(const Arena& loan, const ResidentLoan* earlier) {
  struct Loan final : ResidentLoan {
    std::shared_ptr<Gpu> gpu;
    std::vector<Buffer> buffers;
    Buffer table;
  };
  return reporting_device_errors([&] {
    auto resident = std::make_unique<Loan>();
    resident->gpu = gpu_;
    resident->buffers = send(std::as_bytes(loan.readable_words()));
    resident->pages = earlier != nullptr ? earlier->pages : pages_;
    map_pages(resident->buffers, loan.first_address() >> kMapShift, resident->pages);
    resident->table = std::move(send(std::as_bytes(std::span(resident->pages))).front());
    resident->page_table = resident->table.address;
    return resident;
  });
}

Dispatch GpuScene::dispatch_with(const Buffer& stacks, uint32_t capacity, const FrameData& data) const {
  static_assert(sizeof(Entry) == sizeof(Affine));
  const Address whole = in_one_buffer(data) ? buffers_.front().address : page_table_.address;
  return {.frame = data.frame,
          .scene = data.page_table != 0 ? data.page_table : whole,
          .entries = stacks.address,
          .affines = stacks.address + stacks.bytes / 2,
          .stack_capacity = capacity};
}

Dispatch GpuScene::dispatch_in(const Lists& lists, const FrameData& data) const {
  Dispatch dispatch = dispatch_with(lists.stacks, kBinStack, data);
  dispatch.lists = lists.lists.address;
  return dispatch;
}

Dispatch GpuScene::dispatch_in(const Lane& lane, const FrameData& data) const {
  Dispatch dispatch = dispatch_with(lane.stacks, crowded_stack_, data);
  dispatch.saved = lane.saved.address;
  return dispatch;
}

std::vector<Buffer> GpuScene::send(std::span<const std::byte> bytes) {
  const std::shared_ptr<Lane> lane = borrow_lane();
  const Buffer staging = gpu_->allocate(std::min<uint64_t>(bytes.size(), 8 << 20), Memory::kHost);
  std::vector<Buffer> buffers;
  while (!bytes.empty()) {
    const Buffer& buffer =
        buffers.emplace_back(gpu_->allocate(std::min(bytes.size(), gpu_->max_buffer_bytes()), Memory::kDevice));
    for (uint64_t done = 0; done < buffer.bytes; done += staging.bytes) {
      const vk::BufferCopy copy{.dstOffset = done, .size = std::min(staging.bytes, buffer.bytes - done)};
      std::memcpy(staging.mapped, bytes.data() + done, copy.size);
      lane->stream.run([&](const auto& commands) { commands.copyBuffer(*staging.buffer, *buffer.buffer, copy); });
      uploaded_bytes_ += copy.size;
    }
    bytes = bytes.subspan(buffer.bytes);
  }
  return buffers;
}

std::shared_ptr<ResidentScene> upload(std::shared_ptr<Gpu> gpu, const Scene& scene) {
  return reporting_device_errors([&] { return std::make_shared<GpuScene>(std::move(gpu), scene); });
}

}  // namespace diecast::vulkan
