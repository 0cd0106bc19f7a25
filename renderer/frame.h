#pragma once

#include <span>
#include <vector>

#include "renderer/canvas.h"
#include "renderer/kernel/format.h"
#include "renderer/scene/scene.h"

namespace diecast {

/// All that a draw tells the kernel besides its regions: the camera and the style.
struct FrameData {
  kernel::Frame frame{};
  std::vector<uint32_t> table;
  bool rays = false;        ///< The table is that of the 3D kernel, which reads only `cell` of the frame.
  uint64_t page_table = 0;  ///< If `frame.cell` lies in a loan of the arena, where a GPU finds that.
};

/// Leaves `frame.cell` to the caller.
FrameData describe_frame(const Scene& scene, const View& view, const Style& style, Quality quality);

/// A style that draws `layers` in order, without outlines.
Style coverage_style(std::span<const LayerIndex> layers);

/// Where the kernel writes: a format of kernel/frame.glsl, and its size.
struct Surface {
  uint32_t format = kernel::kOutputRgbx;
  uint32_t width_px = 0;
  uint32_t height_px = 0;
  uint32_t planes = 1;  ///< Of coverage.

  /// Encoders read rows in whole vectors.
  [[nodiscard]] size_t stride_bytes() const {
    return ((format == kernel::kOutputRgbx ? size_t{4} : 1) * width_px + 31) / 32 * 32;
  }
  [[nodiscard]] size_t plane_bytes() const { return stride_bytes() * height_px; }
  [[nodiscard]] size_t bytes() const {
    return format == kernel::kOutputNv12 ? plane_bytes() * 3 / 2 : plane_bytes() * planes;
  }
};

/// One build of the kernel, drawing into pixels that it owns.
class Painter {
public:
  virtual ~Painter() = default;
  virtual Work paint(const FrameData& data, std::span<const Region> regions) = 0;
  [[nodiscard]] virtual std::span<const uint8_t> pixels() const = 0;
};

/// The tiles of the world's grid that a region meets.
struct TileRange {
  /// `tile_px` is a power of two.
  TileRange(const Region& region, int tile_px);

  kernel::ivec2 inset_px;  ///< From the first tile's corner to the region's.
  uint32_t columns;
  uint32_t rows;
};

}  // namespace diecast
