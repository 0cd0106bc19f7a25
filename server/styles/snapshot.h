#pragma once

#include <array>
#include <functional>
#include <string>

#include "server/chip/open_chip.h"
#include "server/steering/show.h"
#include "server/styles/outlines.h"

namespace diecast {

namespace wire {
class View;
}

/// What `view` shows of `chip`, in the dark theme. Cells and layers that the chip lacks are passed over, but a top cell
/// that it lacks throws `InputError`. An empty name stands for the chip's own top cell.
Subject subject_of(const wire::View& view, const Chip& chip);

struct SnapshotOptions {
  uint32_t width_px = 960;
  uint32_t height_px = 600;
  Theme theme = Theme::kLight;
  bool jpeg = false;              ///< Or else PNG.
  std::vector<Outline> outlines;  ///< Drawn over it.
};

struct Snapshot {
  std::string bytes;
  /// Takes a point of the top cell in micrometres to the picture's pixels. In 3D the point lies on top of the layer
  /// or, for `kNone`, of the stack, and has no pixel if it is behind the eye.
  std::function<std::optional<std::array<double, 2>>(double x_um, double y_um, LayerIndex layer)> locate;
  double px_per_um = 0;  ///< In perspective, at the centre.
};

/// The settled picture of `view`, with its box widened to the picture's shape, held in memory whole. Any thread may
/// call it. Throws `InputError` if the view cannot be drawn.
Snapshot take_snapshot(const Chip& chip, const wire::View& view, const SnapshotOptions& options = {});

/// The same with a subject of the caller's making, whose theme counts.
Snapshot take_snapshot(const Chip& chip, const wire::View& view, Subject subject, const SnapshotOptions& options);

}  // namespace diecast
