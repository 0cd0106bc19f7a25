#pragma once

#include <optional>
#include <vector>

#include "layout/markers/marker_set.h"

namespace diecast {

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

/// The bounds of those contours, in micrometres.
query::Area bounds_of(const MarkerSet& set, const Marker& marker);

/// The shortest way between the two edges of a pair, which is what a check of width or space has measured. Nothing
/// unless the marker has just one pair.
std::optional<double> pair_distance_um(const MarkerSet& set, const Marker& marker);

}  // namespace diecast
