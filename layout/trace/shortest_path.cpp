#include "layout/trace/shortest_path.h"

#include <queue>
#include <utility>

#include "layout/trace/drawing.h"
#include "layout/trace/net_labels.h"

namespace diecast::trace {

using namespace query;

namespace {

/// The way through one piece. It is straight, since a piece is convex.
struct Passage {
  PieceId piece;
  Xy entry;
  Xy exit;
};

/// What a change of conductor costs, as a share of the distance between the two ends. The very shortest way across a
/// power mesh is a staircase of hundreds of steps, which nobody could read.
constexpr double kChangeShare = 0.005;
/// The distance that remains counts so many times. Ways along the axes are up to 1.41 times as long as a straight line,
/// so with much less the search would spread over most of a mesh.
constexpr double kHaste = 2;

/// Weighted A* from one end. Each piece is entered at one point only. The way is short, but not always the shortest.
class Search {
public:
  struct Arrival {
    double cost = kInfinity;
    Xy at;
    PieceId from = kNone;
    bool settled = false;
  };

  Search(Pieces& pieces, const Foothold& start, Xy goal)
      : pieces_(pieces), goal_(goal), change_dbu_(kChangeShare * length(goal - start.at)) {
    for (const PieceId seed : pieces.within(Area::at(start.at), start.conductor)) offer(seed, {0, start.at});
  }

  [[nodiscard]] const Arrival* arrival(PieceId piece) const {
    const auto found = arrivals_.find(piece);
    return found == arrivals_.end() ? nullptr : &found->second;
  }

  /// Settles the most promising piece and gives it, or `kNone` if the whole net has been seen.
  PieceId advance() {
    while (!open_.empty() && arrivals_.at(open_.top().second).settled) open_.pop();
    if (open_.empty()) return kNone;
    const PieceId piece = open_.top().second;
    estimate = open_.top().first;
    arrivals_.at(piece).settled = true;
    const Arrival here = arrivals_.at(piece);
    const Pieces::Touching step = [&](PieceId /*piece*/, PieceId other) {
      const Xy at = contact(pieces_[piece], pieces_[other], here.at);
      // Of equal ways, the one through fewer pieces.
      constexpr double kStepDbu = 1;
      const double change_dbu = pieces_.conductor_of(other) == pieces_.conductor_of(piece) ? 0 : change_dbu_;
      offer(other, {here.cost + length(at - here.at) + kStepDbu + change_dbu, at, piece});
    };
    pieces_.for_each_sibling(piece, step);
    pieces_.for_each_neighbour(std::array{piece}, pieces_.plan.plans[pieces_.conductor_of(piece)].partners, step);
    return piece;
  }

  /// From `piece`, which is left at `exit`, back to the start.
  [[nodiscard]] std::vector<Passage> way_back(PieceId piece, Xy exit) const {
    std::vector<Passage> way;
    for (; piece != kNone; piece = arrivals_.at(piece).from) {
      way.push_back({piece, arrivals_.at(piece).at, exit});
      exit = way.back().entry;
    }
    return way;
  }

  double estimate = 0;  ///< The cost of the whole way through the piece that was settled last.

private:
  void offer(PieceId piece, const Arrival& arrival) {
    Arrival& best = arrivals_[piece];
    if (best.settled || best.cost <= arrival.cost) return;
    best = arrival;
    open_.emplace(arrival.cost + kHaste * length(goal_ - arrival.at), piece);
  }

  using Candidate = std::pair<double, PieceId>;
  Pieces& pieces_;
  Xy goal_;
  double change_dbu_;
  boost::unordered_flat_map<PieceId, Arrival> arrivals_;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> open_;
};

/// Searches from both ends in turn, so that the smaller of two separate nets decides how long it takes.
std::vector<Passage> find_way(Pieces& pieces, const Foothold& from, const Foothold& to) {
  std::array searches{Search(pieces, from, to.at), Search(pieces, to, from.at)};
  PieceId meeting = kNone;
  double best = kInfinity;
  size_t first_met = 0;
  for (size_t turn = 0; !pieces.exhausted(); ++turn) {
    Search& search = searches[turn % 2];
    const PieceId piece = search.advance();
    // In a power mesh, proving that no way is shorter would take far longer than finding one.
    constexpr size_t kFewTurns = 20'000;
    if (piece == kNone || search.estimate >= best || (meeting != kNone && turn > first_met + kFewTurns)) break;
    const Search::Arrival* ahead = searches[0].arrival(piece);
    const Search::Arrival* behind = searches[1].arrival(piece);
    if (ahead == nullptr || behind == nullptr) continue;
    const double total = ahead->cost + length(ahead->at - behind->at) + behind->cost;
    if (meeting == kNone) first_met = turn;
    if (total < best) meeting = piece;
    best = std::min(best, total);
  }
  if (meeting == kNone) return {};

  std::vector<Passage> way = searches[0].way_back(meeting, searches[1].arrival(meeting)->at);
  std::ranges::reverse(way);
  const std::vector<Passage> rest = searches[1].way_back(meeting, {});
  for (const Passage& passage : std::span(rest).subspan(1)) way.push_back({passage.piece, passage.exit, passage.entry});
  return way;
}

std::string instance_at(Pieces& pieces, PieceId piece) {
  const Xy point = pieces[piece].inside_near({}, kInfinity);
  std::string instance;
  size_t least_depth = kNone;
  std::vector<Xy> outline;
  for_each_shape(pieces.plan.select({pieces.shape_of(piece).carrier->layer}), Area::at(point), pieces.pace,
                 [&](InstancePath path, const Element& element, LayerIndex /*layer*/) {
                   placed_outline(pieces.plan.layout, path.back(), element, outline);
                   if (path.size() >= least_depth || !encloses(outline, point)) return;
                   least_depth = path.size();
                   instance = instance_text(pieces.plan.layout, path);
                 });
  return instance;
}

/// Of a long rail, only the stretch that the path uses.
Trapezoid used_part(const Trapezoid& piece, const Passage& passage) {
  if (!piece.is_box()) return piece;
  const double width = piece.bounds().shorter_side();
  return Trapezoid::of(Edge{passage.entry, passage.exit}.bounds().grown({width, width}).within(piece.bounds()));
}

}  // namespace

NetPath find_path(Pieces& pieces, const Foothold& from, const Foothold& to) {
  const std::vector<Passage> way = find_way(pieces, from, to);
  NetPath path{pieces.exhausted() ? NetPath::Outcome::kUndecided : NetPath::Outcome::kSeparate, from, to};
  if (way.empty()) return path;

  path.outcome = NetPath::Outcome::kConnected;
  const PlacedShape* last_shape = nullptr;
  bool has_run = false;  // The last leg runs along a wire, and does not merely cross one.
  for (const Passage& passage : way) {
    const uint32_t conductor = pieces.conductor_of(passage.piece);
    const bool runs = length(passage.exit - passage.entry) > pieces[passage.piece].bounds().shorter_side();
    // A short is often a scrap of the same metal as the wires that it joins, and must still be a step of its own.
    if (const PlacedShape* shape = &pieces.shape_of(passage.piece); std::exchange(last_shape, shape) != shape) {
      std::string instance = instance_at(pieces, passage.piece);
      if (path.legs.empty() || path.legs.back().conductor != conductor || path.legs.back().instance != instance ||
          (runs && has_run)) {
        path.legs.push_back({conductor, pieces.plan.plans[conductor].shown_as, {passage.entry}, std::move(instance)});
        has_run = false;
      }
    }
    has_run = has_run || runs;
    if (passage.exit != passage.entry) path.legs.back().points.push_back(passage.exit);
    path.length_dbu += length(passage.exit - passage.entry);
    path.bounds.add(used_part(pieces[passage.piece], passage).bounds());
  }
  Drawing drawing(pieces.plan, path.bounds);
  for (const Passage& passage : way) {
    drawing.add(pieces.conductor_of(passage.piece), used_part(pieces[passage.piece], passage));
  }
  path.drawing = std::move(drawing).finish();
  return path;
}

}  // namespace diecast::trace
