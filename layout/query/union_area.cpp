#include "layout/query/union_area.h"

#include "layout/query/clip_ring.h"

namespace diecast::query {

void UnionArea::reset(const Area& window) {
  window_ = window;
  slanted_ = false;
  sides_.clear();
  windings_.clear();
}

bool UnionArea::add(std::span<const Xy> outline) {
  clipped_.assign(outline.begin(), outline.end());
  clip_ring(clipped_, window_);
  if (!Area::around(clipped_).has_inside()) return false;
  const auto polygon = static_cast<uint32_t>(windings_.size());
  windings_.push_back(0);
  // Relative to the window, so that a small tile far from the origin keeps its precision.
  const Xy corner{window_.x0, window_.y0};
  for (size_t i = 0; i < clipped_.size(); ++i) {
    Xy from = edge_of(clipped_, i).from - corner;
    Xy to = edge_of(clipped_, i).to - corner;
    if (from.x == to.x) continue;  // Only now: the subtraction may have rounded away a tiny width.
    const int turn = from.x < to.x ? 1 : -1;
    if (turn < 0) std::swap(from, to);
    const double slope = (to.y - from.y) / (to.x - from.x);
    sides_.push_back({from.x, to.x, from.y, slope, polygon, turn});
    slanted_ = slanted_ || slope != 0;
  }
  return true;
}

/// By insertion, since the order changes little from one slab to the next.
void UnionArea::sort_active(double x) {
  for (size_t i = 1; i < active_.size(); ++i) {
    const Side side = active_[i];
    const double y = side.y_at(x);
    size_t at = i;
    for (; at > 0 && active_[at - 1].y_at(x) > y; --at) active_[at] = active_[at - 1];
    active_[at] = side;
  }
}

/// Of neighbours in the order between `left` and `right`; `right` if none cross. If no neighbours do, no others can.
double UnionArea::first_crossing(double left, double right) const {
  constexpr double kRoundingDbu = 1e-7;
  double first = right;
  for (size_t i = 1; i < active_.size(); ++i) {
    const double at_left = active_[i].y_at(left) - active_[i - 1].y_at(left);
    const double at_right = active_[i].y_at(right) - active_[i - 1].y_at(right);
    if (std::min(at_left, at_right) > -kRoundingDbu || std::max(at_left, at_right) < kRoundingDbu) continue;
    const double x = left + (right - left) * at_left / (at_left - at_right);
    if (x > left + kRoundingDbu) first = std::min(first, x);
  }
  return first;
}

double UnionArea::covered_height(double x) {
  double height = 0;
  double entry = 0;
  int inside = 0;
  for (const Side& side : active_) {
    int& winding = windings_[side.polygon];
    if (winding == 0 && inside++ == 0) entry = side.y_at(x);
    winding += side.turn;
    if (winding == 0 && --inside == 0) height += side.y_at(x) - entry;
  }
  return height;
}

/// Within a slab the covered height is linear in x.
double UnionArea::area(Pace& pace) {
  double total = 0;
  for_each_slab(pace, [&](double left, double right, std::span<const Side> /*sides*/) {
    total += covered_height((left + right) / 2) * (right - left);
    return true;
  });
  return total;
}

void UnionArea::for_each_slab(Pace& pace, const std::function<bool(double, double, std::span<const Side>)>& visit) {
  std::ranges::sort(sides_, [](const Side& a, const Side& b) { return a.x0 < b.x0; });
  active_.clear();
  double left = 0;
  for (auto next = sides_.begin(); next != sides_.end() || !active_.empty();) {
    if (active_.empty()) left = next->x0;
    for (; next != sides_.end() && next->x0 <= left; ++next) {
      const auto above = [&](const Side& side) { return side.y_at(left) > next->y0; };
      active_.insert(std::ranges::find_if(active_, above), *next);
    }
    double right = next == sides_.end() ? kInfinity : next->x0;
    for (const Side& side : active_) right = std::min(right, side.x1);
    pace.skim(active_.size());
    for (double end = right; slanted_; right = end) {
      pace.skim(active_.size());
      sort_active((left + right) / 2);
      if ((end = first_crossing(left, right)) >= right) break;
    }
    if (!visit(left, right, active_)) return;
    std::erase_if(active_, [&](const Side& side) { return side.x1 <= right; });
    left = right;
  }
}

}  // namespace diecast::query
