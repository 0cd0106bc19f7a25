#pragma once

#include <vulkan/vulkan.h>

#include <span>
#include <string>

#include "bench/frames/triangle_mesh.h"
#include "renderer/view.h"

namespace diecast {

/// Draws a whole mesh every frame from static device-local buffers, with no culling, outlines or anti-aliasing.
/// Made once in a short-lived process, whose end frees its Vulkan objects. Needs Vulkan 1.3.
class TriangleRenderer {
public:
  /// Takes a real GPU, or any device with `allow_software`. Throws `InputError` if there is none.
  TriangleRenderer(const TriangleMesh& mesh, uint32_t width_px, uint32_t height_px, bool allow_software);

  /// Returns the picture in host memory as RGBA, top row first.
  std::span<const uint8_t> draw(const Framing& framing);

  [[nodiscard]] const std::string& device_name() const { return device_name_; }

private:
  struct Buffer {
    VkBuffer handle = nullptr;
    void* mapped = nullptr;
  };

  void open_device(bool allow_software);
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);
  Buffer make_buffer(size_t bytes, VkMemoryPropertyFlags properties);
  VkBuffer upload(std::span<const std::byte> bytes);
  VkPipeline make_pipeline(VkPipelineLayout layout);
  void record_frame(const TriangleMesh& mesh);
  void begin_commands();
  void run_commands();

  VkExtent2D extent_;
  std::string device_name_;
  VkPhysicalDevice physical_ = nullptr;
  VkDevice device_ = nullptr;
  VkQueue queue_ = nullptr;
  VkCommandBuffer commands_ = nullptr;
  Buffer camera_;
  Buffer pixels_;
};

}  // namespace diecast
