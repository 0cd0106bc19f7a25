#pragma once

#include "layout/trace/patch.h"
#include "layout/trace/plan.h"

namespace diecast::trace {

/// Builds the layout that shows a net or a path: one cell, with each conductor on the layer that it is shown as.
class Drawing {
public:
  /// All that is added lies within `bounds`. If they pass 32 bits, the drawing gets a coarser unit than the chip.
  Drawing(const Plan& plan, const Area& bounds);

  void add(uint32_t conductor, const Trapezoid& piece);
  void add(uint32_t conductor, std::span<const Xy> outline);

  std::shared_ptr<const Layout> finish() &&;

private:
  [[nodiscard]] Point rounded(Xy point) const;

  const Plan& plan_;
  double scale_;
  Layout layout_;  ///< Until `finish`, its layers are those of the chip.
};

/// Whether a drawing covers a point, in its own units, on one of its own layers.
bool covers(const Layout& drawing, LayerIndex layer, Xy point);

/// How many of a drawing's units make one of the chip's.
double scale_for(const Area& bounds);

}  // namespace diecast::trace
