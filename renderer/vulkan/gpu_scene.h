#pragma once

#include "renderer/vulkan/workspace.h"

namespace diecast::vulkan {

/// The scene's buffers.
class GpuScene final : public ResidentScene, public std::enable_shared_from_this<GpuScene> {
public:
  GpuScene(std::shared_ptr<Gpu> gpu, const Scene& scene);

  std::unique_ptr<Painter> make_painter(const Surface& surface, std::span<const uint8_t> pixels) override;
  std::unique_ptr<ResidentLoan> upload_loan(const Arena& loan, const ResidentLoan* earlier) override;
  [[nodiscard]] std::string device_name() const override { return gpu_->name(); }
  [[nodiscard]] uint64_t uploaded_bytes() const override { return uploaded_bytes_; }

  [[nodiscard]] std::shared_ptr<Lane> borrow_lane() { return gpu_->workspace().borrow_lane(crowded_stacks_); }
  [[nodiscard]] Gpu& gpu() const { return *gpu_; }
  [[nodiscard]] const Scene& scene() const { return scene_; }
  /// In software, reading through the table of pages costs far less than compiling the 3D kernel twice.
  [[nodiscard]] bool in_one_buffer(const FrameData& data) const {
    return data.page_table == 0 && buffers_.size() == 1 && !(data.rays && gpu_->is_software());
  }
  [[nodiscard]] const Pipelines& pipelines(const FrameData& data) const { return gpu_->pipelines(in_one_buffer(data)); }
  [[nodiscard]] uint32_t bins_per_pass() const { return gpu_->workspace().bins_per_pass(); }
  [[nodiscard]] uint32_t crowded_workgroups() const { return crowded_stacks_.workgroups; }

  /// The push constants that name the frame, its scene and this working memory.
  [[nodiscard]] Dispatch dispatch_in(const Lists& lists, const FrameData& data) const;
  [[nodiscard]] Dispatch dispatch_in(const Lane& lane, const FrameData& data) const;

private:
  [[nodiscard]] std::vector<Buffer> send(std::span<const std::byte> bytes);
  [[nodiscard]] Dispatch dispatch_with(Address address, Stacks stacks, const FrameData& data) const;

  std::shared_ptr<Gpu> gpu_;
  const Scene& scene_;
  Stacks crowded_stacks_;
  std::vector<Buffer> buffers_;
  std::vector<Address> pages_;
  Buffer page_table_;  ///< Only if a frame of the whole scene may not be `in_one_buffer`.
  std::atomic<uint64_t> uploaded_bytes_ = 0;
};

}  // namespace diecast::vulkan
