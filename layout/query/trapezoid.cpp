#include "layout/query/trapezoid.h"

namespace diecast::query {
namespace {

constexpr double kSliverDbu = kTouchDbu / 10;

double clamp_within(double value, double low, double high, double margin) {
  return high - low <= 2 * margin ? (low + high) / 2 : std::clamp(value, low + margin, high - margin);
}

}  // namespace

std::pair<double, double> Trapezoid::span_at(double x) const {
  const double share = x1 > x0 ? std::clamp((x - x0) / (x1 - x0), 0.0, 1.0) : 0;
  return {bottom[0] + share * (bottom[1] - bottom[0]), top[0] + share * (top[1] - top[0])};
}

Xy Trapezoid::inside_near(Xy point, double margin) const {
  const auto [low, high] = span_at(point.x);
  if (!is_box() && (point.x < x0 || point.x > x1 || point.y < low || point.y > high)) {
    const std::array<Xy, 4> outline = corners();
    Xy nearest = outline[0];
    for (size_t i = 0; i < outline.size(); ++i) {
      const Xy on_edge = edge_of(outline, i).nearest_to(point);
      if (length(on_edge - point) < length(nearest - point)) nearest = on_edge;
    }
    point = nearest;
  }
  const double x = clamp_within(point.x, x0, x1, margin);
  const auto [floor, ceiling] = span_at(x);
  return {x, clamp_within(point.y, floor, ceiling, margin)};
}

std::optional<Area> box_of(std::span<const Xy> outline) {
  if (outline.size() != 4) return std::nullopt;
  const auto turns = [](Xy from, Xy corner, Xy to) { return from.x == corner.x && corner.y == to.y; };
  const auto starts_upright = [&](Xy a, Xy b, Xy c, Xy d) { return turns(a, b, c) && turns(c, d, a); };
  if (!starts_upright(outline[0], outline[1], outline[2], outline[3]) &&
      !starts_upright(outline[0], outline[3], outline[2], outline[1])) {
    return std::nullopt;
  }
  return Edge{outline[0], outline[2]}.bounds();
}

bool slant_parts(const Trapezoid& a, const Trapezoid& b) {
  const std::array<Xy, 4> own = a.corners();
  const std::array<Xy, 4> others = b.corners();
  return std::ranges::any_of(std::array{0, 2}, [&](int side) {
    const Xy along = own[side + 1] - own[side];
    const double beyond = -kTouchDbu * length(along);
    return std::ranges::all_of(others, [&](Xy corner) { return cross(along, corner - own[side]) < beyond; });
  });
}

Xy contact(const Trapezoid& a, const Trapezoid& b, Xy near) {
  const Area shared = a.bounds().within(b.bounds());
  if (a.is_box() && b.is_box()) {
    return Trapezoid::of(shared).inside_near(near, std::max(0.0, shared.shorter_side() / 2));
  }
  const auto shared_at = [&](double x) {
    const auto [a_low, a_high] = a.span_at(x);
    const auto [b_low, b_high] = b.span_at(x);
    return std::pair(std::max(a_low, b_low), std::min(a_high, b_high));
  };
  // The height that they share is concave in x, so cutting off the lower third closes in on its peak.
  constexpr int kRounds = 80;
  double left = shared.x0;
  double right = shared.x1;
  for (int round = 0; round < kRounds; ++round) {
    const double third = (right - left) / 3;
    const auto [left_low, left_high] = shared_at(left + third);
    const auto [right_low, right_high] = shared_at(right - third);
    if (left_high - left_low <= right_high - right_low) left += third;
    if (left_high - left_low >= right_high - right_low) right -= third;
  }
  const auto [low, high] = shared_at(left);
  return {left, (low + high) / 2};
}

void Slicer::reset(const Area& window) {
  sweep_.reset(window);
  corner_ = {window.x0, window.y0};
  windings_.clear();
}

bool Slicer::add(std::span<const Xy> outline) {
  if (!sweep_.add(outline)) return false;
  windings_.push_back(0);
  return true;
}

void Slicer::find_strips(double left, double right, std::span<const Side> sides, const Crossing& wanted) {
  const double middle = (left + right) / 2;
  next_.clear();
  bool inside = false;
  for (const Side& side : sides) {
    int& winding = windings_[side.polygon];
    const bool entering = winding == 0;
    winding += side.turn;
    if ((!entering && winding != 0) || wanted(side.polygon, entering) == inside) continue;
    inside = !inside;
    if (!inside) {
      next_.back().top = side;
    } else if (next_.empty() || next_.back().top.y_at(middle) != side.y_at(middle)) {
      next_.push_back({left, right, side, side});
    }
  }
}

void Slicer::finish(const Strip& strip, std::vector<Trapezoid>& parts) const {
  const auto ends = [&](const Side& side) {
    return std::array{corner_.y + side.y_at(strip.left), corner_.y + side.y_at(strip.right)};
  };
  Trapezoid part{corner_.x + strip.left, corner_.x + strip.right, ends(strip.bottom), ends(strip.top)};
  part.top = {std::max(part.top[0], part.bottom[0]), std::max(part.top[1], part.bottom[1])};
  const Area box = part.bounds();
  const double area = box.width() * ((part.top[0] - part.bottom[0]) + (part.top[1] - part.bottom[1])) / 2;
  if (area > kSliverDbu * box.longer_side()) parts.push_back(part);
}

bool Slicer::slice(const Crossing& wanted, Pace& pace, size_t most, std::vector<Trapezoid>& parts) {
  const auto in_line = [](const Side& a, const Side& b) { return a.slope == b.slope && a.y_at(b.x0) == b.y0; };
  open_.clear();
  sweep_.for_each_slab(pace, [&](double left, double right, std::span<const Side> sides) {
    find_strips(left, right, sides, wanted);
    auto before = open_.begin();
    for (Strip& strip : next_) {
      for (; before != open_.end() && before->bottom.y_at(left) <= strip.bottom.y_at(left); ++before) {
        if (before->right == left && in_line(before->bottom, strip.bottom) && in_line(before->top, strip.top)) {
          strip.left = before++->left;
          break;
        }
        finish(*before, parts);
      }
    }
    for (; before != open_.end(); ++before) finish(*before, parts);
    open_.swap(next_);
    return parts.size() <= most;
  });
  const bool finished = parts.size() <= most;
  for (const Strip& strip : open_) finish(strip, parts);
  return finished;
}

}  // namespace diecast::query
