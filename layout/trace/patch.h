#pragma once

#include <boost/container/small_vector.hpp>
#include <deque>

#include "layout/query/trapezoid.h"
#include "layout/query/walk.h"

namespace diecast::trace {

using query::Area;
using query::kTouchDbu;
using query::Trapezoid;
using query::Xy;

using PieceId = uint32_t;
using Trapezoids = std::deque<Trapezoid>;  ///< By `PieceId`. Unlike a vector, it never holds two copies to grow.

/// Some trapezoids, to be found by place.
class Patch {
public:
  Patch(const Trapezoids& all, std::span<const PieceId> members, query::Pace& pace) : all_(all) {
    for (const PieceId member : members) bounds_.add(all[member].bounds().grown({kTouchDbu, kTouchDbu}));
    solid_ = members.size() == 1 && all[members[0]].is_box();
    if (members.size() <= query::BoxTree::kFanOut) {
      few_.assign(members.begin(), members.end());
      return;
    }
    tree_ = {members.size(), [&](uint32_t item) { return all[members[item]].bounds(); }, pace};
    for (uint32_t& item : tree_.items) item = members[item];
  }

  /// Calls `found` with the members that touch `other`, until it returns true. Says whether it did.
  template <class Found>
  bool find_touching(const Trapezoid& other, const Found& found) const {
    const auto test = [&](PieceId member) { return touch(all_[member], other) && found(member); };
    if (tree_.items.empty()) return std::ranges::any_of(few_, test);
    const Area box = other.bounds().grown({kTouchDbu, kTouchDbu});
    boost::container::small_vector<query::BoxTree::Node, 64> nodes{tree_.root()};
    while (!nodes.empty()) {
      const query::BoxTree::Node node = nodes.back();
      nodes.pop_back();
      const auto [begin, end] = tree_.below(node);
      for (uint32_t i = begin; i < end; ++i) {
        if (node.level == 0 && test(tree_.items[i])) return true;
        if (node.level > 0 && tree_.box({node.level - 1, i}).meets(box)) nodes.push_back({node.level - 1, i});
      }
    }
    return false;
  }

  [[nodiscard]] const Area& bounds() const { return bounds_; }
  [[nodiscard]] bool meets(const Area& box) const {
    return bounds_.meets(box) && (solid_ || find_touching(Trapezoid::of(box), [](PieceId /*member*/) { return true; }));
  }

private:
  const Trapezoids& all_;
  Area bounds_;
  bool solid_ = false;  ///< It fills its bounds.
  boost::container::small_vector<PieceId, query::BoxTree::kFanOut> few_;
  query::BoxTree tree_;
};

/// Visits what lies near a patch. `Visit` takes the arguments of `Visitor::visit`, and returns true to end the walk.
template <class Visit>
class NearPatch final : public query::Visitor {
public:
  NearPatch(const Patch& patch, Visit visit) : patch_(patch), visit_(std::move(visit)) { within = patch.bounds(); }

  double rank(const query::Region& region) override { return patch_.meets(region.area) ? 0 : kSkip; }
  void visit(query::InstancePath path, const query::Element& element, LayerIndex layer) override {
    done = visit_(path, element, layer);
  }

private:
  const Patch& patch_;
  Visit visit_;
};

}  // namespace diecast::trace
