#pragma once

#include <cstdint>
#include <span>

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

}  // namespace diecast
