#pragma once

#include <map>
#include <optional>

#include "layout/query/trapezoid.h"
#include "layout/query/walk.h"

namespace diecast::query {

/// Small cells, flattened and merged on one layer. Such a cell is placed thousands of times, and to move its few parts
/// costs far less than to walk it again.
class Stamps {
public:
  Stamps(const Selection& selection, Pace& pace) : inside_(selection), pace_(pace) {}

  void start_layer(LayerIndex layer);

  /// What the cell covers down to `max_depth` below it, in parts that do not overlap. Null if it is not small. Valid
  /// until the next call.
  const std::vector<Trapezoid>* of(CellIndex cell, uint32_t max_depth);

private:
  std::optional<std::vector<Trapezoid>> make();

  Selection inside_;
  Pace& pace_;
  std::map<std::pair<CellIndex, uint32_t>, std::optional<std::vector<Trapezoid>>> made_;
  size_t held_parts_ = 0;
  Slicer slicer_;
};

}  // namespace diecast::query
