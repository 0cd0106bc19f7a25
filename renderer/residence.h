#pragma once

#include <future>
#include <mutex>

#include "renderer/vulkan/vulkan.h"

namespace diecast {

using OpeningGpu = std::shared_future<std::shared_ptr<vulkan::Gpu>>;

/// Whether a scene is on a GPU. The C++ build draws it before it gets there, and after the GPU is lost. Thread-safe.
class Residence {
public:
  explicit Residence(const Scene& scene) : scene(scene) {}

  /// Uploads the scene. Throws `vulkan::DeviceError`.
  void move_in(std::shared_ptr<vulkan::Gpu> gpu);

  /// The same in the background, once `gpu` is open. It must come before any other thread's call.
  void move_in_later(OpeningGpu gpu);

  /// From here on, the C++ build draws for everyone.
  void give_up(const std::string& why);

  /// Null while the C++ build draws.
  [[nodiscard]] std::shared_ptr<vulkan::ResidentScene> now() const;

  /// The same, once `move_in_later` has had its outcome.
  [[nodiscard]] std::shared_ptr<vulkan::ResidentScene> in_the_end() const;

  /// As `Renderer::device_notice`.
  [[nodiscard]] std::string notice() const;

  const Scene& scene;

private:
  mutable std::mutex mutex_;
  std::shared_ptr<vulkan::ResidentScene> resident_;
  std::string notice_;
  std::shared_future<void> arrival_;  ///< Last, so that it is waited for first.
};

/// Draws on the GPU whenever that can, and otherwise with the C++ build. Its pixels go along from one to the other.
class RovingPainter {
public:
  RovingPainter(Residence& residence, const Surface& surface);

  /// `uploaded` is false if the frame draws an excerpt that the GPU lacks.
  Work paint(const FrameData& data, std::span<const Region> regions, bool uploaded);

  [[nodiscard]] std::span<const uint8_t> pixels() const { return painter_->pixels(); }
  [[nodiscard]] bool on_gpu() const { return on_gpu_; }

private:
  /// Null means the C++ build.
  void move_to(vulkan::ResidentScene* resident);

  Residence& residence_;
  Surface surface_;
  std::unique_ptr<Painter> painter_;
  bool on_gpu_ = false;
  bool fits_gpu_ = true;
};

}  // namespace diecast
