#pragma once

// The Vulkan build of the kernel, without Vulkan's headers.

#include <memory>
#include <stdexcept>

#include "renderer/device.h"
#include "renderer/frame.h"

namespace diecast::vulkan {

/// The device was lost or is out of memory. The C++ build can carry on.
class DeviceError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The machine has no GPU at all.
class NoDevice : public DeviceError {
public:
  using DeviceError::DeviceError;
};

class Gpu;

/// Opens the best device that `options` allow, and compiles the kernel for it. Throws `DeviceError`, saying why none
/// would do.
std::shared_ptr<Gpu> open_gpu(const Device::Options& options);

/// How much of the device's memory is for scenes.
uint64_t scene_capacity_bytes(const Gpu& gpu);

/// A loan of a scene's arena in a device's memory.
class ResidentLoan {
public:
  virtual ~ResidentLoan() = default;
  uint64_t page_table = 0;      ///< For `FrameData`.
  std::vector<uint64_t> pages;  ///< What that table holds.
};

/// A scene in a device's memory. Thread-safe.
class ResidentScene {
public:
  virtual ~ResidentScene() = default;

  /// The painter starts from a copy of `pixels`, if there are any, and keeps this scene alive. It and its draws may
  /// throw `DeviceError`.
  [[nodiscard]] virtual std::unique_ptr<Painter> make_painter(const Surface& surface,
                                                              std::span<const uint8_t> pixels) = 0;

  /// Sends a finished loan of the scene's arena. It may refer to `earlier`, which must then outlive it. Throws
  /// `DeviceError` if it does not fit.
  [[nodiscard]] virtual std::unique_ptr<ResidentLoan> upload_loan(const Arena& loan, const ResidentLoan* earlier) = 0;

  [[nodiscard]] virtual std::string device_name() const = 0;

  /// Every byte copied into the scene's buffers so far.
  [[nodiscard]] virtual uint64_t uploaded_bytes() const = 0;
};

/// Sends the whole scene, which must outlive all draws, to the device. Throws `DeviceError` if it does not fit.
std::shared_ptr<ResidentScene> upload(std::shared_ptr<Gpu> gpu, const Scene& scene);

}  // namespace diecast::vulkan
