#pragma once

#include <functional>
#include <vector>

#include "layout/query/pace.h"
#include "layout/query/plane.h"

namespace diecast::query {

/// The area that some polygons cover within a window, each under non-zero winding, with overlaps counted once.
/// Crossings are not moved to any grid, and whole coordinates along the axes give the exact number. The time grows with
/// the vertices times the edges that a vertical line meets, so `Cover` gives it a tile at a time.
class UnionArea {
public:
  /// An edge that is not vertical, from left to right, relative to the window's lower left corner.
  struct Side {
    double x0;
    double x1;
    double y0;
    double slope;
    uint32_t polygon;  ///< Counts those that `add` has taken.
    int turn;          ///< Of the winding number, going up.

    [[nodiscard]] double y_at(double x) const { return y0 + slope * (x - x0); }
  };

  /// Starts again without polygons.
  void reset(const Area& window);

  /// False if no part of the polygon is in the window.
  bool add(std::span<const Xy> outline);

  /// Polygons may be added afterwards.
  double area(Pace& pace);

  /// Cuts the window into upright slabs in which no edges end or cross, and visits each, from the left, with its edges
  /// from the bottom up, until `visit` returns false.
  void for_each_slab(Pace& pace, const std::function<bool(double left, double right, std::span<const Side>)>& visit);

private:
  void sort_active(double x);
  [[nodiscard]] double first_crossing(double left, double right) const;
  double covered_height(double x);

  Area window_;
  bool slanted_ = false;
  std::vector<Side> sides_;
  std::vector<Side> active_;
  std::vector<int> windings_;  ///< By polygon. All 0 between slabs.
  std::vector<Xy> clipped_;
};

}  // namespace diecast::query
