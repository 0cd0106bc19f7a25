#include "layout/query/cover.h"

#include <algorithm>
#include <array>
#include <utility>

#include "layout/query/clip_ring.h"
#include "layout/query/trapezoid.h"

namespace diecast::query {
namespace {

constexpr size_t kFewBoxes = 20;
constexpr size_t kFewForASweep = 48;
constexpr size_t kSampled = 12;

}  // namespace

void Cover::reset(const Area& window) {
  window_ = window;
  bounds_ = {};
  full_ = false;
  items_.clear();
  vertices_.clear();
}

Area Cover::add(const Item& item) {
  if (!item.box.has_inside()) return item.box;
  items_.push_back(item);
  bounds_.add(item.box);
  full_ = full_ || (item.vertex_count == 0 && item.box == window_);
  return item.box;
}

Area Cover::add(const Area& box) {
  return add(Item{box.within(window_)});
}

Area Cover::add(std::span<const Xy> outline) {
  if (const std::optional<Area> box = box_of(outline)) return add(*box);
  clipped_.assign(outline.begin(), outline.end());
  clip_ring(clipped_, window_);
  if (const std::optional<Area> box = box_of(clipped_)) return add(*box);
  const Item item{Area::around(clipped_), static_cast<uint32_t>(vertices_.size()),
                  static_cast<uint32_t>(clipped_.size())};
  if (item.box.has_inside()) vertices_.insert(vertices_.end(), clipped_.begin(), clipped_.end());
  return add(item);
}

/// Always along a side of an item, so that cutting comes to an end however many lie on top of each other.
std::optional<Cover::Cut> Cover::best_cut(std::span<const Item> items, const Area& window, size_t stride) {
  const auto sample = [&](const auto& visit) {
    for (size_t i = 0; i < items.size(); i += stride) visit(items[i].box);
  };
  const size_t sampled = (items.size() + stride - 1) / stride;
  const auto count = static_cast<double>(sampled);
  std::optional<Cut> best;
  for (Cut cut : {Cut{&Area::x0, &Area::x1}, Cut{&Area::y0, &Area::y1}}) {
    double middle = 0;
    sample([&](const Area& box) { middle += box.*cut.low + box.*cut.high; });
    middle /= 2 * count;
    cut.at = kInfinity;
    sample([&](const Area& box) {
      for (const double side : {box.*cut.low, box.*cut.high}) {
        const bool inner = side > window.*cut.low && side < window.*cut.high;
        if (inner && std::abs(side - middle) < std::abs(cut.at - middle)) cut.at = side;
      }
    });
    if (cut.at == kInfinity) continue;
    Xy halves;
    sample([&](const Area& box) {
      halves = halves + Xy{box.*cut.low < cut.at ? 1.0 : 0.0, box.*cut.high > cut.at ? 1.0 : 0.0};
    });
    // Of equal cuts the shorter, which the items that were not sampled cross least.
    const double slimness = (window.*cut.high - window.*cut.low) / window.longer_side();
    cut.cost = dot(halves, halves) / (count * count) + (1 - slimness) / 8;
    if (!best || cut.cost < best->cost) best = cut;
  }
  return best;
}

double Cover::area_outside(Area box, std::span<const Item> others) {  // NOLINT(misc-no-recursion): they are few.
  for (size_t i = 0; i < others.size(); ++i) {
    const Area shared = box.within(others[i].box);
    if (!(std::min(shared.width(), shared.height()) > 0)) continue;
    double area = 0;
    for (const Area& rest :
         {Area{box.x0, box.y0, shared.x0, box.y1}, Area{shared.x1, box.y0, box.x1, box.y1},
          Area{shared.x0, box.y0, shared.x1, shared.y0}, Area{shared.x0, shared.y1, shared.x1, box.y1}}) {
      if (rest.has_inside()) area += area_outside(rest, others.subspan(i + 1));
    }
    return area;
  }
  return box.width() * box.height();
}

double Cover::swept_area(std::span<const Item> items, const Area& window, Pace& pace) {
  sweep_.reset(window);
  for (const Item& item : items) {
    pace.skim(item.vertex_count);
    if (item.vertex_count == 0) {
      sweep_.add(Trapezoid::of(item.box).corners());
    } else {
      sweep_.add(std::span(vertices_).subspan(item.first_vertex, item.vertex_count));
    }
  }
  return sweep_.area(pace);
}

std::optional<double> Cover::settle(const Tile& tile, Cut& cut, Pace& pace) {
  const std::span<const Item> items = std::span(pending_).subspan(tile.first);
  const auto is_box = [](const Item& item) { return item.vertex_count == 0; };
  if (items.size() <= kFewForASweep && !std::ranges::all_of(items, is_box)) return swept_area(items, tile.window, pace);
  if (items.size() <= kFewBoxes) {
    double area = 0;
    for (size_t i = 0; i < items.size(); ++i) area += area_outside(items[i].box, items.subspan(i + 1));
    return area;
  }
  const size_t stride = items.size() / kSampled;
  for (size_t i = 0; i < items.size(); i += stride) {
    if (is_box(items[i]) && items[i].box == tile.window) return tile.window.width() * tile.window.height();
  }
  std::optional<Cut> best = best_cut(items, tile.window, stride);
  if (!best) best = best_cut(items, tile.window, 1);
  // The bounds of long diagonals lie in both halves, however they are cut.
  constexpr double kFutile = 1.3;
  const auto has_few_boxes = [&] {
    const auto boxes = static_cast<size_t>(std::ranges::count_if(items, is_box));
    return boxes < items.size() && boxes <= kFewForASweep;
  };
  if (!best || (best->cost > kFutile && has_few_boxes())) return swept_area(items, tile.window, pace);
  cut = *best;
  return std::nullopt;
}

size_t Cover::divide(size_t first, const Cut& cut) {
  const auto begin = pending_.begin() + static_cast<ptrdiff_t>(first);
  const auto reaches_high = [&](const Item& item) { return item.box.*cut.high > cut.at; };
  const size_t low = std::partition(begin, pending_.end(), reaches_high) - pending_.begin();
  for (size_t i = first; i < low; ++i) {
    if (pending_[i].box.*cut.low >= cut.at) continue;
    Item part = pending_[i];
    part.box.*cut.high = pending_[i].box.*cut.low = cut.at;
    pending_.push_back(part);
  }
  return low;
}

double Cover::area(Pace& pace) {
  if (full_) return window_.width() * window_.height();
  pending_ = items_;
  double total = 0;
  for (std::vector<Tile> tiles{{0, bounds_}}; !tiles.empty() && !pace.spent();) {
    Tile& tile = tiles.back();
    pace.skim(2 * (pending_.size() - tile.first));
    Cut cut{};
    if (const std::optional<double> area = settle(tile, cut, pace)) {
      total += *area;
      pending_.resize(tile.first);
      tiles.pop_back();
      continue;
    }
    Tile low{divide(tile.first, cut), tile.window};
    low.window.*cut.high = tile.window.*cut.low = cut.at;
    tiles.push_back(low);
  }
  return total;
}

}  // namespace diecast::query
