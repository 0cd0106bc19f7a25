#pragma once

#include <array>
#include <optional>
#include <vector>

#include "layout/query/union_area.h"

namespace diecast::query {

/// Shapes this near each other touch. It is far below the grid, and far above what doubles lose in turning a cell, so
/// shapes that abut in a cell do so at any angle. Rounding their vertices to the grid would open some such joints.
constexpr double kTouchDbu = 1e-4;

/// The part of the plane between two upright lines and two others.
struct Trapezoid {
  double x0 = 0;
  double x1 = 0;
  std::array<double, 2> bottom{};  ///< At `x0` and at `x1`.
  std::array<double, 2> top{};

  static Trapezoid of(const Area& box) { return {box.x0, box.x1, {box.y0, box.y0}, {box.y1, box.y1}}; }

  [[nodiscard]] bool is_box() const { return bottom[0] == bottom[1] && top[0] == top[1]; }
  [[nodiscard]] Area bounds() const { return {x0, std::min(bottom[0], bottom[1]), x1, std::max(top[0], top[1])}; }
  /// Counter-clockwise. A triangle has one twice.
  [[nodiscard]] std::array<Xy, 4> corners() const {
    return {{{x0, bottom[0]}, {x1, bottom[1]}, {x1, top[1]}, {x0, top[0]}}};
  }
  /// The lowest and highest y at `x`.
  [[nodiscard]] std::pair<double, double> span_at(double x) const;
  /// A point of it that is near `point`, and up to `margin` from its sides.
  [[nodiscard]] Xy inside_near(Xy point, double margin) const;
};

/// The box that an outline is, if it is one.
std::optional<Area> box_of(std::span<const Xy> outline);

/// Whether a slanted side of `a` has all of `b` beyond it.
bool slant_parts(const Trapezoid& a, const Trapezoid& b);

inline bool touch(const Trapezoid& a, const Trapezoid& b) {
  if (!a.bounds().grown({kTouchDbu, kTouchDbu}).meets(b.bounds())) return false;
  return (a.is_box() || !slant_parts(a, b)) && (b.is_box() || !slant_parts(b, a));
}

/// A point that two touching trapezoids share: in the middle of their overlap, or towards `near` if that is long.
Xy contact(const Trapezoid& a, const Trapezoid& b, Xy near);

/// Cuts polygons into trapezoids. It keeps its buffers between uses.
class Slicer {
public:
  /// Told that an upright line, going up, enters or leaves a polygon. Says whether what lies beyond is wanted.
  using Crossing = std::function<bool(uint32_t polygon, bool entering)>;

  /// Starts again without polygons. Only what lies in the window counts.
  void reset(const Area& window);
  /// Under non-zero winding. False if it lies outside the window; otherwise it takes the next number, from 0.
  bool add(std::span<const Xy> outline);

  /// Appends the wanted parts. It leaves out slivers that are due to rounding alone, which would bridge a cut.
  /// False if it stopped early because `parts` had grown past `most`.
  bool slice(const Crossing& wanted, Pace& pace, size_t most, std::vector<Trapezoid>& parts);

private:
  using Side = UnionArea::Side;
  /// A trapezoid that the next slab may lengthen.
  struct Strip {
    double left;
    double right;
    Side bottom;
    Side top;
  };

  void find_strips(double left, double right, std::span<const Side> sides, const Crossing& wanted);
  void finish(const Strip& strip, std::vector<Trapezoid>& parts) const;

  UnionArea sweep_;
  Xy corner_;
  std::vector<int> windings_;
  std::vector<Strip> open_;
  std::vector<Strip> next_;
};

}  // namespace diecast::query
