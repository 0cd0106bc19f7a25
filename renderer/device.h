#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>

namespace diecast {

enum class DeviceChoice : uint8_t {
  kAuto,    ///< A real GPU if there is one and the scene fits, else the C++ build.
  kGpu,     ///< A real GPU or an error.
  kCpu,     ///< The C++ build.
  kVulkan,  ///< Any Vulkan device, lavapipe included.
};

/// The processor that draws. Opening a GPU takes a while, so it starts in the background on construction: make the
/// device before reading the layout.
class Device {
public:
  struct Options {
    DeviceChoice choice = DeviceChoice::kAuto;
    bool validate = false;  ///< Load the validation layers, and throw on whatever they report.
    uint64_t max_buffer_bytes = std::numeric_limits<uint64_t>::max();  ///< Beside the device's own. At least 1 MiB.
    uint64_t max_scene_bytes = std::numeric_limits<uint64_t>::max();   ///< Beside the device's own memory.
    uint64_t lose_after_submissions = std::numeric_limits<uint64_t>::max();  ///< Simulates the loss of a GPU.
    bool may_come_late =
        false;  ///< With `kAuto`, no renderer waits for the GPU to open: the C++ build draws until then.
  };

  explicit Device(const Options& options);

  /// What the GPU offers all scenes together. Nothing while none is open. Never waits.
  [[nodiscard]] std::optional<uint64_t> gpu_capacity_bytes() const;

private:
  friend class Renderer;
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace diecast
