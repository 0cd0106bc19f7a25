#pragma once

#include <deque>
#include <future>
#include <mutex>
#include <thread>

#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#include <vulkan/vulkan_raii.hpp>

#include "renderer/vulkan/vulkan.h"

namespace diecast::vulkan {

struct Buffer {
  vk::raii::DeviceMemory memory = nullptr;
  vk::raii::Buffer buffer = nullptr;
  uint64_t bytes = 0;
  uint64_t address = 0;
  uint8_t* mapped = nullptr;  ///< For one in host memory.
};

enum class Memory : uint8_t { kDevice, kHost };

/// How much work goes to the device at once.
struct KernelShape {
  uint32_t bins_per_pass = 0;
  uint32_t bin_steps = 0;              ///< A bin that takes more steps is crowded.
  uint32_t workgroups = 0;             ///< For crowded bins: enough to fill the device.
  uint32_t steps = 0;                  ///< Of one of those in one dispatch.
  uint32_t packets_per_workgroup = 0;  ///< In one submission, on average. In software it is also the most.
  uint32_t packet_turns = 0;           ///< A packet of rays whose loops take more is crowded.
};

enum Shader : uint8_t {
  kBinShader,
  kTileShader,
  kCrowdedShader,
  kSurveyShader,
  kTraceShader,
  kRayShader,
  kShaderCount
};
/// By `Shader`. Each is compiled by the first thread that waits for it, which takes up to seconds without the driver's
/// cache. Those of 3D are null if the device lacks the subgroups that they need, or cannot compile them.
using Pipelines = std::array<std::shared_future<vk::raii::Pipeline>, kShaderCount>;

class Workspace;

/// An open device with the kernel compiled for it. Thread-safe. Failures throw `vk::SystemError`.
class Gpu {
public:
  explicit Gpu(const Device::Options& options);
  ~Gpu();

  [[nodiscard]] Buffer allocate(uint64_t bytes, Memory memory) const;

  /// Records and runs commands, one batch at a time. Different streams run side by side.
  class Stream {
  public:
    explicit Stream(Gpu& gpu);

    /// Returns once the commands are done, and all that they wrote is visible to the host and to later batches.
    void run(const std::function<void(const vk::raii::CommandBuffer&)>& record);

  private:
    Gpu& gpu_;
    size_t queue_;
    vk::raii::CommandPool pool_;
    vk::raii::CommandBuffer commands_;
    vk::raii::Fence fence_;
  };

  /// Makes transfers and shader work before it visible to those after it.
  static void barrier(const vk::raii::CommandBuffer& commands);

  [[nodiscard]] const Pipelines& pipelines(bool one_buffer) const { return pipelines_[one_buffer ? 1 : 0]; }
  /// Starts compiling those of 2D side by side, unless that has been done.
  void compile_flat(bool one_buffer);
  /// Starts compiling all others, one by one so as to take little memory. Only the first call counts.
  void compile_the_rest(bool one_buffer_first);
  [[nodiscard]] Workspace& workspace() const { return *workspace_; }
  [[nodiscard]] bool is_software() const { return software_; }
  [[nodiscard]] vk::PipelineLayout pipeline_layout() const { return *layout_; }
  [[nodiscard]] const KernelShape& shape() const { return shape_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] uint64_t max_buffer_bytes() const { return max_buffer_bytes_; }  ///< A power of two.
  [[nodiscard]] uint64_t max_scene_bytes() const { return max_scene_bytes_; }
  [[nodiscard]] uint64_t memory_bytes() const { return memory_bytes_; }

private:
  void create_instance(bool validate);
  void choose_device(DeviceChoice choice);
  void create_device();
  void measure_device(const Device::Options& options);
  void check_validation();
  [[nodiscard]] vk::raii::Pipeline compile_if_possible(Shader shader, bool one_buffer) const;
  [[nodiscard]] vk::raii::Pipeline compile(Shader shader, bool one_buffer) const;

  std::mutex mutex_;
  std::string complaints_;  ///< From the validation layers.
  vk::raii::Context context_;
  vk::raii::Instance instance_ = nullptr;
  vk::raii::DebugUtilsMessengerEXT messenger_ = nullptr;
  vk::raii::PhysicalDevice physical_ = nullptr;
  vk::raii::Device device_ = nullptr;
  uint32_t family_ = 0;
  std::vector<vk::raii::Queue> queues_;
  std::deque<std::mutex> queue_mutexes_;
  std::atomic<size_t> streams_made_ = 0;
  vk::raii::PipelineLayout layout_ = nullptr;
  std::atomic<uint64_t> submissions_left_;
  KernelShape shape_;
  bool software_ = false;
  bool casts_rays_ = false;
  std::string name_;
  uint64_t max_buffer_bytes_ = 0;
  uint64_t max_scene_bytes_ = 0;
  uint64_t memory_bytes_ = 0;
  std::unique_ptr<Workspace> workspace_;
  std::array<Pipelines, 2> pipelines_;
  std::array<std::once_flag, 3> compiling_;
  // Last, since they use the rest.
  std::array<std::vector<std::jthread>, 2> flat_compilers_;
  std::jthread rest_compiler_;
};

/// Runs `work`, and turns what Vulkan reports into a `DeviceError`.
template <class Work>
auto reporting_device_errors(const Work& work) {
  try {
    return work();
  } catch (const vk::SystemError& error) {
    throw DeviceError(error.what());
  }
}

}  // namespace diecast::vulkan
