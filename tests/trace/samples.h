#pragma once

#include <gmock/gmock.h>

#include "layout/error.h"
#include "layout/query/layout_index.h"
#include "layout/trace/tracer.h"
#include "tests/support/layout_builder.h"
#include "tests/support/refusals.h"

namespace diecast {

/// Layers 1/0 to 5/0.
constexpr LayerIndex kMetal1 = 0;
constexpr LayerIndex kVia = 1;
constexpr LayerIndex kMetal2 = 2;
constexpr LayerIndex kMarker = 3;
constexpr LayerIndex kSpare = 4;
constexpr uint32_t kLayerCount = 5;

/// Two metals, of which a marker cuts the lower.
inline Connectivity two_metals() {
  return {.symbols = {{"m1", "1/0-4/0"}, {"via", "2/0"}, {"m2", "3/0"}}, .connections = {{"m1", "via", "m2"}}};
}

/// A layout with all that tracing it takes.
struct Traced {
  explicit Traced(Layout made, const Connectivity& connectivity = two_metals())
      : layout(std::move(made)), index(layout), tracer(index, kTop, connectivity) {}

  Layout layout;
  LayoutIndex index;
  Tracer tracer;
};

/// In square database units of 1 nm.
inline double area_on(const Net& net, uint32_t conductor) {
  const auto found = std::ranges::find(net.layers, conductor, &NetLayer::conductor);
  return found == net.layers.end() ? 0 : found->area_um2 * 1e6;
}

}  // namespace diecast
