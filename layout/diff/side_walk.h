#pragma once

#include "layout/diff/grid.h"
#include "layout/query/walk.h"

namespace diecast::diff {

/// Walks what one side has on a channel near some boxes of the grid.
class SideWalk : public query::Visitor {
public:
  /// `top` may be turned by quarters and mirrored. A cell of `kNone` has nothing.
  SideWalk(const Side& side, const Posed& top) : side_(side), top_(top) { within = {}; }

  /// Meant for a few boxes.
  void look_in(const Area& box);
  /// Throws `query::Stopped`.
  void run(Channel channel, const std::stop_token& stop);

  double rank(const query::Region& region) override;

  uint64_t seen = 0;  ///< Figures, of which those with many vertices count as several.

protected:
  [[nodiscard]] Affine pose_of(const query::Instance& instance) const {
    return top_.pose.after({instance.to_top.matrix, instance.to_top.shift * side_.scale});
  }
  /// Into `figure_`. False if it has no area.
  bool draw(query::InstancePath path, const Element& element);

  Figure figure_;

private:
  const Side& side_;
  const Posed& top_;
  std::vector<Area> boxes_;  ///< In the top cell's own units.
};

}  // namespace diecast::diff
