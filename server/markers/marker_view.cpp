#include <cmath>

#include "layout/markers/marker_survey.h"
#include "server/base/call_error.h"
#include "server/markers/marker_answers.h"
#include "server/markers/marker_wire.h"
#include "server/queries/wire_box.h"

namespace diecast {

wire::MarkerView marker_view(const MarkerShelf& shelf, const std::string& top_cell,
                             const wire::MarkerViewRequest& request) {
  constexpr double kFarthestUm = 1e15;
  constexpr double kFinestUm = 1e-12;
  constexpr size_t kMaxPoints = 20'000;
  const query::Area view{request.box().x0(), request.box().y0(), request.box().x1(), request.box().y1()};
  const auto is_near = [](double um) { return std::abs(um) < kFarthestUm; };
  if (!std::ranges::all_of(std::array{view.x0, view.y0, view.x1, view.y1, request.um_per_px()}, is_near) ||
      view.empty() || request.um_per_px() < kFinestUm) {
    throw CallError(CallError::kInvalid, "That is no view.");
  }

  std::vector<MarkerSource> sources;
  std::vector<const ShownMarkers*> sets;
  for (const auto& shown : shelf) {
    const auto top = shown->map ? shown->map->find_top(top_cell) : std::nullopt;
    if (!top) continue;
    sources.push_back(
        {shown->map.get(), shown->map->tally(markers_in_focus(*shown, request.filter()), shown->waived), *top});
    sets.push_back(shown.get());
  }
  const MarkerSurvey survey = survey_markers(sources, view, request.um_per_px());

  wire::MarkerView answer;
  size_t points_left = kMaxPoints;
  size_t no_points = 0;
  for (const auto& [source, marker, pose] : survey.markers) {
    const bool speck = pose(sets[source]->map->marker_boxes[marker]).longer_side() < request.um_per_px();
    *answer.add_shapes() = shape_of(*sets[source], marker, &pose, speck ? no_points : points_left);
  }
  for (const MarkerCluster& cluster : survey.clusters) {
    wire::MarkerCrowd& crowd = *answer.add_crowds();
    crowd.set_count(cluster.count.all);
    crowd.set_waived(cluster.count.waived);
    crowd.mutable_centre()->set_x(cluster.centre.x);
    crowd.mutable_centre()->set_y(cluster.centre.y);
    *crowd.mutable_box() = wire_box(cluster.bounds);
    const PlacedMarker& example = cluster.example;
    *crowd.mutable_example() = shape_of(*sets[example.source], example.marker, &example.pose, no_points);
  }
  return answer;
}

}  // namespace diecast
