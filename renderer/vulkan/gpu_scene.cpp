#include "renderer/vulkan/gpu_scene.h"

#include <fmt/core.h>

namespace diecast::vulkan {

namespace {

static_assert(kMapShift == Arena::kLoanShift);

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
    : gpu_(std::move(gpu)), scene_(scene), crowded_stacks_(gpu_->workspace().crowded_stacks(scene.stack_need)) {
  const uint64_t bytes = scene.arena.readable_words().size_bytes();
  if (bytes > gpu_->max_scene_bytes()) {
    throw DeviceError(fmt::format("the scene takes {} MB, and {} has room for {} MB", bytes / 1'000'000, gpu_->name(),
                                  gpu_->max_scene_bytes() / 1'000'000));
  }
  buffers_ = send(std::as_bytes(scene.arena.readable_words()));
  map_pages(buffers_, 0, pages_);
  if (buffers_.size() > 1 || gpu_->is_software())
    page_table_ = std::move(send(std::as_bytes(std::span(pages_))).front());
  gpu_->workspace().prepare(crowded_stacks_);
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

Dispatch GpuScene::dispatch_with(Address address, Stacks stacks, const FrameData& data) const {
  static_assert(sizeof(Entry) == sizeof(Affine));
  const Address whole = in_one_buffer(data) ? buffers_.front().address : page_table_.address;
  return {.frame = data.frame,
          .scene = data.page_table != 0 ? data.page_table : whole,
          .entries = address,
          .affines = address + stacks.bytes() / 2,
          .stack_capacity = stacks.entries};
}

Dispatch GpuScene::dispatch_in(const Lists& lists, const FrameData& data) const {
  Dispatch dispatch = dispatch_with(lists.address, lists.stacks, data);
  dispatch.lists = lists.address + lists.stacks.bytes();
  return dispatch;
}

Dispatch GpuScene::dispatch_in(const Lane& lane, const FrameData& data) const {
  Dispatch dispatch = dispatch_with(lane.stacks.address, crowded_stacks_, data);
  dispatch.saved = lane.saved.address;
  return dispatch;
}

std::vector<Buffer> GpuScene::send(std::span<const std::byte> bytes) {
  std::vector<Buffer> buffers = gpu_->workspace().send(bytes);
  uploaded_bytes_ += bytes.size();
  return buffers;
}

std::shared_ptr<ResidentScene> upload(std::shared_ptr<Gpu> gpu, const Scene& scene) {
  return reporting_device_errors([&] { return std::make_shared<GpuScene>(std::move(gpu), scene); });
}

}  // namespace diecast::vulkan
