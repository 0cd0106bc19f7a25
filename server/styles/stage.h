#pragma once

#include <span>

#include "renderer/space/solids.h"
#include "server/chip/open_chip.h"
#include "server/steering/camera.h"
#include "server/steering/show.h"

namespace diecast {

/// What `subject` draws in 3D. `style` is the subject's own.
Solids solids_for(const Chip& chip, const Subject& subject, const Style& style, const Shaping& shaping);

/// A subject set out for one 3D grid, whose world pixels are those that it takes and gives. Cheap to make. It points
/// into the chip and the subject.
class Stage {
public:
  /// `grid` must have an eye, and `style` is the subject's own.
  Stage(const Chip& chip, const Subject& subject, const Style& style, const Grid& grid);

  void draw(Canvas& canvas, Refinement refinement, std::span<const Region> regions) const;

  [[nodiscard]] std::optional<SpaceHit> pick(double x_px, double y_px) const;

  /// Nothing for a point behind the eye.
  [[nodiscard]] std::optional<std::array<double, 2>> locate(const std::array<double, 3>& point_dbu) const;

  /// The top of the layer's slabs or, if it has none, of all.
  [[nodiscard]] double top_dbu(LayerIndex layer) const;

  const Solids solids;

private:
  const Renderer& renderer_;
  SpaceView view_;
};

}  // namespace diecast
