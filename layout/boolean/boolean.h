#pragma once

#include <span>
#include <vector>

#include "layout/geometry.h"
#include "layout/query/pace.h"
#include "layout/query/plane.h"

/// Polygon booleans. Whole coordinates along the axes are exact and take a fast way (Boost.Polygon). One slanted edge
/// or fractional coordinate sends an operation the general way (Clipper), which keeps crossings to 1/65,536 of a unit
/// and drops what is only a few such steps wide. No operation can be stopped, and the general way is quadratic at
/// worst, so give it a tile at a time: some hundreds of shapes. Coordinates must fit 32 bits.
namespace diecast::boolean {

using Ring = std::vector<query::Xy>;  ///< A closed outline, its first vertex not repeated.

/// In a result the hull runs counter-clockwise and the holes clockwise. Rings may touch themselves at points.
struct Polygon {
  Ring hull;
  std::vector<Ring> holes;
};

/// A part of the plane: the union of its pieces. In the result of an operation no two pieces overlap, which is called
/// *merged* here, though they may abut.
struct Region {
  std::vector<Rect> rects;
  std::vector<Polygon> polygons;

  /// What has no area is left out.
  void add(const Rect& rect);
  /// Any outline, in either direction, under non-zero winding.
  void add(std::span<const query::Xy> outline);
  void add(std::span<const Point> outline);
  void add(const Region& other);

  [[nodiscard]] bool empty() const { return rects.empty() && polygons.empty(); }
  [[nodiscard]] size_t piece_count() const { return rects.size() + polygons.size(); }
  [[nodiscard]] query::Area bounds() const;
};

enum class Operation : uint8_t { kOr, kAnd, kNot, kXor };

Region combine(const Region& a, Operation operation, const Region& b);
Region merged(const Region& region);

/// Without the parts that are no wider than `width`. What remains is unchanged.
Region without_slivers(const Region& region, double width);

/// Each edge moved outwards by `distance`, or inwards if that is negative. Right angles stay sharp.
Region sized(const Region& region, double distance);

/// Of a merged region, in square units.
double area_of(const Region& merged_region);

/// Whole outlines, with abutting pieces joined.
std::vector<Polygon> outlines_of(const Region& region);

/// One outline that covers the polygon under non-zero winding: each hole is joined to the hull by a cut of no width.
Ring with_cut_lines(const Polygon& polygon);

/// Positive if it runs counter-clockwise.
double signed_area(const Ring& ring);

/// Drops repeated vertices, those within a straight run, and spikes of no width. That may leave none.
void drop_straight_vertices(Ring& ring);

/// It has four vertices, and sides along the axes.
bool is_rectangle(const Ring& ring);

constexpr double kTouching = 1e-3;

/// Whether they come within `kTouching` of each other, if only at a corner.
bool touches(const Polygon& a, const Polygon& b);

Polygon polygon_of(const Rect& rect);
inline query::Area box_of(const Rect& rect) {
  return query::Area::of({rect.x0, rect.y0, rect.x1, rect.y1});
}
/// Takes whole coordinates. Throws `InputError` if they do not fit.
Rect rect_of(const query::Area& box);

/// The connected parts of a region, merged or not.
struct Parts {
  uint32_t count = 0;
  /// For each rectangle and then each polygon, its part. Parts are numbered in the order of their first pieces.
  std::vector<uint32_t> of_piece;
};

/// Joins pieces that `touch`. Unlike the operations, it suits millions of pieces. Throws `query::Stopped`.
Parts connected_parts(const Region& region, query::Pace& pace);

}  // namespace diecast::boolean
