#pragma once

#include "layout/trace/patch.h"
#include "layout/trace/plan.h"

namespace diecast::trace {

/// Finds the parts of a shape that conduct.
class Cutter {
public:
  /// It gives up after reading `most_masks` shapes of mask layers in all.
  Cutter(const Plan& plan, uint64_t most_masks, query::Pace& pace);

  /// Sets `parts` to those of a carrier's shape, given in the top cell, that lie in `window`. If it must give up, which
  /// it also does well past `most_parts`, those near `focus` have come first.
  void cut(std::span<const Xy> outline, const Carrier& carrier, const Area& window, Xy focus, uint64_t most_parts);

  std::vector<Trapezoid> parts;
  bool whole = true;  ///< No mask came near the shape.
  bool gave_up = false;

private:
  void slice_bare(std::span<const Xy> outline, const Area& window);
  [[nodiscard]] bool meets_a_mask();
  /// False if there are more than `most` masks in the window.
  bool cut_window(const Trapezoid& bare, const Carrier& carrier, const Area& window, size_t most);

  const Plan& plan_;
  query::Pace& pace_;
  int64_t masks_left_;
  size_t most_parts_ = 0;
  query::Selection masks_;
  query::Slicer slicer_;
  Trapezoids bare_;
  std::vector<Xy> mask_outline_;
};

}  // namespace diecast::trace
