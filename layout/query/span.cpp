#include "layout/query/span.h"

#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "layout/error.h"

namespace diecast::query {
namespace {

/// For each layer and direction at first. It keeps one that leads down a corridor of a vast array from taking long.
constexpr uint64_t kFewSteps = 200'000;
/// For all those together that may have hidden the answer.
constexpr uint64_t kMostSteps = 20'000'000;
/// Shapes that abut below an any-angle placement miss each other by a rounding error.
constexpr double kSeamDbu = 1e-5;

/// Where a line crosses an edge.
struct Crossing {
  double position = 0;
  Xy edge_along;
};

/// A stretch of a line between two edges.
struct Chord {
  Crossing low;
  Crossing high;
  bool gap = false;
};

/// Finds the chord of one layer around a point. It merges the stretches of the line that shapes cover, looking ever
/// further to one side, and then to the other, until the end is in sight.
class ChordFinder : public Visitor {
public:
  ChordFinder(const Layout& layout, const Line& line, Xy at, double range_dbu, Pace& pace)
      : layout_(layout), line_(line), position_(line.position_of(at)), range_dbu_(range_dbu), pace_(pace) {}

  std::optional<Chord> find(const Selection& selection) {
    constexpr double kFirstReachDbu = 256;
    std::array<Crossing, 2> ends;
    for (const int side : {0, 1}) {
      sign_ = side == 0 ? -1 : 1;
      near_ = 0;
      for (far_ = std::min(kFirstReachDbu, range_dbu_);; near_ = std::exchange(far_, std::min(4 * far_, range_dbu_))) {
        if (!walk_shapes(selection, *this, pace_)) {
          sure_dbu = near_ + (side == 0 ? 0 : position_ - ends[0].position);
          return std::nullopt;
        }
        if (const Crossing* end = end_so_far(); end != nullptr && sign_ * (end->position - position_) <= far_) {
          ends[side] = *end;
          break;
        }
        if (far_ >= range_dbu_) return std::nullopt;
      }
    }
    return Chord{ends[0], ends[1], !inside()};
  }

  /// Nearest first, so that across a gap nothing beyond its first shape is looked at.
  double rank(const Region& region) override {
    if (line_.way_to(region.area, position_ + sign_ * (near_ + far_) / 2) > (far_ - near_) / 2 + kSeamDbu) return kSkip;
    const double way = line_.way_to(region.area, position_);
    const Crossing* end = end_so_far();
    return end != nullptr && !inside() && way > sign_ * (end->position - position_) + kSeamDbu ? kSkip : way;
  }

  void visit(InstancePath path, const Element& element, LayerIndex /*layer*/) override {
    placed_outline(layout_, path.back(), element, outline_);
    pace_.skim(outline_.size());
    crossings_.clear();
    for (size_t i = 0; i < outline_.size(); ++i) {
      const Edge edge = edge_of(outline_, i);
      // A vertex on the line counts as below it, so a line along a seam lies in just one of the two shapes.
      if ((line_.offset_of(edge.from) > 0) == (line_.offset_of(edge.to) > 0)) continue;
      crossings_.emplace_back(Crossing{line_.crossing(edge), edge.along()}, line_.offset_of(edge.to) > 0 ? 1 : -1);
    }
    std::ranges::sort(crossings_, {}, [](const auto& crossing) { return crossing.first.position; });
    int winding = 0;
    Crossing entry;
    for (const auto& [crossing, turn] : crossings_) {
      if (winding == 0) entry = crossing;
      winding += turn;
      if (winding == 0 && crossing.position - entry.position > kSeamDbu) add({entry, crossing});
    }
  }

  double sure_dbu = kInfinity;  ///< If it ran out of steps, the chord is at least so long.

private:
  void add(Chord stretch) {
    auto next = covered_.lower_bound(stretch.low.position - kSeamDbu);
    for (; next != covered_.end() && next->second.low.position <= stretch.high.position + kSeamDbu;
         next = covered_.erase(next)) {
      if (next->second.low.position < stretch.low.position) stretch.low = next->second.low;
      if (next->second.high.position > stretch.high.position) stretch.high = next->second.high;
    }
    covered_.emplace(stretch.high.position, stretch);
  }

  [[nodiscard]] bool inside() const {
    const auto after = covered_.lower_bound(position_);
    return after != covered_.end() && after->second.low.position <= position_;
  }

  /// On the side that is being searched.
  [[nodiscard]] const Crossing* end_so_far() const {
    const auto after = covered_.lower_bound(position_);
    if (inside()) return sign_ < 0 ? &after->second.low : &after->second.high;
    if (sign_ < 0) return after == covered_.begin() ? nullptr : &std::prev(after)->second.high;
    return after == covered_.end() ? nullptr : &after->second.low;
  }

  const Layout& layout_;
  Line line_;
  double position_;
  double range_dbu_;
  Pace& pace_;
  double sign_ = 1;
  double near_ = 0;  ///< What is being searched lies this far, and up to `far_`, from the point.
  double far_ = 0;
  std::map<double, Chord> covered_;  ///< By the high end.
  std::vector<Xy> outline_;
  std::vector<std::pair<Crossing, int>> crossings_;
};

struct Finding {
  std::optional<Span> span;
  double sure_dbu = kInfinity;  ///< No shorter span was missed for want of steps.

  [[nodiscard]] double length_dbu() const { return span ? length(span->ends.along()) : kInfinity; }
};

/// Tries both axes, and then the normals of the slanted edges that it meets. Each has `kFewSteps`, unless they share
/// `common`.
Finding span_of_layer(const Selection& one_layer, Xy at, double range_dbu, const std::stop_token& stop,
                      Pace* common = nullptr) {
  constexpr size_t kMostDirections = 12;
  constexpr double kSameDirection = 1e-9;
  constexpr double kNearlySquare = 0.02;  // The facets of a curve are not quite parallel.
  std::vector<Xy> directions = {{1, 0}, {0, 1}};
  Finding best;
  std::pair best_score(true, kInfinity);
  double shortest = kInfinity;
  for (size_t i = 0; i < std::min(directions.size(), kMostDirections); ++i) {
    Pace own(stop, kFewSteps);
    const Line line(at, directions[i]);
    const double range = best_score.first ? range_dbu : std::min(range_dbu, best_score.second);
    ChordFinder finder(one_layer.index.layout, line, at, range, common == nullptr ? own : *common);
    const std::optional<Chord> chord = finder.find(one_layer);
    best.sure_dbu = std::min(best.sure_dbu, finder.sure_dbu);
    if (!chord) continue;
    // On a curve each shorter chord ends on facets that are nearer to square, so their normals go first.
    const double size = chord->high.position - chord->low.position;
    const auto next = static_cast<ptrdiff_t>(size < shortest ? std::max<size_t>(i + 1, 2) : directions.size());
    shortest = std::min(shortest, size);
    bool square = false;
    for (const Crossing& end : {chord->low, chord->high}) {
      const Xy normal = unit({-end.edge_along.y, end.edge_along.x});
      square = square || std::abs(cross(normal, line.direction())) < kNearlySquare;
      const auto same = [&](Xy tried) { return std::abs(cross(tried, normal)) < kSameDirection; };
      if (std::ranges::none_of(directions, same)) directions.insert(directions.begin() + next, normal);
    }
    const std::pair score(!square, size);
    if (score >= best_score) continue;
    best_score = score;
    // Between straight edges along an axis, the span may as well lie on the grid.
    const bool on_axes =
        i < 2 && dot(chord->low.edge_along, directions[i]) == 0 && dot(chord->high.edge_along, directions[i]) == 0;
    const Line shown = on_axes ? Line({std::round(at.x), std::round(at.y)}, directions[i]) : line;
    best.span = Span{one_layer.layers[0], chord->gap, {shown.at(chord->low.position), shown.at(chord->high.position)}};
  }
  return best;
}

/// Of each layer that has one, in their order. One that is longer than another's may be missing, but none is wrong.
std::vector<Span> sure_spans(const Selection& selection, Xy at, double range_dbu, const std::stop_token& stop) {
  Selection one_layer = selection;
  std::vector<Finding> findings;
  double shortest = kInfinity;
  for (const LayerIndex layer : selection.layers) {
    one_layer.layers = {layer};
    shortest = std::min(shortest, findings.emplace_back(span_of_layer(one_layer, at, range_dbu, stop)).length_dbu());
  }
  Pace pace(stop, kMostSteps);
  std::vector<Span> spans;
  for (size_t i = 0; i < findings.size(); ++i) {
    Finding& finding = findings[i];
    const auto is_doubtful = [&] { return finding.sure_dbu < (finding.span ? finding.length_dbu() : shortest); };
    one_layer.layers = {selection.layers[i]};
    if (is_doubtful()) finding = span_of_layer(one_layer, at, range_dbu, stop, &pace);
    if (is_doubtful()) throw InputError("Too many shapes lie here to measure exactly. Zoom in, or hide some layers.");
    if (finding.span) spans.push_back(*finding.span);
  }
  return spans;
}

}  // namespace

std::vector<Span> spans_at(const Selection& selection, Xy at, double range_dbu,
                           const std::vector<bool>& backdrop_layers, const std::stop_token& stop) {
  const std::vector<Span> found = sure_spans(selection, at, range_dbu, stop);
  const auto is_backdrop = [&](const Span& span) {
    return span.layer < backdrop_layers.size() && backdrop_layers[span.layer];
  };
  // With the range a screen's diagonal, these are about 2 and 100 pixels.
  const double least_seen = range_dbu / 800;
  const double large = range_dbu / 16;
  double finest = kInfinity;
  for (const Span& span : found) {
    const double size = length(span.ends.along());
    if (!is_backdrop(span) && size >= least_seen) finest = std::min(finest, size);
  }
  std::vector<std::pair<std::tuple<int, double, size_t>, Span>> tiered;
  bool covered = false;
  for (const Span& span : found) {
    const double size = length(span.ends.along());
    // Nobody who points into a coupler means the marker around the device, whether or not its kit is known.
    const bool aside = is_backdrop(span) || size > std::max(large, 8 * finest);
    tiered.emplace_back(std::tuple(is_backdrop(span) ? 2 : covered || aside ? 1 : 0, size, tiered.size()), span);
    covered = covered || (!aside && !span.gap);
  }
  std::ranges::sort(tiered, {}, [](const auto& one) { return one.first; });
  std::vector<Span> spans;
  for (const auto& [tier, span] : tiered) spans.push_back(span);
  return spans;
}

}  // namespace diecast::query
