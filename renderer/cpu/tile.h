#pragma once

#include <functional>
#include <string_view>

#include "renderer/canvas.h"
#include "renderer/kernel/format.h"

namespace diecast::cpu {

constexpr int kTilePx = 64;

/// Given the rank of a layer that shows on a tile, and its coverage: `kTilePx` bytes a row, valid within the clip.
using CoverageSink = std::function<void(uint32_t rank, const uint8_t* coverage)>;

/// One tile's work. Colours go to `pixels`, unless there is a `sink`.
struct TileJob {
  const uint32_t* scene = nullptr;
  kernel::Frame frame{};
  const uint32_t* table = nullptr;
  uint32_t stack_need = 0;
  kernel::dvec2 corner_px{};  ///< On the world's grid.
  kernel::ivec4 clip_px{};    ///< The pixels to draw: x0, y0, x1, y1 from the corner.

  const CoverageSink* sink = nullptr;
  uint32_t format = kernel::kOutputRgbx;
  uint8_t* pixels = nullptr;  ///< Where the clip's first pixel goes.
  uint8_t* chroma = nullptr;  ///< The same in the second plane of NV12.
  size_t stride_bytes = 0;
};

/// Runs the build of the kernel that suits this processor, on the calling thread.
Work draw_tile(const TileJob& job);

/// Such as "AVX2".
std::string_view instruction_set();

}  // namespace diecast::cpu
