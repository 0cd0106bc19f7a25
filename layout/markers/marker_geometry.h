#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "layout/markers/marker_set.h"

namespace diecast {

/// Bounds in micrometres. Starts empty.
struct MarkerBox {
  double x0 = std::numeric_limits<double>::infinity();
  double y0 = std::numeric_limits<double>::infinity();
  double x1 = -std::numeric_limits<double>::infinity();
  double y1 = -std::numeric_limits<double>::infinity();

  [[nodiscard]] bool empty() const { return !(x0 <= x1); }
  [[nodiscard]] double side() const { return std::max(x1 - x0, y1 - y0); }  ///< The longer.
  [[nodiscard]] MarkerPoint centre() const { return {(x0 + x1) / 2, (y0 + y1) / 2}; }
  /// Touching counts.
  [[nodiscard]] bool meets(const MarkerBox& other) const {
    return x0 <= other.x1 && other.x0 <= x1 && y0 <= other.y1 && other.y0 <= y1;
  }
  void add(const MarkerBox& other) {
    *this = {std::min(x0, other.x0), std::min(y0, other.y0), std::max(x1, other.x1), std::max(y1, other.y1)};
  }
  void add(const MarkerPoint& point) { add({point.x, point.y, point.x, point.y}); }
};

/// Takes a cell's micrometres to those of a cell above it.
struct MarkerPose {
  Matrix matrix;
  MarkerPoint origin;

  MarkerPoint operator()(const MarkerPoint& point) const {
    return {(matrix.xx * point.x) + (matrix.xy * point.y) + origin.x,
            (matrix.yx * point.x) + (matrix.yy * point.y) + origin.y};
  }
  /// `box` must not be empty.
  MarkerBox operator()(const MarkerBox& box) const;
  MarkerPose operator()(const MarkerPose& inner) const;
};

struct MarkerContour {
  /// The numbers are those of the protocol.
  enum Kind : uint8_t {
    kArea,  ///< Closed. It may have no area, or be a single point.
    kHole,  ///< Cut from the area before it.
    kLine,
    kGap,  ///< What lies between the two edges of a pair.
  };
  Kind kind = kArea;
  std::vector<MarkerPoint> points;
};

/// What is drawn for a marker. Nothing, if it has only texts.
std::vector<MarkerContour> contours_of(const MarkerSet& set, const Marker& marker);

/// The bounds of those contours.
MarkerBox bounds_of(const MarkerSet& set, const Marker& marker);

/// The shortest way between the two edges of a pair, which is what a check of width or space has measured. Nothing
/// unless the marker has just one pair.
std::optional<double> pair_distance_um(const MarkerSet& set, const Marker& marker);

}  // namespace diecast
