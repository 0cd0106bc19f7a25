#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace diecast {

/// A line through points of the top cell.
struct Outline {
  std::vector<double> xy_um;
  bool closed = true;
};

using PixelOfPoint = std::function<std::optional<std::array<double, 2>>(double x_um, double y_um)>;

/// Draws over tightly packed RGBX rows, in a bright colour with a dark edge, so that it shows on any layout. What would
/// be too small to see gets a ring around it.
void draw_outlines(std::span<const Outline> outlines, const PixelOfPoint& pixel_of, std::span<uint8_t> rgbx,
                   uint32_t width_px);

}  // namespace diecast
