#include "layout/trace/tracer.h"

#include <fmt/ranges.h>

#include <boost/container_hash/hash.hpp>
#include <set>

#include "layout/error.h"
#include "layout/query/cover.h"
#include "layout/trace/drawing.h"
#include "layout/trace/flood.h"
#include "layout/trace/net_labels.h"
#include "layout/trace/shortest_path.h"

namespace diecast {

using namespace trace;

namespace {

/// The nearest point of a conductor within `reach_dbu`, and how far it is.
std::optional<std::pair<double, Foothold>> nearest_on(const Plan& plan, uint32_t conductor, Xy point, double reach_dbu,
                                                      const std::stop_token& stop) {
  constexpr double kInsideDbu = 1;  // A foothold on an edge would not survive being written in micrometres.
  constexpr uint64_t kMostShapes = 50'000;
  const Area box = Area::at(point).grown({reach_dbu, reach_dbu});
  Pieces pieces(plan, {kMostShapes, stop}, box.grown({4 * kInsideDbu, 4 * kInsideDbu}));
  std::optional<std::pair<double, Foothold>> nearest;
  for (const PieceId piece : pieces.within(box, conductor)) {
    const double distance = std::max(kTouchDbu, length(pieces[piece].inside_near(point, 0) - point));
    if (distance > reach_dbu + 2 * kTouchDbu || (nearest && nearest->first <= distance)) continue;
    nearest = {distance, {pieces[piece].inside_near(point, kInsideDbu), plan.plans[conductor].shown_as, conductor}};
  }
  return nearest;
}

std::optional<Foothold> find_foothold(const Plan& plan, const Probe& probe, const std::stop_token& stop) {
  const std::vector<uint32_t> conductors = plan.conductors_for(probe.layers);
  // From far out the reach holds a great many shapes, and a small part of it nearly always holds one.
  for (const double share : {0.0, 1.0 / 64, 1.0 / 8, 1.0}) {
    std::optional<std::pair<double, Foothold>> best;
    for (const uint32_t conductor : conductors) {
      const auto found = nearest_on(plan, conductor, probe.at, share * probe.reach_dbu, stop);
      if (found && share == 0) return found->second;
      if (found && (!best || found->first < best->first)) best = found;
    }
    if (best) return best->second;
    if (!(probe.reach_dbu > 0)) break;
  }
  return std::nullopt;
}

std::string numbers_of(const Layer& layer) {
  return fmt::format("{}/{}", layer.layer, layer.datatype);
}

Foothold require_foothold(const Plan& plan, const Probe& probe, const std::stop_token& stop) {
  if (const std::optional<Foothold> found = find_foothold(plan, probe, stop)) return *found;
  std::vector<std::string> all;
  std::vector<std::string> here;
  for (const uint32_t conductor : plan.conductors_for({})) {
    const std::string numbers = numbers_of(plan.layout.layers[plan.plans[conductor].shown_as]);
    const std::string& name = plan.conductors[conductor].name;
    all.push_back(name == numbers ? name : fmt::format("{} ({})", name, numbers));
    if (nearest_on(plan, conductor, probe.at, 0, stop)) here.push_back(all.back());
  }
  const Xy at_um = probe.at * plan.layout.dbu_um;
  const std::string point = fmt::format("{:.12g},{:.12g}", at_um.x, at_um.y);
  const std::string layer = probe.layers.size() == 1 ? "layer " + numbers_of(plan.layout.layers[probe.layers[0]]) : "";
  if (!layer.empty() && plan.conductors_for(probe.layers).empty()) {
    throw InputError(
        fmt::format("{} does not conduct; choose one of {}", layer, fmt::join(here.empty() ? all : here, ", ")));
  }
  const std::string where = layer.empty() ? "at " + point : fmt::format("on {} at {}", layer, point);
  if (!here.empty()) {
    throw InputError(fmt::format("no conductor {}; choose one that lies there: {}", where, fmt::join(here, ", ")));
  }
  const bool on_chip = Area::of(plan.layout.cells[plan.top].bounds).holds(Area::at(probe.at));
  throw InputError(fmt::format("no conductor {}{}; choose a point on a wire", where,
                               on_chip ? "" : ", which is outside the layout"));
}

/// Draws whole shapes by their own outlines, which spares them the seams between their pieces.
void draw(const Pieces& pieces, std::span<const PieceId> members, Drawing& drawing) {
  for (size_t i = 0; i < members.size();) {
    const PlacedShape& shape = pieces.shape_of(members[i]);
    const size_t last = i + shape.count - 1;
    if (shape.outline != kNone && members[i] == shape.first && last < members.size() &&
        members[last] == shape.first + shape.count - 1) {
      drawing.add(shape.carrier->conductor, pieces.outlines[shape.outline]);
      i = last + 1;
    } else {
      drawing.add(shape.carrier->conductor, pieces[members[i++]]);
    }
  }
}

double covered_area(Pieces& pieces, std::span<const PieceId> members) {
  query::Cover cover;
  cover.reset(query::kEverywhere);
  for (const PieceId member : members) cover.add(pieces[member].corners());
  return cover.area(pieces.pace);
}

size_t hash_of(uint32_t conductor, const Trapezoid& piece) {
  return boost::hash_value(std::tie(conductor, piece.x0, piece.x1, piece.bottom, piece.top));
}

}  // namespace

bool Net::holds(const Foothold& foothold) const {
  std::set<LayerIndex> drawn;
  for (const NetLayer& layer : layers) drawn.insert(layer.layer);
  const auto layer = drawn.find(foothold.layer);
  return layer != drawn.end() && covers(*drawing, static_cast<LayerIndex>(std::distance(drawn.begin(), layer)),
                                        foothold.at * scale_for(bounds));
}

Tracer::Tracer(const LayoutIndex& index, CellIndex top, const Connectivity& connectivity)
    : plan_(std::make_shared<const Plan>(index, top, connectivity)) {}

const std::vector<Conductor>& Tracer::conductors() const {
  return plan_->conductors;
}

std::optional<Foothold> Tracer::locate(const Probe& probe, const std::stop_token& stop) const {
  return find_foothold(*plan_, probe, stop);
}

Net Tracer::trace(const Probe& probe, const TraceOptions& options) const {
  Net net{require_foothold(*plan_, probe, options.stop)};
  Pieces pieces(*plan_, options);
  const std::vector<PieceId> members = flood(pieces, pieces.within(Area::at(net.start.at), net.start.conductor));
  net.complete = !pieces.exhausted();
  net.shapes = members.size();

  std::vector<std::vector<PieceId>> by_conductor(plan_->plans.size());
  for (const PieceId piece : members) {
    by_conductor[pieces.conductor_of(piece)].push_back(piece);
    net.bounds.add(pieces[piece].bounds());
    net.fingerprint += hash_of(pieces.conductor_of(piece), pieces[piece]);
  }
  LabelFinder labels(pieces, options.most_shapes);
  const double square_um = plan_->layout.dbu_um * plan_->layout.dbu_um;
  for (uint32_t conductor = 0; conductor < by_conductor.size(); ++conductor) {
    const std::vector<PieceId>& own = by_conductor[conductor];
    if (own.empty()) continue;
    net.layers.push_back(
        {conductor, plan_->plans[conductor].shown_as, covered_area(pieces, own) * square_um, own.size()});
    labels.search(conductor, own);
  }
  labels.describe(net);
  Drawing drawing(*plan_, net.bounds);
  draw(pieces, members, drawing);
  net.drawing = std::move(drawing).finish();
  return net;
}

NetPath Tracer::connect(const Probe& from, const Probe& to, const TraceOptions& options) const {
  const Foothold start = require_foothold(*plan_, from, options.stop);
  const Foothold end = require_foothold(*plan_, to, options.stop);
  Pieces pieces(*plan_, options);
  return find_path(pieces, start, end);
}

}  // namespace diecast
