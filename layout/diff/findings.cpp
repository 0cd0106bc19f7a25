#include "layout/diff/findings.h"

#include <algorithm>
#include <tuple>

namespace diecast::diff {

using boolean::Polygon;
using boolean::Region;

void Findings::add(const Findings& other) {
  added.add(other.added);
  removed.add(other.removed);
  labels.insert(labels.end(), other.labels.begin(), other.labels.end());
}

Findings Findings::moved(Xy by) const {
  Findings result{added, removed};
  const auto move = [&](boolean::Ring& ring) {
    for (Xy& vertex : ring) vertex = vertex + by;
  };
  for (Region* region : {&result.added, &result.removed}) {
    for (Rect& rect : region->rects) rect = boolean::rect_of(boolean::box_of(rect).moved(by));
    for (Polygon& polygon : region->polygons) {
      move(polygon.hull);
      std::ranges::for_each(polygon.holes, move);
    }
  }
  return result;
}

void Findings::sort() {
  for (Region* region : {&added, &removed}) {
    std::ranges::sort(region->rects, {}, [](const Rect& rect) { return std::pair(rect.y0, rect.x0); });
    std::ranges::sort(region->polygons, {}, [](const Polygon& polygon) {
      return std::tuple(polygon.hull[0].y, polygon.hull[0].x, polygon.hull[1].y, polygon.hull[1].x);
    });
  }
}

uint64_t Findings::pieces() const {
  uint64_t count = labels.size();
  for (const Region* region : {&added, &removed}) {
    count += region->rects.size();
    for (const Polygon& polygon : region->polygons) {
      count += 1 + polygon.hull.size() / 2;
      for (const boolean::Ring& hole : polygon.holes) count += 1 + hole.size() / 2;
    }
  }
  return count;
}

Area Findings::bounds() const {
  Area all = added.bounds();
  all.add(removed.bounds());
  return all;
}

boolean::Parts Findings::parts(query::Pace& pace) const {
  Region either = added;
  either.add(removed);
  return connected_parts(either, pace);
}

void Findings::for_each_part(const boolean::Parts& parts, uint32_t count, query::Pace& pace,
                             const std::function<void(const Findings&)>& visit) const {
  // Pieces count through the added rectangles, the removed rectangles, the added polygons and the removed polygons.
  std::vector<std::pair<uint32_t, uint32_t>> listed;  // Each after its part.
  for (uint32_t piece = 0; const uint32_t part : parts.of_piece) {
    if (part < count) listed.emplace_back(part, piece);
    ++piece;
  }
  std::ranges::sort(listed);
  const size_t rect_count = added.rects.size() + removed.rects.size();
  for (auto next = listed.begin(); next != listed.end();) {
    Findings one;
    const auto take = [&](auto Region::* list, size_t index) {
      const size_t added_count = (added.*list).size();
      if (index < added_count) return (one.added.*list).push_back((added.*list)[index]);
      (one.removed.*list).push_back((removed.*list)[index - added_count]);
    };
    for (const uint32_t part = next->first; next != listed.end() && next->first == part; ++next) {
      pace.step(16);
      next->second < rect_count ? take(&Region::rects, next->second)
                                : take(&Region::polygons, next->second - rect_count);
    }
    visit(one);
  }
}

}  // namespace diecast::diff
