#pragma once

#include <cmath>
#include <span>

#include "layout/geometry.h"

/// Queries work in doubles, which hold every coordinate of a layout exactly and keep it so through quarter turns.
namespace diecast::query {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Xy {
  double x = 0;
  double y = 0;
  friend bool operator==(const Xy&, const Xy&) = default;
  friend Xy operator+(Xy a, Xy b) { return {a.x + b.x, a.y + b.y}; }
  friend Xy operator-(Xy a, Xy b) { return {a.x - b.x, a.y - b.y}; }
  friend Xy operator*(Xy a, double factor) { return {a.x * factor, a.y * factor}; }
};

inline Xy xy_of(Point point) {
  return {static_cast<double>(point.x), static_cast<double>(point.y)};
}
inline double dot(Xy a, Xy b) {
  return a.x * b.x + a.y * b.y;
}
inline double cross(Xy a, Xy b) {
  return a.x * b.y - a.y * b.x;
}
inline double length(Xy a) {
  return std::sqrt(dot(a, a));
}
/// `a` must not be zero. Exact along an axis.
inline Xy unit(Xy a) {
  const double size = std::hypot(a.x, a.y);
  return {a.x / size, a.y / size};
}

/// A box that includes its edges. Starts empty.
struct Area {
  double x0 = kInfinity;
  double y0 = kInfinity;
  double x1 = -kInfinity;
  double y1 = -kInfinity;

  static Area at(Xy point) { return {point.x, point.y, point.x, point.y}; }
  static Area of(const Box& box) {
    if (box.empty()) return {};
    return {static_cast<double>(box.x0), static_cast<double>(box.y0), static_cast<double>(box.x1),
            static_cast<double>(box.y1)};
  }
  static Area around(std::span<const Xy> points) {
    Area area;
    for (const Xy point : points) area.add(at(point));
    return area;
  }

  [[nodiscard]] bool empty() const { return !(x0 <= x1 && y0 <= y1); }
  [[nodiscard]] bool has_inside() const { return x0 < x1 && y0 < y1; }
  [[nodiscard]] double width() const { return x1 - x0; }
  [[nodiscard]] double height() const { return y1 - y0; }
  [[nodiscard]] double longer_side() const { return std::max(width(), height()); }
  [[nodiscard]] double shorter_side() const { return std::min(width(), height()); }
  [[nodiscard]] Xy centre() const { return {(x0 + x1) / 2, (y0 + y1) / 2}; }
  [[nodiscard]] bool meets(const Area& b) const { return x0 <= b.x1 && b.x0 <= x1 && y0 <= b.y1 && b.y0 <= y1; }
  /// Touching is not enough.
  [[nodiscard]] bool overlaps(const Area& b) const { return x0 < b.x1 && b.x0 < x1 && y0 < b.y1 && b.y0 < y1; }
  [[nodiscard]] bool holds(const Area& b) const { return x0 <= b.x0 && b.x1 <= x1 && y0 <= b.y0 && b.y1 <= y1; }
  [[nodiscard]] Area within(const Area& b) const {
    return {std::max(x0, b.x0), std::max(y0, b.y0), std::min(x1, b.x1), std::min(y1, b.y1)};
  }
  [[nodiscard]] Area grown(Xy by) const { return {x0 - by.x, y0 - by.y, x1 + by.x, y1 + by.y}; }
  /// Holds this box under every displacement within `by`.
  [[nodiscard]] Area swept(const Area& by) const { return {x0 + by.x0, y0 + by.y0, x1 + by.x1, y1 + by.y1}; }
  [[nodiscard]] Area moved(Xy by) const { return swept(at(by)); }
  [[nodiscard]] double distance_to(const Area& b) const {
    return length({std::max(std::max(x0 - b.x1, b.x0 - x1), 0.0), std::max(std::max(y0 - b.y1, b.y0 - y1), 0.0)});
  }
  void add(const Area& b) { *this = {std::min(x0, b.x0), std::min(y0, b.y0), std::max(x1, b.x1), std::max(y1, b.y1)}; }
  friend bool operator==(const Area&, const Area&) = default;
};

constexpr Area kEverywhere{-kInfinity, -kInfinity, kInfinity, kInfinity};

/// A matrix, then a shift.
struct Affine {
  Matrix matrix;
  Xy shift;

  [[nodiscard]] Xy operator()(Xy p) const {
    return {matrix.xx * p.x + matrix.xy * p.y + shift.x, matrix.yx * p.x + matrix.yy * p.y + shift.y};
  }
  /// `area` must not be empty.
  [[nodiscard]] Area operator()(const Area& area) const {
    const auto low = [](double factor, double a, double b) { return std::min(factor * a, factor * b); };
    const auto high = [](double factor, double a, double b) { return std::max(factor * a, factor * b); };
    return {low(matrix.xx, area.x0, area.x1) + low(matrix.xy, area.y0, area.y1) + shift.x,
            low(matrix.yx, area.x0, area.x1) + low(matrix.yy, area.y0, area.y1) + shift.y,
            high(matrix.xx, area.x0, area.x1) + high(matrix.xy, area.y0, area.y1) + shift.x,
            high(matrix.yx, area.x0, area.x1) + high(matrix.yy, area.y0, area.y1) + shift.y};
  }
  /// First `inner`, then this.
  [[nodiscard]] Affine after(const Affine& inner) const {
    const Matrix& a = matrix;
    const Matrix& b = inner.matrix;
    return {
        {a.xx * b.xx + a.xy * b.yx, a.xx * b.xy + a.xy * b.yy, a.yx * b.xx + a.yy * b.yx, a.yx * b.xy + a.yy * b.yy},
        (*this)(inner.shift)};
  }
  [[nodiscard]] bool keeps_axes() const { return matrix.xx == 0 || matrix.xy == 0; }
  [[nodiscard]] double magnification() const { return length({matrix.xx, matrix.yx}); }
};

struct Edge {
  Xy from;
  Xy to;

  [[nodiscard]] Xy along() const { return to - from; }
  [[nodiscard]] Area bounds() const {
    return {std::min(from.x, to.x), std::min(from.y, to.y), std::max(from.x, to.x), std::max(from.y, to.y)};
  }
  [[nodiscard]] Xy nearest_to(Xy point) const {
    const Xy step = along();
    if (step.x == 0 || step.y == 0) {
      const Area box = bounds();
      return {std::clamp(point.x, box.x0, box.x1), std::clamp(point.y, box.y0, box.y1)};
    }
    const double share = dot(point - from, step) / dot(step, step);
    return share <= 0 ? from : share >= 1 ? to : from + step * share;
  }
};

/// The edge that leaves a vertex of a closed outline.
inline Edge edge_of(std::span<const Xy> outline, size_t vertex) {
  return {outline[vertex], outline[vertex + 1 == outline.size() ? 0 : vertex + 1]};
}

/// Under non-zero winding. A point on an edge may fall either way.
inline bool encloses(std::span<const Xy> outline, Xy point) {
  int winding = 0;
  for (size_t i = 0; i < outline.size(); ++i) {
    const Edge edge = edge_of(outline, i);
    const bool rises = edge.to.y > point.y;
    if (rises == (edge.from.y > point.y)) continue;
    if (rises == (cross(edge.along(), point - edge.from) > 0)) winding += rises ? 1 : -1;
  }
  return winding != 0;
}

/// A line without ends, on which a point has a position and from which it has an offset. Both are exact along an axis.
class Line {
public:
  Line(Xy through, Xy direction) : direction_(unit(direction)), side_(cross(direction_, through)) {}

  [[nodiscard]] Xy direction() const { return direction_; }
  [[nodiscard]] double position_of(Xy point) const { return dot(direction_, point); }
  [[nodiscard]] double offset_of(Xy point) const { return cross(direction_, point) - side_; }
  [[nodiscard]] Xy at(double position) const { return direction_ * position + Xy{-direction_.y, direction_.x} * side_; }

  /// The position at which an edge crosses, given that its ends have different offsets.
  [[nodiscard]] double crossing(const Edge& edge) const {
    const double from = offset_of(edge.from);
    return position_of(edge.from) + position_of(edge.along()) * from / (from - offset_of(edge.to));
  }

  /// No more than the way along the line from `position` into `area`. Infinite if the line misses it.
  [[nodiscard]] double way_to(const Area& area, double position) const {
    constexpr double kRounding = 1e-6;
    const Xy half{area.width() / 2 + kRounding, area.height() / 2 + kRounding};
    const Xy slope{std::abs(direction_.x), std::abs(direction_.y)};
    if (std::abs(offset_of(area.centre())) > dot(half, {slope.y, slope.x})) return kInfinity;
    return std::max(0.0, std::abs(position_of(area.centre()) - position) - dot(half, slope));
  }

private:
  Xy direction_;
  double side_;
};

}  // namespace diecast::query
