#include "server/markers/marker_wire.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/base/call_error.h"
#include "server/queries/wire_box.h"

namespace diecast {

MarkerBits markers_passing(const ShownMarkers& shown, const wire::MarkerFilter& filter) {
  constexpr size_t kMaxTextBytes = 1024;
  if (filter.text().size() > kMaxTextBytes) throw CallError(CallError::kInvalid, "The filter's text is too long.");
  MarkerBits bits = shown.catalog().matching(filter.text());
  if (filter.unvisited()) bits.keep(shown.visited, false);
  if (filter.waivers() != wire::MarkerFilter::ANY)
    bits.keep(shown.waived, filter.waivers() == wire::MarkerFilter::WAIVED);
  return bits;
}

MarkerBits markers_in_focus(const ShownMarkers& shown, const wire::MarkerFilter& filter) {
  MarkerBits bits(shown.catalog().size());
  const bool hidden = std::ranges::count(filter.hidden_sets(), shown.file->id) > 0;
  if (filter.has_focus() ? filter.focus().set() != shown.file->id : hidden) return bits;
  bits.add(run_of(shown, filter.focus().key()));
  bits.keep(markers_passing(shown, filter));
  return bits;
}

MarkerRun run_of(const ShownMarkers& shown, uint64_t key) {
  if (key == 0) return {0, shown.catalog().size()};
  const MarkerBranch* branch = shown.catalog().find_branch(key);
  return branch != nullptr ? branch->markers : MarkerRun();
}

std::vector<MarkerRun> runs_by_rule(const MarkerSet& sorted) {
  const std::span<const Marker> markers = sorted.markers;
  std::vector<MarkerRun> runs;
  for (MarkerIndex first = 0; first < markers.size(); first = runs.back().end) {
    const auto same_rule = [&](const Marker& marker) { return marker.rule == markers[first].rule; };
    const auto end = std::partition_point(markers.begin() + first, markers.end(), same_rule);
    runs.push_back({first, static_cast<MarkerIndex>(end - markers.begin())});
  }
  return runs;
}

wire::MarkerId marker_id(const ShownMarkers& shown, uint64_t key) {
  wire::MarkerId id;
  id.set_set(shown.file->id);
  id.set_key(key);
  return id;
}

wire::MarkerStamp stamp_of(const ShownMarkers& shown) {
  wire::MarkerStamp stamp;
  stamp.set_edition(shown.catalog().edition());
  stamp.set_serial(shown.serial);
  return stamp;
}

std::string spell_um(double um) {
  return fmt::format("{:.12g}", (std::round(um * 1e4) / 1e4) + 0.0);
}

wire::MarkerShape shape_of(const ShownMarkers& shown, MarkerIndex marker, const query::Affine* pose,
                           size_t& points_left) {
  wire::MarkerShape shape;
  *shape.mutable_id() = marker_id(shown, shown.catalog().key_of(marker));
  shape.set_visited(shown.visited.has(marker));
  shape.set_waived(shown.waived.has(marker));
  const MarkerSet& set = shown.catalog().set();
  if (shown.file->comparison_map) {
    const std::string& rule = set.rules[set.markers[marker].rule].name;
    shape.set_difference(rule == "added"     ? wire::MarkerShape::ADDED
                         : rule == "removed" ? wire::MarkerShape::REMOVED
                                             : wire::MarkerShape::CHANGED);
  }
  if (pose == nullptr) return shape;
  *shape.mutable_box() = wire_box((*pose)(shown.map->marker_boxes[marker]));

  if (set.markers[marker].value_count > points_left) return shape;
  size_t points = 0;
  for (const MarkerValue& value : set.values_of(set.markers[marker])) points += value.point_count;
  if (points > points_left) return shape;
  for (const MarkerContour& contour : contours_of(set, set.markers[marker])) {
    points_left -= std::min(points_left, contour.points.size());
    wire::MarkerOutline& outline = *shape.add_outlines();
    outline.set_kind(static_cast<wire::MarkerOutline::Kind>(contour.kind));
    for (const MarkerPoint& point : contour.points) {
      const MarkerPoint placed = (*pose)(point);
      outline.add_xy_um(placed.x);
      outline.add_xy_um(placed.y);
    }
  }
  return shape;
}

}  // namespace diecast
