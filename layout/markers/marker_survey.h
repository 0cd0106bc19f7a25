#pragma once

#include <span>
#include <vector>

#include "layout/markers/marker_map.h"

namespace diecast {

/// One set's chosen markers under one top cell.
struct MarkerSource {
  const MarkerMap* map = nullptr;
  std::shared_ptr<const MarkerMap::Tally> tally;
  MarkerMap::NodeIndex top = 0;
};

struct PlacedMarker {
  uint32_t source = 0;
  MarkerIndex marker = 0;
  query::Affine pose;
};

struct MarkerCluster {
  MarkerCount count;
  MarkerPoint centre;  ///< Of mass.
  query::Area bounds;
  PlacedMarker example;
};

struct MarkerSurvey {
  static constexpr size_t kMaxMarkers = 1000;

  std::vector<PlacedMarker> markers;
  std::vector<MarkerCluster> clusters;  ///< Each of two or more, and `kMaxMarkers` at most.
};

/// Accounts for every marker that meets `view`, once: by itself if there is room to see it, or else in a cluster, which
/// may take in some from just outside. The work is bounded, however many markers there are.
MarkerSurvey survey_markers(std::span<const MarkerSource> sources, const query::Area& view, double um_per_px);

}  // namespace diecast
