#include "renderer/scene/layers.h"

#include <fmt/core.h>

#include <algorithm>

#include "renderer/kernel/format.h"
#include "renderer/scene/error.h"
#include "renderer/scene/pieces.h"

namespace diecast {
namespace {

using namespace kernel;

constexpr uint32_t kBuckets = 32;

/// Neighbouring layers share a bucket, since they tend to be drawn together, and busy layers get one to themselves.
void assign_buckets(std::vector<SceneLayer>& layers) {
  const auto fits = [&](double most) {
    uint32_t bucket = 0;
    double held = 0;
    for (SceneLayer& layer : layers) {
      const double shapes = static_cast<double>(layer.flat_shapes) + 1;
      if (held > 0 && held + shapes > most) {
        ++bucket;
        held = 0;
      }
      held += shapes;
      layer.bucket = bucket;
    }
    return bucket < kBuckets;
  };
  double most = 1;
  while (!fits(most)) most *= 1.125;
}

/// From a few shapes of each layer in each cell, weighted by how many there are.
void measure_sizes(const Layout& layout, std::vector<SceneLayer>& layers) {
  constexpr size_t kSampled = 8;
  std::vector<dvec2> class_sums(layers.size());
  std::vector<double> weights(layers.size());
  std::vector<size_t> seen(layers.size());
  Pieces pieces;
  const auto note = [&](LayerIndex layer, uint32_t size, const Box& bounds, size_t weight) {
    const uint32_t length = size_class(static_cast<float>(std::max(bounds.width(), bounds.height())));
    class_sums[layer] += dvec2(size, length) * static_cast<double>(weight);
    weights[layer] += static_cast<double>(weight);
  };
  for (const Cell& cell : layout.cells) {
    for (const LayerRects& group : cell.rects) {
      const size_t stride = group.rects.size() / kSampled + 1;
      for (size_t index = 0; index < group.rects.size(); index += stride) {
        note(group.layer, size_of(piece_of(group.rects[index], 0)), box_of(group.rects[index]), stride);
      }
    }
    for (const Shape& shape : cell.shapes) {
      // Cutting is costly, so the gaps between samples grow with the count.
      const size_t stride = std::bit_ceil(seen[shape.layer] / kSampled + 1);
      if (seen[shape.layer]++ % stride != 0) continue;
      cut_shape(cell, shape, 0, pieces);
      if (pieces.count() != 0) note(shape.layer, pieces.size, pieces.bounds, stride);
    }
  }
  for (size_t layer = 0; layer < layers.size(); ++layer) {
    const uvec2 mean_class = weights[layer] > 0 ? glm::round(class_sums[layer] / weights[layer]) : dvec2(1);
    layers[layer].typical_size_dbu = size_of_class(mean_class.x);
    layers[layer].typical_length_dbu = size_of_class(mean_class.y);
  }
}

}  // namespace

std::vector<SceneLayer> survey_layers(const Layout& layout) {
  if (layout.layers.size() > kMaxLayers) {
    throw SceneError(
        fmt::format("the layout has {} layers; at most {} can be drawn", layout.layers.size(), kMaxLayers));
  }
  std::vector<SceneLayer> layers(layout.layers.size());
  for (size_t index = 0; index < layers.size(); ++index) {
    layers[index].numbers = {layout.layers[index].layer, layout.layers[index].datatype};
  }
  if (!layout.top_cells.empty()) {
    const std::vector<uint64_t> counts = flattened_shape_counts(layout, layout.top_cells[0]);
    for (size_t layer = 0; layer < layers.size(); ++layer) layers[layer].flat_shapes = counts[layer];
  }
  assign_buckets(layers);
  measure_sizes(layout, layers);
  return layers;
}

}  // namespace diecast
