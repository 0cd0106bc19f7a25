#include "server/styles/outlines.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace diecast {
namespace {

using Spot = std::complex<double>;

constexpr double kInkPx = 1.5;  // From the line's middle, as are the next two.
constexpr double kEdgePx = 3;
constexpr double kReachPx = kEdgePx + 0.5;
constexpr double kRingPx = 14;

/// How near each pixel is to any line: from 0, out of reach, to 255.
class Nearness {
public:
  Nearness(size_t width_px, size_t height_px)
      : width_px_(width_px), height_px_(height_px), values_(width_px * height_px) {}

  /// Takes time for the line's length within the picture, however slanted or long it is.
  void add_line(Spot from, Spot to) {
    const Spot along = to - from;
    const auto [top, bottom] = near(from.imag(), to.imag(), height_px_);
    for (size_t y = top; y < bottom; ++y) {
      const double row = static_cast<double>(y) + 0.5;
      const auto x_at = [&](double height, double if_level) {
        const double part = along.imag() == 0 ? if_level : std::clamp((height - from.imag()) / along.imag(), 0.0, 1.0);
        return from.real() + (part * along.real());
      };
      const auto [left, right] = near(x_at(row - kReachPx, 0), x_at(row + kReachPx, 1), width_px_);
      for (size_t x = left; x < right; ++x) {
        const Spot offset = Spot(static_cast<double>(x) + 0.5, row) - from;
        const double part = along == 0.0 ? 0 : std::clamp((offset / along).real(), 0.0, 1.0);
        const double nearness = std::max(1 - (std::abs(offset - (part * along)) / kReachPx), 0.0);
        uint8_t& value = values_[(y * width_px_) + x];
        value = std::max(value, static_cast<uint8_t>(std::lround(255 * nearness)));
      }
    }
  }

  void add_ring(Spot centre) {
    constexpr int kSides = 32;
    const auto corner = [&](int side) { return centre + std::polar(kRingPx, 2 * std::numbers::pi * side / kSides); };
    for (int side = 0; side < kSides; ++side) add_line(corner(side), corner(side + 1));
  }

  void paint(std::span<uint8_t> rgbx) const {
    constexpr std::array<double, 3> kInk = {0xff, 0xe1, 0x4d};
    constexpr double kEdge = 0x10;
    for (size_t pixel = 0; pixel < values_.size(); ++pixel) {
      if (values_[pixel] == 0) continue;
      const double distance_px = kReachPx * (1 - (values_[pixel] / 255.0));
      const auto cover = [&](double radius_px) { return std::clamp(radius_px + 0.5 - distance_px, 0.0, 1.0); };
      for (size_t channel = 0; channel < kInk.size(); ++channel) {
        uint8_t& byte = rgbx[(4 * pixel) + channel];
        const double edged = std::lerp(static_cast<double>(byte), kEdge, cover(kEdgePx));
        byte = static_cast<uint8_t>(std::lround(std::lerp(edged, kInk.at(channel), cover(kInkPx))));
      }
    }
  }

private:
  /// The pixels within reach of the stretch between two coordinates.
  static std::pair<size_t, size_t> near(double a, double b, size_t side_px) {
    const auto inside = [&](double px) { return static_cast<size_t>(std::clamp(px, 0.0, 1.0 * side_px)); };
    return {inside(std::min(a, b) - kReachPx), inside(std::max(a, b) + kReachPx + 1)};
  }

  size_t width_px_;
  size_t height_px_;
  std::vector<uint8_t> values_;
};

}  // namespace

void draw_outlines(std::span<const Outline> outlines, const PixelOfPoint& pixel_of, std::span<uint8_t> rgbx,
                   uint32_t width_px) {
  Nearness nearness(width_px, rgbx.size() / 4 / width_px);
  std::optional<Spot> first;
  double extent_px = 0;
  for (const Outline& outline : outlines) {
    std::vector<Spot> spots;
    for (size_t x = 0; x + 1 < outline.xy_um.size(); x += 2) {
      const auto px = pixel_of(outline.xy_um[x], outline.xy_um[x + 1]);
      if (px && std::isfinite((*px)[0] + (*px)[1])) spots.emplace_back((*px)[0], (*px)[1]);
    }
    if (spots.empty() || 2 * spots.size() < outline.xy_um.size()) continue;  // Some of it is behind the eye.
    if (!first) first = spots.front();
    if (outline.closed) spots.push_back(spots.front());
    for (size_t to = 1; to < spots.size(); ++to) {
      nearness.add_line(spots[to - 1], spots[to]);
      extent_px = std::max(extent_px, std::abs(spots[to] - *first));
    }
  }
  if (first && extent_px < kRingPx / 2) nearness.add_ring(*first);
  nearness.paint(rgbx);
}

}  // namespace diecast
