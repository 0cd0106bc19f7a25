#include "layout/query/snap.h"

#include "layout/error.h"

namespace diecast::query {
namespace {

constexpr uint64_t kMostSteps = 4'000'000;

/// Offers every edge of the shapes that could hold a better point than the best so far.
class Snapper : public Visitor {
public:
  Snapper(const Selection& selection, double reach_dbu, const std::stop_token& stop)
      : reach_dbu_(reach_dbu), selection_(selection), pace_(stop, kMostSteps) {}

  std::optional<Snapped> run() {
    if (!walk_shapes(selection_, *this, pace_)) {
      throw InputError("Too many shapes lie here to snap to the nearest. Hide some layers, or switch snapping off.");
    }
    return best_;
  }

  void visit(InstancePath path, const Element& element, LayerIndex layer) final {
    placed_outline(selection_.index.layout, path.back(), element, outline_);
    pace_.skim(outline_.size());
    try_outline(outline_, layer);
  }

protected:
  virtual void try_outline(std::span<const Xy> outline, LayerIndex layer) = 0;

  [[nodiscard]] bool could_win(double distance) const { return distance <= reach_dbu_ && distance < best_score_; }

  void offer(double distance, double handicap, const Snapped& snapped) {
    if (distance > reach_dbu_ || distance + handicap >= best_score_) return;
    best_score_ = distance + handicap;
    best_ = snapped;
  }

  double reach_dbu_;

private:
  const Selection& selection_;
  Pace pace_;
  std::vector<Xy> outline_;
  double best_score_ = kInfinity;
  std::optional<Snapped> best_;
};

class FreeSnapper : public Snapper {
public:
  FreeSnapper(const Selection& selection, Xy at, double reach_dbu, const std::stop_token& stop)
      : Snapper(selection, reach_dbu, stop), at_(at) {}

  double rank(const Region& region) override {
    const double distance = region.area.distance_to(Area::at(at_));
    return could_win(distance) ? distance : kSkip;
  }

private:
  void try_outline(std::span<const Xy> outline, LayerIndex layer) override {
    const Area in_reach = Area::at(at_).grown({reach_dbu_, reach_dbu_});
    for (size_t i = 0; i < outline.size(); ++i) {
      const Edge edge = edge_of(outline, i);
      if (!edge.bounds().meets(in_reach)) continue;
      offer(length(edge.from - at_), 0, {edge.from, true, layer, edge});
      const Xy foot = edge.nearest_to(at_);
      const bool on_axis = edge.from.x == edge.to.x || edge.from.y == edge.to.y;
      const Xy whole = on_axis ? edge.nearest_to({std::round(at_.x), std::round(at_.y)}) : foot;
      offer(length(foot - at_), reach_dbu_ / 2, {whole, false, layer, edge});
    }
  }

  Xy at_;
};

class LineSnapper : public Snapper {
public:
  LineSnapper(const Selection& selection, const Line& line, Xy at, double reach_dbu, const std::stop_token& stop)
      : Snapper(selection, reach_dbu, stop), line_(line), position_(line.position_of(at)) {}

  double rank(const Region& region) override {
    const double way = line_.way_to(region.area, position_);
    return could_win(way) ? way : kSkip;
  }

private:
  void try_outline(std::span<const Xy> outline, LayerIndex layer) override {
    constexpr double kOnLineDbu = 1e-6;
    for (size_t i = 0; i < outline.size(); ++i) {
      const Edge edge = edge_of(outline, i);
      const double from = line_.offset_of(edge.from);
      const double to = line_.offset_of(edge.to);
      if (std::abs(from) <= kOnLineDbu) {
        offer(std::abs(line_.position_of(edge.from) - position_), 0, {edge.from, true, layer, edge});
      } else if (std::abs(to) > kOnLineDbu && (from < 0) != (to < 0)) {
        const double position = line_.crossing(edge);
        offer(std::abs(position - position_), 0, {edge.nearest_to(line_.at(position)), false, layer, edge});
      }
    }
  }

  Line line_;
  double position_;
};

}  // namespace

std::optional<Snapped> snap(const Selection& selection, Xy at, double reach_dbu, const std::stop_token& stop) {
  return FreeSnapper(selection, at, reach_dbu, stop).run();
}

std::optional<Snapped> snap_along(const Selection& selection, const Line& line, Xy at, double reach_dbu,
                                  const std::stop_token& stop) {
  return LineSnapper(selection, line, at, reach_dbu, stop).run();
}

}  // namespace diecast::query
