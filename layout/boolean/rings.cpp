#include "layout/boolean/boolean.h"

namespace diecast::boolean {
namespace {

using query::Area;
using query::Edge;
using query::edge_of;
using query::Xy;

std::vector<Edge> edges_near(const Polygon& polygon, const Area& box) {
  std::vector<Edge> edges;
  const auto add = [&](const Ring& ring) {
    for (size_t i = 0; i < ring.size(); ++i) {
      if (edge_of(ring, i).bounds().meets(box)) edges.push_back(edge_of(ring, i));
    }
  };
  add(polygon.hull);
  std::ranges::for_each(polygon.holes, add);
  return edges;
}

bool edges_touch(const Edge& a, const Edge& b) {
  if (!a.bounds().grown({kTouching, kTouching}).meets(b.bounds())) return false;
  const auto on = [](const Edge& edge, Xy point) { return length(edge.nearest_to(point) - point) <= kTouching; };
  const auto parts = [](const Edge& line, const Edge& edge) {
    return cross(line.along(), edge.from - line.from) * cross(line.along(), edge.to - line.from) < 0;
  };
  return on(a, b.from) || on(a, b.to) || on(b, a.from) || on(b, a.to) || (parts(a, b) && parts(b, a));
}

bool holds(const Polygon& polygon, Xy point) {
  return encloses(polygon.hull, point) &&
         std::ranges::none_of(polygon.holes, [&](const Ring& hole) { return encloses(hole, point); });
}

}  // namespace

double signed_area(const Ring& ring) {
  double twice = 0;
  for (size_t i = 2; i < ring.size(); ++i) twice += cross(ring[i - 1] - ring[0], ring[i] - ring[0]);
  return twice / 2;
}

void drop_straight_vertices(Ring& ring) {
  // Products of whole coordinates are exact in a long double.
  const auto straight = [](Xy a, Xy b, Xy c) {
    return static_cast<long double>(b.x - a.x) * (c.y - b.y) == static_cast<long double>(b.y - a.y) * (c.x - b.x);
  };
  size_t end = 0;
  for (const Xy point : ring) {
    while (end >= 2 && straight(ring[end - 2], ring[end - 1], point)) --end;
    ring[end++] = point;
  }
  size_t begin = 0;
  while (end - begin >= 3) {
    if (straight(ring[end - 2], ring[end - 1], ring[begin])) {
      --end;
    } else if (straight(ring[end - 1], ring[begin], ring[begin + 1])) {
      ++begin;
    } else {
      break;
    }
  }
  ring.resize(end - begin < 3 ? begin : end);
  ring.erase(ring.begin(), ring.begin() + static_cast<ptrdiff_t>(begin));
}

bool is_rectangle(const Ring& ring) {
  const auto from = [&](size_t i) {
    return ring[i].x == ring[i + 1].x && ring[i + 1].y == ring[i + 2].y && ring[i + 2].x == ring[(i + 3) % 4].x &&
           ring[(i + 3) % 4].y == ring[i].y;
  };
  return ring.size() == 4 && (from(0) || from(1));
}

Ring with_cut_lines(const Polygon& polygon) {
  Ring ring = polygon.hull;
  for (const Ring& hole : polygon.holes) {
    const auto nearest = std::ranges::min_element(ring, {}, [&](Xy at) { return dot(at - hole[0], at - hole[0]); });
    Ring detour = hole;
    detour.insert(detour.end(), {hole[0], *nearest});
    ring.insert(nearest + 1, detour.begin(), detour.end());
  }
  return ring;
}

bool touches(const Polygon& a, const Polygon& b) {
  const Xy margin{kTouching, kTouching};
  const Area shared = Area::around(a.hull).grown(margin).within(Area::around(b.hull).grown(margin));
  if (shared.empty()) return false;
  const std::vector<Edge> others = edges_near(b, shared);
  for (const Edge& edge : edges_near(a, shared)) {
    if (std::ranges::any_of(others, [&](const Edge& other) { return edges_touch(edge, other); })) return true;
  }
  return holds(a, b.hull[0]) || holds(b, a.hull[0]);
}

Polygon polygon_of(const Rect& rect) {
  using query::xy_of;
  const auto [x0, y0, x1, y1] = rect;
  return {{xy_of({x0, y0}), xy_of({x1, y0}), xy_of({x1, y1}), xy_of({x0, y1})}};
}

}  // namespace diecast::boolean
