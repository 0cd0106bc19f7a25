#include "layout/markers/marker_geometry.h"

#include <array>
#include <cmath>

#include "layout/outline.h"
#include "layout/query/distance.h"

namespace diecast {
namespace {

/// Borrows the outline of a layout's path, on a grid that is fine enough not to show.
std::vector<MarkerPoint> path_outline(std::span<const MarkerPoint> points) {
  const std::span<const MarkerPoint> line = points.first(points.size() - 2);
  if (line.empty()) return {};
  const auto [width, round] = points[line.size()];
  const MarkerPoint extensions = points.back();
  const auto box = query::Area::around(line);
  const double reach_um = box.longer_side() + width + std::abs(extensions.x) + std::abs(extensions.y);
  const double grid_um = std::pow(10, std::ceil(std::log10(std::max(reach_um, 1.0))) - 8);
  const auto on_grid = [&](double um) { return static_cast<int32_t>(std::lround(um / grid_um)); };

  Cell cell;
  for (const MarkerPoint& point : line) cell.points.push_back({on_grid(point.x - box.x0), on_grid(point.y - box.y0)});
  if (round == 0) cell.points.push_back({on_grid(extensions.x), on_grid(extensions.y)});
  const Shape shape{.kind = round == 0 ? ShapeKind::kExtendedPath : ShapeKind::kRoundPath,
                    .point_count = static_cast<uint32_t>(cell.points.size()),
                    .width_dbu = static_cast<uint32_t>(on_grid(width))};
  std::vector<Point> outline;
  outline_of(cell, shape, outline);
  std::vector<MarkerPoint> result;
  result.reserve(outline.size());
  for (const Point& point : outline) result.push_back({box.x0 + (point.x * grid_um), box.y0 + (point.y * grid_um)});
  return result;
}

/// The quadrilateral between two edges, whichever way each runs.
std::vector<MarkerPoint> gap_between(std::span<const MarkerPoint> ends) {
  const double along = dot(ends[1] - ends[0], ends[3] - ends[2]);
  return {ends[0], ends[1], ends[along > 0 ? 3 : 2], ends[along > 0 ? 2 : 3]};
}

}  // namespace

std::vector<MarkerContour> contours_of(const MarkerSet& set, const Marker& marker) {
  std::vector<MarkerContour> contours;
  const auto add = [&](MarkerContour::Kind kind, std::span<const MarkerPoint> points) {
    if (!points.empty()) contours.push_back({kind, {points.begin(), points.end()}});
  };
  for (const MarkerValue& value : set.values_of(marker)) {
    const std::span<const MarkerPoint> points = set.points_of(value);
    switch (value.kind) {
      case ValueKind::kBox:
        contours.push_back(
            {MarkerContour::kArea, {points[0], {points[1].x, points[0].y}, points[1], {points[0].x, points[1].y}}});
        break;
      case ValueKind::kEdgePair:
      case ValueKind::kSymmetricEdgePair:
        add(MarkerContour::kGap, gap_between(points));
        add(MarkerContour::kLine, points.first(2));
        add(MarkerContour::kLine, points.last(2));
        break;
      case ValueKind::kEdge:
        add(MarkerContour::kLine, points);
        break;
      case ValueKind::kHole:
        add(MarkerContour::kHole, points);
        break;
      case ValueKind::kPath:
        add(MarkerContour::kArea, path_outline(points));
        break;
      default:
        add(MarkerContour::kArea, points);
    }
  }
  return contours;
}

query::Area bounds_of(const MarkerSet& set, const Marker& marker) {
  query::Area box;
  for (const MarkerValue& value : set.values_of(marker)) {
    const std::span<const MarkerPoint> points = set.points_of(value);
    box.add(value.kind == ValueKind::kPath ? query::Area::around(path_outline(points)) : query::Area::around(points));
  }
  return box;
}

std::optional<double> pair_distance_um(const MarkerSet& set, const Marker& marker) {
  const auto is_pair = [](const MarkerValue& value) {
    return value.kind == ValueKind::kEdgePair || value.kind == ValueKind::kSymmetricEdgePair;
  };
  const std::span<const MarkerValue> values = set.values_of(marker);
  if (std::ranges::count_if(values, is_pair) != 1) return std::nullopt;
  const std::span<const MarkerPoint> ends = set.points_of(*std::ranges::find_if(values, is_pair));
  return length(query::shortest_way(std::array{ends[0], ends[1]}, std::array{ends[2], ends[3]}, {}).along());
}

}  // namespace diecast
