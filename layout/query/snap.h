#pragma once

#include <optional>

#include "layout/query/walk.h"

namespace diecast::query {

struct Snapped {
  Xy at;
  bool on_vertex = false;
  LayerIndex layer = 0;
  Edge edge;
};

/// The nearest vertex or edge within reach. A vertex wins unless an edge is nearer by more than half the reach.
/// Along a horizontal or vertical edge, the point is rounded to a whole unit.
/// Both functions throw `InputError` on a pile of a million shapes, and never give a point that is not the nearest.
std::optional<Snapped> snap(const Selection& selection, Xy at, double reach_dbu, const std::stop_token& stop);

/// Where an edge crosses or touches `line`, nearest to the foot of `at` on it and within reach of that.
std::optional<Snapped> snap_along(const Selection& selection, const Line& line, Xy at, double reach_dbu,
                                  const std::stop_token& stop);

}  // namespace diecast::query
