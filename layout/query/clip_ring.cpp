#include "layout/query/clip_ring.h"

#include <utility>

namespace diecast::query {

/// Sutherland and Hodgman's method.
void clip_ring(std::vector<Xy>& ring, const Area& window) {
  thread_local std::vector<Xy> before;
  const auto cut = [&](double Xy::* axis, double Xy::* other, double limit, double sign) {
    before.assign(ring.begin(), ring.end());
    ring.clear();
    for (size_t i = 0; i < before.size(); ++i) {
      auto [from, to] = edge_of(before, i);
      const bool inside = sign * (from.*axis - limit) >= 0;
      if (inside) ring.push_back(from);
      if (inside == (sign * (to.*axis - limit) >= 0)) continue;
      if (!inside) std::swap(from, to);  // An edge is then cut at the same point whichever way it runs.
      Xy& crossing = ring.emplace_back();
      crossing.*axis = limit;
      crossing.*other = from.*other + (to.*other - from.*other) * (limit - from.*axis) / (to.*axis - from.*axis);
    }
  };
  const Area box = Area::around(ring);
  if (box.x0 < window.x0) cut(&Xy::x, &Xy::y, window.x0, 1);
  if (box.x1 > window.x1) cut(&Xy::x, &Xy::y, window.x1, -1);
  if (box.y0 < window.y0) cut(&Xy::y, &Xy::x, window.y0, 1);
  if (box.y1 > window.y1) cut(&Xy::y, &Xy::x, window.y1, -1);
}

}  // namespace diecast::query
