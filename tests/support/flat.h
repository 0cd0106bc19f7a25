#pragma once

#include <map>

#include "layout/query/walk.h"
#include "tests/support/random_layout.h"

namespace diecast::query {

/// The placements on the way down, and last the element itself.
using Address = std::vector<Element>;

Address address_of(InstancePath path);
Address address_of(const Located& located);

/// One copy of a shape, text or placement.
struct FlatItem {
  Address address;
  CellIndex cell = 0;  ///< That holds it; for a placement, the placed one.
  LayerIndex layer = kNone;
  PropertiesIndex properties = kNone;
  std::string text;
  std::vector<Xy> outline;  ///< For a placement, the corners of its cell's bounds.
  Area bounds;

  /// To the nearest edge.
  [[nodiscard]] double edge_distance(Xy point) const;
  [[nodiscard]] bool covers(Xy point) const;
  [[nodiscard]] double distance(Xy point) const { return covers(point) ? 0 : edge_distance(point); }
};

/// The reference: every copy of everything in a selection, each vertex transformed level by level.
struct Flat {
  explicit Flat(const Selection& selection);

  std::vector<FlatItem> shapes;
  std::vector<FlatItem> texts;
  std::vector<FlatItem> placements;
};

/// Gives `set` one more property.
void add_property(Layout& layout, PropertiesIndex& set, std::string_view name, std::string_view value);

/// A `random_layout` that can be flattened in a moment, with texts, properties and shared offset lists added, and a
/// random choice of layers, hidden cells and depth.
struct RandomCase {
  explicit RandomCase(uint32_t seed);

  /// At most `spread` each way from a vertex.
  Xy near_a_shape(int32_t spread);

  Dice dice;
  Layout layout;
  LayoutIndex index;
  Selection selection;
  Flat flat;
};

/// A layout with its index, and all of it selected, the last layer on top.
struct Indexed {
  explicit Indexed(Layout made);

  Layout layout;
  LayoutIndex index;
  Selection all;
};

}  // namespace diecast::query
