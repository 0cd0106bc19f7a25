#pragma once

#include <gtest/gtest.h>

#include "renderer/renderer.h"
#include "tests/support/layout_builder.h"
#include "tests/support/picture.h"

namespace diecast {

/// 31 samples a pixel against the true area.
constexpr Tolerance kSampling{.pixel = 72, .block = 20, .mean = 4};

constexpr Quality kQualities[] = {Quality::kMoving, Quality::kSettled, Quality::kExact};

/// Made once for each choice. Vulkan runs under the validation layers.
const Device& shared_device(DeviceChoice choice);

/// A layout and its renderer.
struct Rig {
  Rig(Layout finished, const Device& device, const Rig* earlier = nullptr)
      : layout(std::move(finished)),
        renderer(layout, device,
                 {.earlier_layout = earlier != nullptr ? &earlier->layout : nullptr,
                  .earlier = earlier != nullptr ? &earlier->renderer : nullptr}) {}

  /// By `LayerIndex`.
  [[nodiscard]] std::vector<Picture> coverages(const Framing& framing, Quality quality = Quality::kExact) const;
  /// Of layer 0.
  [[nodiscard]] Picture coverage(const Framing& framing, Quality quality = Quality::kExact) const;
  /// As RGB, on a new canvas.
  [[nodiscard]] Picture draw(const Framing& framing, const Style& style, Quality quality = Quality::kSettled) const;
  /// The nodes and primitives of a draw with every layer on.
  [[nodiscard]] uint64_t work(const Framing& framing, Quality quality) const;

  /// Compares every layer's exact coverage with `reference_coverage`.
  [[nodiscard]] testing::AssertionResult matches_reference(const Framing& framing) const;

  Layout layout;
  Renderer renderer;
};

/// The RGB of the top left of an RGBX canvas.
Picture picture_on(const Canvas& canvas, const Region& region);

/// A square picture of `kTop` whose lower left corner is the origin.
Framing from_origin(double dbu_per_px, uint32_t side_px);

/// A square picture about a point of `kTop`.
Framing centred_on(Step centre_dbu, double dbu_per_px, uint32_t side_px, uint32_t orientation = 0);

/// Every layer on, translucent and outlined, in colours of its own.
Style colorful_style(const Layout& layout);

/// Runs each test on the C++ build and on Vulkan, once given to `DIECAST_ON_EACH_BUILD`.
class OnEachBuild : public testing::TestWithParam<DeviceChoice> {
protected:
  static Rig load(Layout layout) { return {std::move(layout), shared_device(GetParam())}; }
  /// lavapipe is some twenty times slower, so it gets fewer of a sweep's cases.
  static int cases(int on_cpp, int on_vulkan) { return GetParam() == DeviceChoice::kCpu ? on_cpp : on_vulkan; }
};

#define DIECAST_ON_EACH_BUILD(Suite)                                                            \
  using Suite = OnEachBuild;                                                                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(DeviceChoice::kCpu, DeviceChoice::kVulkan), \
                           [](const auto& test) { return test.param == DeviceChoice::kCpu ? "Cpp" : "Vulkan"; })

}  // namespace diecast
