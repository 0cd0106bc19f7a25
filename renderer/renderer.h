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
#include "renderer/canvas.h"
#include "renderer/device.h"

namespace diecast {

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
    /// For a GPU that several scenes share. Makes room for this one; if it returns false, the C++ build draws.
    std::function<bool(uint64_t scene_bytes)> make_gpu_room;
    /// Another revision, with all its contents, and its renderer: or neither. Pyramids are copied from it wherever the
    /// two are the same, which is far quicker than baking them.
    const Layout* earlier_layout = nullptr;
    const Renderer* earlier = nullptr;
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
