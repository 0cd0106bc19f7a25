#include <boost/pending/disjoint_sets.hpp>

#include "layout/boolean/boolean.h"
#include "layout/query/box_tree.h"

namespace diecast::boolean {

Parts connected_parts(const Region& region, query::Pace& pace) {
  using query::Area;
  using query::BoxTree;
  const size_t count = region.piece_count();
  if (count == 0) return {};
  const size_t rect_count = region.rects.size();
  std::vector<Area> polygon_boxes;
  polygon_boxes.reserve(region.polygons.size());
  for (const Polygon& polygon : region.polygons) {
    polygon_boxes.push_back(Area::around(polygon.hull).grown({kTouching, kTouching}));
  }
  const auto box_of_piece = [&](uint32_t piece) {
    return piece < rect_count ? box_of(region.rects[piece]) : polygon_boxes[piece - rect_count];
  };
  const auto in_touch = [&](uint32_t low, uint32_t high) {
    if (high < rect_count) return true;
    const Polygon& second = region.polygons[high - rect_count];
    pace.step(second.hull.size());
    return low < rect_count ? touches(polygon_of(region.rects[low]), second)
                            : touches(region.polygons[low - rect_count], second);
  };

  std::vector<uint8_t> ranks(count);
  std::vector<uint32_t> parents(count);
  boost::disjoint_sets sets(ranks.data(), parents.data());
  for (uint32_t piece = 0; piece < count; ++piece) sets.make_set(piece);

  const BoxTree tree(count, box_of_piece, pace);
  std::vector<BoxTree::Node> waiting;
  std::vector<Area> own;
  // The tree is searched for a whole leaf at a time, and for later leaves only.
  for (uint32_t leaf = 0, first = 0; first < count; ++leaf) {
    const Area around = tree.box({0, leaf});
    const uint32_t last = tree.below({0, leaf}).end;
    own.clear();
    for (uint32_t i = first; i < last; ++i) own.push_back(box_of_piece(tree.items[i]));
    const auto join_with = [&](uint32_t position) {
      const uint32_t other = tree.items[position];
      const Area box = box_of_piece(other);
      if (!box.meets(around)) return;
      for (uint32_t i = first; i < std::min(last, position); ++i) {
        const uint32_t piece = tree.items[i];
        if (own[i - first].meets(box) && sets.find_set(piece) != sets.find_set(other) &&
            in_touch(std::min(piece, other), std::max(piece, other))) {
          sets.union_set(piece, other);
        }
      }
    };
    for (waiting = {tree.root()}; !waiting.empty();) {
      const BoxTree::Node node = waiting.back();
      waiting.pop_back();
      pace.step(BoxTree::kFanOut);
      const auto [begin, end] = tree.below(node);
      for (uint32_t i = begin; i < end; ++i) {
        if (node.level == 0) {
          join_with(i);
        } else if ((node.level > 1 || i >= leaf) && tree.box({node.level - 1, i}).meets(around)) {
          waiting.push_back({node.level - 1, i});
        }
      }
    }
    first = last;
  }

  constexpr uint32_t kUnnumbered = std::numeric_limits<uint32_t>::max();
  Parts parts{0, std::vector<uint32_t>(count, kUnnumbered)};
  for (uint32_t piece = 0; piece < count; ++piece) {
    uint32_t& of_root = parts.of_piece[sets.find_set(piece)];
    if (of_root == kUnnumbered) of_root = parts.count++;
    parts.of_piece[piece] = of_root;
  }
  return parts;
}

}  // namespace diecast::boolean
