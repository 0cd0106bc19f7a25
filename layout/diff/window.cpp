#include "layout/diff/window.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>

#include "layout/diff/side_walk.h"
#include "layout/diff/tile.h"

namespace diecast::diff {
namespace {

constexpr size_t kMostThings = 4096;  ///< Of each side.

/// A placed cell, or a figure.
struct Thing {
  uint64_t key;  ///< Of what it is and where it lies, as seen from the window's corner.
  Area extent;
  CellIndex cell = kNone;
  Affine pose;
};

class Lister : public SideWalk {
public:
  Lister(const FlatJob& job, const Digests& digests, size_t side, const Area& reach)
      : SideWalk(job.grid.sides[side], job.cells[side]), digests_(digests[side]), reach_(reach) {
    look_in(reach);
  }

  bool enter(query::InstancePath path) override {
    const Digest& digest = digests_[path.back().cell];
    const Affine pose = pose_of(path.back());
    done = ++seen > kMostThings;
    if (digest.bounds.empty()) return false;
    // What is rounded is not the same in every place.
    const bool whole = pose.shift == Xy{std::floor(pose.shift.x), std::floor(pose.shift.y)};
    if (!whole || !digest.on_grid || !is_quarter_turn(pose.matrix)) return true;
    if (digest.bounds.longer_side() > 2 * reach_.longer_side()) return true;
    if (const Area extent = pose(digest.bounds); extent.overlaps(reach_)) {
      things.push_back({mix(mix(digest.content, pose.matrix), pose.shift - corner()), extent, path.back().cell, pose});
    }
    return false;
  }

  void visit(query::InstancePath path, const Element& element, LayerIndex /*layer*/) override {
    if (draw(path, element) && figure_.cut_to(reach_)) things.push_back({figure_.key(corner()), figure_.box});
    done = seen > kMostThings;
  }

  std::vector<Thing> things;

private:
  [[nodiscard]] Xy corner() const { return {reach_.x0, reach_.y0}; }

  const std::vector<Digest>& digests_;
  Area reach_;
};

}  // namespace

std::optional<Window> Window::open(const FlatJob& job, const Matcher& matcher, Tiler& tiler, Channel channel,
                                   const Area& box) {
  const Digests& digests = matcher.digests;
  const Area reach = Tile(box, job.tolerance, job.within).reach();
  std::array<std::vector<Thing>, 2> things;
  for (const size_t side : {0, 1}) {
    Lister lister(job, digests, side, reach);
    lister.run(channel, job.stop);
    if (!tiler.spend_figures(lister.seen) || lister.done) return std::nullopt;
    things[side] = std::move(lister.things);
  }

  Window window;
  window.box_ = box;
  const Xy corner{box.x0, box.y0};
  for (const Xy at : {Xy{box.x1, box.y1}, Xy{reach.x0, reach.y0}, Xy{reach.x1, reach.y1}}) {
    window.key_ = mix(window.key_, at - corner);
  }
  boost::unordered_flat_map<uint64_t, uint8_t> sides(things[0].size() + things[1].size());
  for (const size_t side : {0, 1}) {
    for (const Thing& thing : things[side]) {
      sides[thing.key] |= 1 << side;
      window.key_ += mix(side, thing.key);
    }
  }
  const auto spot_of = [&](size_t side, const Thing& thing) {
    return mix(mix(digests[side][thing.cell].kinship, thing.pose.matrix), thing.pose.shift);
  };
  boost::unordered_flat_map<uint64_t, Thing*> versions_in_b;
  for (std::vector<Thing>& list : things) std::erase_if(list, [&](const Thing& each) { return sides[each.key] == 3; });
  for (Thing& thing : things[1]) {
    if (thing.cell != kNone) versions_in_b.emplace(spot_of(1, thing), &thing);
  }
  for (Thing& thing : things[0]) {
    const auto other = thing.cell == kNone ? versions_in_b.end() : versions_in_b.find(spot_of(0, thing));
    const Matcher::Versions* known =
        other == versions_in_b.end() ? nullptr : matcher.find(thing.cell, other->second->cell);
    if (known == nullptr) continue;
    if (const auto inner = known->suspects.channels.find(channel); inner != known->suspects.channels.end()) {
      window.follow({thing.extent, thing.pose, &inner->second, inner->second.all.figures});
    }
    thing.extent = other->second->extent = {};
    versions_in_b.erase(other);
  }
  for (const size_t side : {0, 1}) {
    for (const Thing& thing : things[side]) {
      const Digest* digest = thing.cell == kNone ? nullptr : &digests[side][thing.cell];
      const double figures = digest == nullptr ? 1 : digest->flat_count / static_cast<double>(digest->channels.size());
      if (!thing.extent.empty()) window.follow({.extent = thing.extent, .figures = figures});
    }
  }
  return window;
}

void Window::follow(const Lead& lead) {
  const Area box = lead.inner == nullptr ? rounded_outwards(lead.extent) : lead.pose(lead.inner->all.box);
  if (!box.overlaps(box_)) return;
  leads_.push_back(lead);
  all_.add({box.grown({1, 1}).within(box_), lead.figures});
}

std::vector<Suspect> Window::suspects() const {
  std::vector<Suspect> suspects;
  for (const Lead& lead : leads_) {
    if (lead.inner == nullptr) {
      suspects.push_back({rounded_outwards(lead.extent), lead.figures});
    } else {
      for (const auto& [box, figures] : lead.inner->each) suspects.push_back({lead.pose(box), figures});
    }
  }
  return suspects;
}

double Window::cut_for(const Area& part) const {
  const bool at_x = part.width() >= part.height();
  const double middle = std::floor(at_x ? part.centre().x : part.centre().y);
  std::tuple best(0.0, 0.0, middle);  // The size, the nearness and the edge.
  for (const Lead& lead : leads_) {
    const double edge = std::floor(at_x ? lead.extent.x0 : lead.extent.y0);
    const double way = std::abs(edge - middle);
    if (4 * way > part.longer_side()) continue;
    best = std::max(best, std::tuple(lead.extent.width() * lead.extent.height(), -way, edge));
  }
  return std::get<2>(best);
}

}  // namespace diecast::diff
