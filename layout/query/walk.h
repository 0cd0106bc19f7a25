#pragma once

#include "layout/cell_filter.h"
#include "layout/query/layout_index.h"

namespace diecast::query {

/// The part of a layout that a query is about.
struct Selection {
  const LayoutIndex& index;
  CellIndex top = 0;
  CellFilter filter;
  std::vector<LayerIndex> layers;  ///< Topmost first, each at most once.
};

/// A box of the top cell, and what a walk would find by going into it.
struct Region {
  Area area;
  uint32_t depth = 0;      ///< Of its shapes or texts, or of its placed cells. The top cell is at 0.
  uint32_t levels = 0;     ///< For placements, the most levels that they add. 0 for shapes and texts.
  double largest_dbu = 0;  ///< For placements, no placed cell's `shown_size` is larger.
};

/// Steers a walk. Paths and elements are valid only during a call.
class Visitor {
public:
  static constexpr double kSkip = kInfinity;

  virtual ~Visitor() = default;

  /// Of neighbouring regions the lowest goes first, and equals go in an order that depends on the layout alone. It is
  /// asked again just before going in, so a search for the nearest can tighten as it finds things.
  virtual double rank(const Region& region) { return region.area.meets(within) ? 0 : kSkip; }

  /// Whether to look at the copies of an element of the top cell.
  virtual bool admits(const Element& /*element*/) { return true; }

  /// Whether to go into the last instance of `path`.
  virtual bool enter(InstancePath /*path*/) { return true; }

  /// A shape or text in the last instance of `path`, whose `rough_bounds` were not skipped.
  virtual void visit(InstancePath /*path*/, const Element& /*element*/, LayerIndex /*layer*/) {}

  /// `rank` would skip whatever does not meet this box, so the walk need not ask. It is read once, at the start.
  Area within = kEverywhere;
  bool done = false;  ///< Ends the walk.
};

/// Each walks down from the top cell, without recursion and without expanding arrays that are skipped, and goes into no
/// placement that the filter closes. False if `pace` was spent first. They throw `Stopped`.
bool walk_shapes(const Selection& selection, Visitor& visitor, Pace& pace);
bool walk_texts(const Selection& selection, Visitor& visitor, Pace& pace);
/// Only enters, whatever the layers.
bool walk_placements(const Selection& selection, const Trail& trail, Visitor& visitor, Pace& pace);

/// The plain case: calls `visit` for each copy of each shape whose `rough_bounds` meet `box`.
bool for_each_shape(const Selection& selection, const Area& box, Pace& pace,
                    const std::function<void(InstancePath, const Element&, LayerIndex)>& visit);

}  // namespace diecast::query
