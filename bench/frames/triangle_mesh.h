#pragma once

#include <array>
#include <vector>

#include "layout/model.h"
#include "renderer/style/style.h"

namespace diecast {

/// A layout as the raster pipeline takes it: each cell's quads once, and one instance for each flattened placement.
struct TriangleMesh {
  /// The quads of one layer of one cell, at all of that cell's instances.
  struct Batch {
    std::array<float, 4> rgba;
    uint32_t first_quad;
    uint32_t quads;
    uint32_t first_instance;
    uint32_t instances;
  };

  std::vector<std::array<float, 8>> quads;      ///< Four corners, in their cell's units.
  std::vector<std::array<float, 6>> instances;  ///< Where the x axis, the y axis and the origin go.
  std::vector<Batch> batches;                   ///< In the style's order.
};

/// Throws `InputError` past 100 million quads or instances.
TriangleMesh make_triangle_mesh(const Layout& layout, CellIndex top, const Style& style);

}  // namespace diecast
