#pragma once

#include "layout/boolean/boolean.h"
#include "layout/diff/diff.h"

namespace diecast::diff {

using query::Affine;
using query::Area;
using query::Element;
using query::ElementKind;
using query::Xy;

/// The shapes of one compared layer, or its labels: twice its index in `Grid::layers`, plus 1 for labels.
using Channel = uint32_t;

inline bool is_for_labels(Channel channel) {
  return channel % 2 == 1;
}

/// One copy of a shape or label on the grid.
struct Figure {
  Channel channel = 0;
  Area box;                    ///< For a label, the unit square above and to the right of its anchor.
  boolean::Ring ring;          ///< Empty unless it is other than its box.
  const Text* text = nullptr;  ///< For a label.

  /// Sets `box` from `ring`, and simplifies that. False if no area is left.
  bool tidy();
  /// False if nothing of it lies in `window`.
  bool cut_to(const Area& window);
  /// The same for the same outline as seen from `origin`, wherever that starts and whichever way it runs.
  [[nodiscard]] uint64_t key(Xy origin = {}) const;
};

/// One of the two layouts, seen on the common grid.
struct Side {
  const LayoutIndex& index;
  const Layout& layout;
  double scale = 1;                ///< Grid units in its database unit: a whole number.
  std::vector<Channel> channels;   ///< For the shapes of each `LayerIndex`. `kNone` if the layer is not compared.
  std::vector<LayerIndex> layers;  ///< For each of `Grid::layers`. `kNone` if this layout lacks it.
  bool rounds = true;              ///< If not, `draw` leaves vertices between grid points.

  /// Makes the figure of one copy of a rectangle, shape or text. `pose` is that of its cell, in grid units. Below a
  /// magnified or any-angle placement, vertices go to the nearest grid point, as they do when a tool flattens it.
  /// False if it has no area or is not compared.
  bool draw(const Cell& cell, const Element& element, const Affine& pose, Figure& figure) const;

  /// Of one copy of a placement, in its cell.
  [[nodiscard]] Affine pose_of(const Cell& cell, const Placement& placement, uint64_t copy) const;
  [[nodiscard]] Area scaled(const Area& box) const {
    return {box.x0 * scale, box.y0 * scale, box.x1 * scale, box.y1 * scale};
  }
};

struct Posed {
  CellIndex cell = 0;
  Affine pose;
};

/// The coarsest grid on which the coordinates of both layouts are whole, and the layers to compare.
struct Grid {
  /// With `finest_um`, a length of that size is whole too. Throws `InputError` if there is no such grid.
  Grid(const LayoutIndex& a, const LayoutIndex& b, std::span<const LayerNumber> chosen, double finest_um = 0);

  [[nodiscard]] Xy to_um(Xy at) const { return {at.x / units_per_um, at.y / units_per_um}; }
  [[nodiscard]] Area to_um(const Area& box) const {
    return {box.x0 / units_per_um, box.y0 / units_per_um, box.x1 / units_per_um, box.y1 / units_per_um};
  }
  /// Without the noise of binary fractions, so that a length on the grid comes out whole.
  [[nodiscard]] double from_um(double length_um) const;
  /// Rounded outwards.
  [[nodiscard]] Area from_um(const Area& box_um) const;

  double units_per_um = 0;
  std::vector<Layer> layers;  ///< In order.
  std::array<Side, 2> sides;  ///< A, then B.
};

inline LayerNumber number_of(const Layer& layer) {
  return {layer.layer, layer.datatype};
}

inline Area rounded_outwards(const Area& box) {
  return {std::floor(box.x0), std::floor(box.y0), std::ceil(box.x1), std::ceil(box.y1)};
}

/// Whether whole coordinates stay whole.
bool is_quarter_turn(const Matrix& matrix);

}  // namespace diecast::diff
