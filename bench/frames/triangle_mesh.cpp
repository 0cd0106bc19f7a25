#include "bench/frames/triangle_mesh.h"

#include <map>
#include <ranges>

#include "layout/error.h"
#include "layout/outline.h"
#include "renderer/scene/trapezoids.h"

namespace diecast {
namespace {

using Quad = std::array<float, 8>;
using Instance = std::array<float, 6>;

template <typename... Numbers>
std::array<float, sizeof...(Numbers)> floats(Numbers... numbers) {
  return {static_cast<float>(numbers)...};
}

/// Calls `visit` with each copy's displacement, and counts `each` items a copy against the limit.
void for_each_copy(const Cell& cell, RepetitionIndex index, size_t each, double& items, const auto& visit) {
  static const Repetition single;
  const Repetition& repetition = index == kNone ? single : cell.repetitions[index];
  items += static_cast<double>(repetition.count()) * static_cast<double>(each);
  if (items > 1e8) throw InputError("plain triangles would need over 100 million quads or instances");
  for (uint64_t copy = 0; copy < repetition.count() && each > 0; ++copy) visit(repetition.displacement(copy));
}

std::vector<std::vector<Instance>> instances_by_cell(const Layout& layout, CellIndex top) {
  std::vector<std::vector<Instance>> instances(layout.cells.size());
  instances[top] = {{1, 0, 0, 1, 0, 0}};
  double count = 0;
  for (const CellIndex index : std::views::reverse(layout.bottom_up)) {
    for (const Placement& placement : layout.cells[index].placements) {
      const Matrix m = matrix_of(layout.transforms[placement.transform]);
      for_each_copy(layout.cells[index], placement.repetition, instances[index].size(), count, [&](Step shift) {
        const double x = placement.origin.x + shift.x;
        const double y = placement.origin.y + shift.y;
        for (const auto& [xx, yx, xy, yy, x0, y0] : instances[index]) {
          instances[placement.cell].push_back(floats(xx * m.xx + xy * m.yx, yx * m.xx + yy * m.yx,
                                                     xx * m.xy + xy * m.yy, yx * m.xy + yy * m.yy, xx * x + xy * y + x0,
                                                     yx * x + yy * y + y0));
        }
      });
    }
  }
  return instances;
}

std::map<LayerIndex, std::vector<Quad>> quads_by_layer(const Cell& cell, double& count) {
  std::map<LayerIndex, std::vector<Quad>> quads;
  for (const auto& [layer, rects] : cell.rects) {
    count += static_cast<double>(rects.size());
    for (const auto& [x0, y0, x1, y1] : rects) quads[layer].push_back(floats(x0, y0, x1, y0, x1, y1, x0, y1));
  }
  std::vector<Point> outline;
  std::vector<Trapezoid> pieces;
  for (const Shape& shape : cell.shapes) {
    outline_of(cell, shape, outline);
    pieces.clear();
    cut_into_trapezoids(outline, pieces);
    std::erase_if(pieces, [](const Trapezoid& piece) { return piece.y0 == piece.y1; });
    for_each_copy(cell, shape.repetition, pieces.size(), count, [&](Step shift) {
      const auto [x, y] = shift;
      for (const Trapezoid& t : pieces) {
        quads[shape.layer].push_back(floats(t.left_at_y0 + x, t.y0 + y, t.right_at_y0 + x, t.y0 + y, t.right_at_y1 + x,
                                            t.y1 + y, t.left_at_y1 + x, t.y1 + y));
      }
    });
  }
  return quads;
}

}  // namespace

TriangleMesh make_triangle_mesh(const Layout& layout, CellIndex top, const Style& style) {
  TriangleMesh mesh;
  std::vector<std::vector<TriangleMesh::Batch>> batches_by_layer(layout.layers.size());
  const auto instances = instances_by_cell(layout, top);
  const auto size_of = [](const auto& list) { return static_cast<uint32_t>(list.size()); };
  double quad_count = 0;
  for (CellIndex cell = 0; cell < layout.cells.size(); ++cell) {
    if (instances[cell].empty()) continue;
    for (const auto& [layer, quads] : quads_by_layer(layout.cells[cell], quad_count)) {
      batches_by_layer[layer].push_back(
          {{}, size_of(mesh.quads), size_of(quads), size_of(mesh.instances), size_of(instances[cell])});
      mesh.quads.insert(mesh.quads.end(), quads.begin(), quads.end());
    }
    mesh.instances.insert(mesh.instances.end(), instances[cell].begin(), instances[cell].end());
  }
  for (const LayerPaint& paint : style.paints) {
    const auto channel = [&](int shift) { return (paint.fill >> shift & 0xff) / 255.0; };
    for (TriangleMesh::Batch& batch : batches_by_layer[paint.layer]) {
      batch.rgba = floats(channel(16), channel(8), channel(0), paint.opacity);
      mesh.batches.push_back(batch);
    }
  }
  return mesh;
}

}  // namespace diecast
