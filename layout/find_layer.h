#pragma once

#include <algorithm>
#include <optional>

#include "layout/model.h"

namespace diecast {

inline std::optional<LayerIndex> find_layer(const Layout& layout, uint32_t layer, uint32_t datatype) {
  const auto numbers = [](const Layer& candidate) { return std::pair(candidate.layer, candidate.datatype); };
  const auto found = std::ranges::lower_bound(layout.layers, std::pair(layer, datatype), {}, numbers);
  if (found == layout.layers.end() || numbers(*found) != std::pair(layer, datatype)) return std::nullopt;
  return static_cast<LayerIndex>(found - layout.layers.begin());
}

}  // namespace diecast
