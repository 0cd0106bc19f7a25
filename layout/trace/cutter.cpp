#include "layout/trace/cutter.h"

#include <numeric>

namespace diecast::trace {

using namespace query;

Cutter::Cutter(const Plan& plan, uint64_t most_masks, Pace& pace)
    : plan_(plan), pace_(pace), masks_left_(static_cast<int64_t>(most_masks)), masks_(plan.select({})) {}

void Cutter::slice_bare(std::span<const Xy> outline, const Area& window) {
  const Area box = Area::around(outline).within(window);
  if (!box.has_inside()) return;
  if (box_of(outline)) return parts.push_back(Trapezoid::of(box));
  // A sweep takes time for each vertex and each edge above it. Bands keep that from being quadratic.
  const int bands = 1 + static_cast<int>(std::sqrt(static_cast<double>(outline.size())) / 64);
  const auto border = [&](int band) {
    return band == bands ? box.y1 : box.y0 + std::floor(box.height() * band / bands);
  };
  for (int band = 0; band < bands && !gave_up; ++band) {
    slicer_.reset({box.x0, border(band), box.x1, border(band + 1)});
    slicer_.add(outline);
    gave_up |= !slicer_.slice([](uint32_t /*polygon*/, bool entering) { return entering; }, pace_, most_parts_, parts);
  }
}

bool Cutter::meets_a_mask() {
  boost::container::small_vector<PieceId, 32> members(bare_.size());
  std::iota(members.begin(), members.end(), 0);
  const Patch patch(bare_, {members.data(), members.size()}, pace_);
  NearPatch any(patch, [](InstancePath /*path*/, const Element& /*element*/, LayerIndex /*layer*/) { return true; });
  walk_shapes(masks_, any, pace_);
  return any.done;
}

bool Cutter::cut_window(const Trapezoid& bare, const Carrier& carrier, const Area& window, size_t most) {
  slicer_.reset(window);
  if (!slicer_.add(bare.corners())) return true;
  std::vector<LayerIndex> layers{carrier.layer};  // Of each polygon in the slicer.
  struct InWindow final : Visitor {
    double rank(const Region& region) override { return region.area.overlaps(within) ? 0 : kSkip; }
    void visit(InstancePath path, const Element& element, LayerIndex layer) override {
      done = take(path, element, layer);
    }
    std::function<bool(InstancePath, const Element&, LayerIndex)> take;
  } gather;
  gather.within = window;
  gather.take = [&](InstancePath path, const Element& element, LayerIndex layer) {
    placed_outline(plan_.layout, path.back(), element, mask_outline_);
    if (slicer_.add(mask_outline_)) layers.push_back(layer);
    gave_up |= --masks_left_ < 0;
    return gave_up || layers.size() > most;
  };
  walk_shapes(masks_, gather, pace_);
  if (gather.done) return false;

  bool on_shape = false;
  std::vector<LayerIndex> under;
  const auto wanted = [&](uint32_t polygon, bool entering) {
    if (polygon == 0) {
      on_shape = entering;
    } else if (entering) {
      under.push_back(layers[polygon]);
    } else {
      under.erase(std::ranges::find(under, layers[polygon]));
    }
    return on_shape && plan_.conducts(carrier, under);
  };
  gave_up |= !slicer_.slice(wanted, pace_, most_parts_, parts);
  return true;
}

void Cutter::cut(std::span<const Xy> outline, const Carrier& carrier, const Area& window, Xy focus,
                 uint64_t most_parts) {
  parts.clear();
  // Only an outline that crosses itself has many more parts than vertices, so any other is never left half done.
  most_parts_ = most_parts + 4 * outline.size();
  slice_bare(outline, window);
  whole = !gave_up;
  if (carrier.masks.empty() || parts.empty()) return;
  bare_.assign(parts.begin(), parts.end());
  masks_.layers = carrier.masks;
  whole &= !meets_a_mask();
  if (!whole || !carrier.conducts_bare) parts.clear();
  if (whole) return;

  struct Tile {
    const Trapezoid* bare;
    Area window;
    int depth;
  };
  const auto distance = [&](const Tile& tile) { return tile.window.distance_to(Area::at(focus)); };
  std::vector<Tile> tiles;
  for (const Trapezoid& bare : bare_) tiles.push_back({&bare, bare.bounds(), 0});
  std::ranges::sort(tiles, std::greater{}, distance);
  while (!tiles.empty() && !gave_up) {
    Tile first = tiles.back();
    tiles.pop_back();
    // Small tiles may hold more, or masks that lie on top of each other would be halved for ever.
    constexpr size_t kFewMasks = 128;
    if (cut_window(*first.bare, carrier, first.window, kFewMasks << (first.depth++ / 2))) continue;
    Tile second = first;
    const Xy middle = first.window.centre();
    if (first.window.width() > first.window.height()) {
      first.window.x1 = second.window.x0 = first.window.width() > 2 ? std::floor(middle.x) : middle.x;
    } else {
      first.window.y1 = second.window.y0 = first.window.height() > 2 ? std::floor(middle.y) : middle.y;
    }
    if (distance(first) < distance(second)) std::swap(first, second);
    tiles.insert(tiles.end(), {first, second});
  }
}

}  // namespace diecast::trace
