#pragma once

#include <cmath>

#include "server/base/arguments.h"
#include "server/steering/camera.h"

namespace diecast {

struct Chip;

Camera camera_on(const Window& window_dbu, const PictureSize& size);

/// On `box_um` as an option spells it or, if that is empty, on a dense spot at 60 nm a pixel.
Camera starting_camera(const Chip& chip, const std::string& box_um, const PictureSize& size);

/// The same place in 3D, as the page first shows it.
Camera leaning(const Chip& chip, const Camera& flat);
Camera leaning(const Camera& flat, double top_dbu);

/// The cameras of a scripted gesture, one for each refresh of a 60 Hz display.
struct Gesture {
  static constexpr int kCamerasPerS = 60;
  /// A drag of 18 pixels a frame, to the right and down; like a hand's, it is not in whole pixels.
  static constexpr double kDragXPx = 17.13;
  static constexpr double kDragYPx = 5.53;

  /// A drag of about 4 pixels a frame in the page.
  static constexpr double kOrbitDegPerS = 70;

  Camera start;  ///< If it is in 3D, the gesture is an orbit.
  bool zooms = false;
  int steps = 0;

  /// Step 0 is the start and step `steps + 1` the rest after the last; only those two do not move.
  /// A zoom goes back and forth at 4 times a second, between half and twice the starting scale.
  /// An orbit goes round, and nods by 15 degrees each way.
  [[nodiscard]] Camera at(int step) const {
    Camera camera = start;
    camera.sequence = static_cast<uint32_t>(step);
    camera.moving = step > 0 && step <= steps;
    step = std::min(step, steps);
    PixelRect& viewport = camera.viewport;
    if (std::optional<Eye>& eye = camera.grid.eye) {
      eye->turn_deg += kOrbitDegPerS * step / kCamerasPerS;
      eye->tilt_deg += 15 * std::sin(2.0 * step / kCamerasPerS);
      return camera;
    }
    if (!zooms) {
      viewport.x += std::llround(step * kDragXPx);
      viewport.y += std::llround(step * kDragYPx);
      return camera;
    }
    // A little out of step, so that it never comes to rest where the client already has the lossless picture.
    const double seconds = std::max(step - 0.25, 0.0) / kCamerasPerS;
    const double doublings = std::abs(std::fmod(2 * seconds + 1, 4) - 2) - 1;
    camera.grid.dbu_per_px = static_cast<float>(start.grid.dbu_per_px * std::exp2(doublings));
    const auto about_centre = [&](int64_t corner, int64_t size) {
      const double half = static_cast<double>(size) / 2;
      return std::llround((static_cast<double>(corner) + half) * std::exp2(-doublings) - half);
    };
    viewport.x = about_centre(viewport.x, viewport.width);
    viewport.y = about_centre(viewport.y, viewport.height);
    return camera;
  }
};

}  // namespace diecast
