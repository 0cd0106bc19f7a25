#include "layout/query/stamps.h"

#include "layout/query/cell_graph.h"

namespace diecast::query {
namespace {

constexpr double kMostShapes = 2000;  // On all layers.
constexpr size_t kMostVertices = 8000;
constexpr size_t kMostParts = 4000;
constexpr size_t kMostHeldParts = 1 << 19;

}  // namespace

void Stamps::start_layer(LayerIndex layer) {
  inside_.layers = {layer};
  made_.clear();
  held_parts_ = 0;
}

const std::vector<Trapezoid>* Stamps::of(CellIndex cell, uint32_t max_depth) {
  if (inside_.index.graph(pace_.stop()).flat_shapes(cell) > kMostShapes) return nullptr;
  auto known = made_.find({cell, max_depth});
  if (known == made_.end()) {
    if (held_parts_ > kMostHeldParts) start_layer(inside_.layers[0]);
    inside_.top = cell;
    inside_.filter.max_depth = max_depth;
    known = made_.emplace(std::pair(cell, max_depth), make()).first;
    held_parts_ += 1 + (known->second ? known->second->size() : 0);
  }
  return known->second ? &*known->second : nullptr;
}

std::optional<std::vector<Trapezoid>> Stamps::make() {
  const Layout& layout = inside_.index.layout;
  const Area bounds = footprint(layout.cells[inside_.top]);
  slicer_.reset(bounds);
  std::vector<Xy> outline;
  size_t vertices = 0;
  const bool walked = for_each_shape(inside_, bounds, pace_, [&](InstancePath path, const Element& shape, LayerIndex) {
    if (vertices > kMostVertices) return;
    placed_outline(layout, path.back(), shape, outline);
    vertices += outline.size();
    slicer_.add(outline);
  });
  if (!walked || vertices > kMostVertices) return std::nullopt;
  int depth = 0;
  const auto covered = [&](uint32_t /*polygon*/, bool entering) { return (depth += entering ? 1 : -1) > 0; };
  std::vector<Trapezoid> parts;
  if (!slicer_.slice(covered, pace_, kMostParts, parts)) return std::nullopt;
  return parts;
}

}  // namespace diecast::query
