#include "layout/query/density.h"
#include "layout/query/distance.h"
#include "layout/query/pick.h"
#include "layout/query/snap.h"
#include "layout/query/span.h"
#include "server/queries/picked_shape.h"
#include "server/queries/query_routes.h"
#include "server/queries/refusing.h"
#include "server/styles/subject.h"

namespace diecast::query {
namespace {

Selection pickable(const Caller& caller) {
  return selection_for(caller, pickable_layers(caller.chip(), *caller.subject));
}

std::vector<bool> backdrop_layers(const Caller& caller) {
  std::vector<bool> backdrops(caller.chip().layout.layers.size());
  for (const SheetRow& row : caller.chip().sheet.rows) {
    if (row.paint && row.background) backdrops[row.paint->layer] = true;
  }
  for (const LayerPaint& paint : plain_style_of(caller.chip(), *caller.subject).paints) {
    if (paint.opacity == 0) backdrops[paint.layer] = true;
  }
  return backdrops;
}

wire::PickAnswer answer_pick(const Caller& caller, const wire::PickRequest& request) {
  constexpr size_t kMostVertices = 65'536;
  constexpr size_t kFewestVertices = 64;
  constexpr size_t kMostBytes = 2 << 20;
  const PickQuery query{read_point(request.at_dbu()), read_length(request.reach_dbu()),
                        read_limit(request.limit(), 16, 64), request.labels(), backdrop_layers(caller)};
  const Picks picks = pick(pickable(caller), query, caller.stop);
  wire::PickAnswer answer;
  size_t spare_vertices = kMostVertices - picks.found.size() * kFewestVertices;
  size_t bytes = 0;
  for (const Located& found : picks.found) {
    if (bytes > kMostBytes) break;
    wire::PickedShape* shape = answer.add_shapes();
    spare_vertices += kFewestVertices;
    write_picked(caller.chip().layout, found, spare_vertices, shape);
    spare_vertices -= shape->outline_dbu_size() / 2;
    bytes += shape->ByteSizeLong();
  }
  answer.set_more(picks.more || answer.shapes_size() < std::ssize(picks.found));
  return answer;
}

wire::SnapAnswer answer_snap(const Caller& caller, const wire::SnapRequest& request) {
  const Xy at = read_point(request.at_dbu());
  const double reach_dbu = read_length(request.reach_dbu());
  std::optional<Snapped> snapped;
  if (request.has_anchor_dbu() && request.has_direction()) {
    const Xy direction = read_point(request.direction());
    demand(direction != Xy{}, "A direction cannot be zero.");
    snapped = snap_along(pickable(caller), {read_point(request.anchor_dbu()), direction}, at, reach_dbu, caller.stop);
  } else {
    snapped = snap(pickable(caller), at, reach_dbu, caller.stop);
  }
  wire::SnapAnswer answer;
  if (!snapped) return answer;
  answer.set_kind(snapped->on_vertex ? wire::SnapAnswer::KIND_VERTEX : wire::SnapAnswer::KIND_EDGE);
  write(snapped->at, answer.mutable_at_dbu());
  write(caller.chip().layout.layers[snapped->layer], answer.mutable_layer());
  write(snapped->edge.from, answer.mutable_edge_from_dbu());
  write(snapped->edge.to, answer.mutable_edge_to_dbu());
  return answer;
}

wire::SpanAnswer answer_span(const Caller& caller, const wire::SpanRequest& request) {
  const std::vector<Layer>& layers = caller.chip().layout.layers;
  Selection selection = pickable(caller);
  if (request.has_layer()) {
    std::erase_if(selection.layers, [&](LayerIndex index) {
      return layers[index].layer != request.layer().layer() || layers[index].datatype != request.layer().datatype();
    });
  }
  wire::SpanAnswer answer;
  for (const Span& span : spans_at(selection, read_point(request.at_dbu()), read_length(request.range_dbu()),
                                   backdrop_layers(caller), caller.stop)) {
    wire::SpanAnswer::Span* out = answer.add_spans();
    write(layers[span.layer], out->mutable_layer());
    out->set_gap(span.gap);
    write(span.ends.from, out->mutable_from_dbu());
    write(span.ends.to, out->mutable_to_dbu());
    out->set_length_dbu(length(span.ends.along()));
  }
  return answer;
}

wire::DistanceAnswer answer_distance(const Caller& caller, const wire::DistanceRequest& request) {
  const Layout& layout = caller.chip().layout;
  const auto outline_for = [&](const std::string& id) {
    const Located shape = read_shape_id(layout, top_for(caller), id);
    std::vector<Xy> outline;
    placed_outline(layout, shape.path.back(), shape.element, outline);
    demand(!outline.empty(), "That shape has no vertices.");
    return outline;
  };
  const Edge way = shortest_way(outline_for(request.first()), outline_for(request.second()), caller.stop);
  wire::DistanceAnswer answer;
  answer.set_distance_dbu(length(way.along()));
  write(way.from, answer.mutable_from_dbu());
  write(way.to, answer.mutable_to_dbu());
  return answer;
}

/// Wilson's interval, which stays honest for a layer that few samples hit.
double sampling_margin(double fraction, double samples) {
  constexpr double kDeviations = 1.96;
  const double prior = kDeviations * kDeviations / samples;
  const double half_width = std::sqrt(prior * (fraction * (1 - fraction) + prior / 4));
  return (half_width + prior * std::abs(fraction - 0.5)) / (1 + prior);
}

wire::DensityAnswer answer_density(const Caller& caller, const wire::DensityRequest& request) {
  const Area asked = read_box(request.box_dbu());
  const Area box{std::round(asked.x0), std::round(asked.y0), std::round(asked.x1), std::round(asked.y1)};
  demand(box.has_inside(), "The box has no area.");
  Selection selection = selection_for(caller, {});
  for (const LayerPaint& paint : plain_style_of(caller.chip(), *caller.subject).paints)
    selection.layers.push_back(paint.layer);
  std::ranges::reverse(selection.layers);
  const Densities densities = request.quick() ? quick_densities(selection, box, caller.stop)
                                              : exact_densities(selection, box, caller.progress, caller.stop);
  wire::DensityAnswer answer;
  write(box, answer.mutable_box_dbu());
  answer.set_estimate(densities.samples > 0);
  for (size_t i = 0; i < selection.layers.size(); ++i) {
    if (densities.areas_dbu2[i] <= 0) continue;
    wire::DensityAnswer::Entry* entry = answer.add_layers();
    write(caller.chip().layout.layers[selection.layers[i]], entry->mutable_layer());
    entry->set_area_dbu2(densities.areas_dbu2[i]);
    entry->set_fraction(std::min(1.0, densities.areas_dbu2[i] / (box.width() * box.height())));
    if (answer.estimate()) entry->set_margin(sampling_margin(entry->fraction(), densities.samples));
  }
  return answer;
}

}  // namespace

void add_measuring_routes(Routes& routes) {
  routes.add<wire::PickRequest>(Role::kViewer, Lane::kQuery, answer_pick);
  routes.add<wire::SnapRequest>(Role::kViewer, Lane::kQuery, refusing_bad_input(answer_snap));
  routes.add<wire::SpanRequest>(Role::kViewer, Lane::kQuery, refusing_bad_input(answer_span));
  routes.add<wire::DistanceRequest>(Role::kViewer, Lane::kQuery, answer_distance);
  routes.add<wire::DensityRequest>(Role::kViewer, Lane::kLong, refusing_bad_input(answer_density));
}

}  // namespace diecast::query
