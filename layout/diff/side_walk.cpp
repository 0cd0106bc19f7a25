#include "layout/diff/side_walk.h"

#include <algorithm>

namespace diecast::diff {

void SideWalk::look_in(const Area& box) {
  constexpr double kRoundingDbu = 2;
  const auto [xx, xy, yx, yy] = top_.pose.matrix;
  const Affine back{{xx / side_.scale, yx / side_.scale, xy / side_.scale, yy / side_.scale}};
  within.add(boxes_.emplace_back(back(box.moved(top_.pose.shift * -1)).grown({kRoundingDbu, kRoundingDbu})));
}

void SideWalk::run(Channel channel, const std::stop_token& stop) {
  const LayerIndex layer = side_.layers[channel / 2];
  if (layer == kNone || top_.cell == kNone) return;
  query::Pace pace(stop);
  (is_for_labels(channel) ? query::walk_texts : query::walk_shapes)({side_.index, top_.cell, {}, {layer}}, *this, pace);
}

double SideWalk::rank(const query::Region& region) {
  const auto is_met = [&](const Area& box) { return region.area.meets(box); };
  return is_met(within) && std::ranges::any_of(boxes_, is_met) ? 0 : kSkip;
}

bool SideWalk::draw(query::InstancePath path, const Element& element) {
  const bool drawn = side_.draw(side_.layout.cells[path.back().cell], element, pose_of(path.back()), figure_);
  seen += 1 + figure_.ring.size() / 16;
  return drawn;
}

}  // namespace diecast::diff
