#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "layout/model.h"
#include "layout/progress.h"
#include "renderer/space/space_view.h"
#include "renderer/style/style.h"
#include "renderer/view.h"

namespace diecast {

struct Solids;

enum class PixelFormat : uint8_t {
  kRgbx,  ///< Four bytes a pixel: red, green, blue, 255.
  kNv12,  ///< BT.709, limited range: `height` rows of luma, then `height / 2` rows of Cb, Cr pairs. Sizes are even.
};

enum class Quality : uint8_t {
  kMoving,   ///< Pyramid texels up to a pixel; stipples as their mean tone.
  kSettled,  ///< Pyramid texels up to half a pixel; stipples drawn.
  kExact,    ///< As settled, but from geometry alone, at a cost that follows the chip. The pyramids' reference.
};

/// What a draw cost, in counts that do not depend on the machine's load.
struct Work {
  uint64_t nodes = 0;
  uint64_t primitives = 0;
  uint64_t handed_over = 0;  ///< Packets of rays that were too much for one dispatch, and that the C++ build drew.
};

/// Pixels in host memory, and all that one thread needs to draw into them. Canvases of one renderer may be used at
/// the same time from different threads, and must not outlive it.
class Canvas {
public:
  virtual ~Canvas() = default;

  /// Draws `regions`, which must not overlap on the canvas, and leaves other pixels as they were. Blocks until done.
  virtual void draw(const View& view, const Style& style, Quality quality, std::span<const Region> regions) = 0;

  /// The same in 3D. Throws `InputError` if the matrices are no camera.
  virtual void draw(const SpaceView& view, const Solids& solids, Refinement refinement,
                    std::span<const Region> regions) = 0;

  /// Valid until the next draw. Rows are `stride_bytes()` apart in every plane, top row first.
  [[nodiscard]] virtual std::span<const uint8_t> pixels() const = 0;
  [[nodiscard]] virtual size_t stride_bytes() const = 0;

  /// Of the last draw.
  [[nodiscard]] virtual Work work() const = 0;
};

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
  };

  explicit Device(const Options& options);

private:
  friend class Renderer;
  struct State;
  std::shared_ptr<State> state_;
};

/// One layout, resident on one device and shared by all who view it. Thread-safe.
/// The C++ build runs on oneTBB, so `tbb::global_control` limits its threads.
class Renderer {
public:
  struct Options {
    Progress progress;
    uint64_t max_scene_bytes = std::numeric_limits<uint64_t>::max();  ///< In host memory.
    /// Baked along with the layout's top cells, and not only when it is first drawn.
    std::optional<CellIndex> top;
    /// Called as soon as the layout's shapes are no longer needed, which is before pyramids take their memory.
    std::function<void()> on_indexed;
    /// For a GPU that several scenes share. Told this scene's size and what the GPU offers all scenes together, it
    /// makes room. If it returns false, the C++ build draws.
    std::function<bool(uint64_t scene_bytes, uint64_t capacity_bytes)> make_gpu_room;
  };

  /// Builds and uploads the scene; `layout` is not used afterwards. Throws `InputError` if the chosen device is not
  /// to be had, or the scene is past a limit.
  Renderer(const Layout& layout, const Device& device, const Options& options);
  Renderer(const Layout& layout, const Device& device) : Renderer(layout, device, Options()) {}
  ~Renderer();

  [[nodiscard]] std::unique_ptr<Canvas> make_canvas(uint32_t width_px, uint32_t height_px, PixelFormat format) const;

  /// Hands `sink` the coverage before shading of each of `layers` that shows in `region`: a byte a pixel, rows
  /// packed, top row first, 255 covered.
  void coverage(const View& view, Quality quality, const Region& region, std::span<const LayerIndex> layers,
                const std::function<void(LayerIndex, std::span<const uint8_t>)>& sink) const;

  /// The first solid on the exact ray through a point of the picture, whose first pixel has its centre at (0.5, 0.5).
  /// It passes through solids that are not opaque, unless it meets no other slab.
  [[nodiscard]] std::optional<SpaceHit> pick(const SpaceView& view, const Solids& solids, double x_px,
                                             double y_px) const;

  /// A view that leaves cells out, has annexes, or is of a cell that is no top cell, may need pyramids of its own. They
  /// are baked in the background for as long as somebody keeps asking, and kept in a bounded cache. Until then a moving
  /// frame is drawn from geometry if that is cheap, and every other draw waits. This says whether that time is over.
  [[nodiscard]] bool is_baked(const View& view) const;

  /// Such as "NVIDIA H100 80GB HBM3" or "CPU (AVX2, 2 threads)". Changes if a GPU is lost.
  [[nodiscard]] std::string device_name() const;

  /// Why the C++ build draws although a GPU was found, for the log and the page. Otherwise empty.
  [[nodiscard]] std::string device_notice() const;

  [[nodiscard]] const std::vector<std::string>& warnings() const;
  [[nodiscard]] uint64_t scene_bytes() const;

  /// Bytes of scene sent to a GPU so far. Camera and style do not count.
  [[nodiscard]] uint64_t uploaded_bytes() const;

private:
  struct State;
  class AnyCanvas;
  std::unique_ptr<State> state_;
};

}  // namespace diecast
