#include "layout/diff/report.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <numeric>

namespace diecast::diff {
namespace {

using boolean::Polygon;
using boolean::Region;

/// A larger region is marked by its bounds.
constexpr size_t kMostOutlinedPieces = 2000;
/// Of the added, and of the removed. More are drawn with their seams.
constexpr size_t kMostJoinedPieces = 20'000;

/// The differences of one layer.
struct Survey {
  Mosaic mosaic;
  LayerChange change;
  std::vector<boolean::Parts> parts;  ///< Of each repeat.
  uint64_t marked = 0;                ///< So many regions get markers.
};

void take_survey(const Grid& grid, Survey& survey, query::Pace& pace) {
  LayerChange& change = survey.change;
  Area bounds;
  for (const auto& [findings, places] : survey.mosaic) {
    change.regions += survey.parts.emplace_back(findings.parts(pace)).count * places.size();
    change.added_um2 += area_of(findings.added) * static_cast<double>(places.size());
    change.removed_um2 += area_of(findings.removed) * static_cast<double>(places.size());
    bounds.add(findings.bounds().swept(Area::around(places)));
  }
  change.added_um2 /= grid.units_per_um * grid.units_per_um;
  change.removed_um2 /= grid.units_per_um * grid.units_per_um;
  change.bounds_um = grid.to_um(bounds);
}

/// A layer with few regions keeps them all.
void share_markers(std::vector<Survey>& surveys, size_t most) {
  std::vector<size_t> order(surveys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(surveys[i].change.regions, i); });
  for (size_t waiting = order.size(); const size_t i : order) {
    surveys[i].marked = std::min<size_t>(surveys[i].change.regions, most / waiting--);
    most -= surveys[i].marked;
  }
}

/// One value of a marker, on the grid.
struct Outline {
  ValueKind kind;
  boolean::Ring ring;
  std::string_view tag;
};

void add_outlines(const Region& region, std::string_view tag, std::vector<Outline>& outlines) {
  if (region.empty()) return;
  if (region.piece_count() > kMostOutlinedPieces) {
    const Area box = region.bounds();
    return outlines.push_back({ValueKind::kBox, {{box.x0, box.y0}, {box.x1, box.y1}}, tag});
  }
  for (Polygon& polygon : outlines_of(region)) {
    outlines.push_back({ValueKind::kPolygon, std::move(polygon.hull), tag});
    for (boolean::Ring& hole : polygon.holes) outlines.push_back({ValueKind::kHole, std::move(hole), tag});
  }
}

void add_marker(const Grid& grid, uint32_t rule, const std::vector<Outline>& outlines, Xy place, MarkerSet& set) {
  thread_local std::vector<MarkerPoint> points;
  set.add_marker(rule, 0);
  for (const auto& [kind, ring, tag] : outlines) {
    points.clear();
    for (const Xy vertex : ring) {
      // Waivers are keyed by these points, so the last digits of a crossing must not matter.
      const Xy fine = (vertex + place) * 100;
      const Xy at = grid.to_um(Xy{std::round(fine.x) / 100, std::round(fine.y) / 100});
      points.push_back({at.x, at.y});
    }
    set.add_value(kind, points, {}, tag);
  }
}

void add_markers(const Grid& grid, const Survey& survey, MarkerSet& set, query::Pace& pace) {
  const Layer& layer = survey.change.layer;
  const auto group = static_cast<uint32_t>(set.rules.size());
  set.rules.push_back({fmt::format("{}/{}", layer.layer, layer.datatype), layer.name});
  std::array<uint32_t, 3> rules = {kNone, kNone, kNone};
  const auto rule_for = [&](size_t kind) {
    constexpr std::array kNames = {"added", "removed", "changed"};
    constexpr std::array kMeanings = {"Only the new layout draws this", "Only the old layout draws this",
                                      "Partly added and partly removed"};
    if (rules[kind] == kNone) {
      rules[kind] = set.rules.size();
      set.rules.push_back({kNames[kind], kMeanings[kind], group});
    }
    return rules[kind];
  };

  // If not all get markers, each repeat has its share, so that they are spread over the layout.
  uint64_t regions_left = survey.change.regions;
  uint64_t markers_left = survey.marked;
  for (size_t i = 0; i < survey.mosaic.size(); ++i) {
    const std::vector<Xy>& places = survey.mosaic[i].places;
    const uint64_t regions = survey.parts[i].count * places.size();
    const double share = static_cast<double>(regions) / static_cast<double>(regions_left);
    uint64_t left = std::min<uint64_t>(regions, std::llround(std::ceil(share * static_cast<double>(markers_left))));
    left = std::min(left, markers_left);
    regions_left -= regions;
    markers_left -= left;
    const uint64_t parts = (left + places.size() - 1) / places.size();
    survey.mosaic[i].findings.for_each_part(survey.parts[i], parts, pace, [&](const Findings& part) {
      const bool both = !part.added.empty() && !part.removed.empty();
      std::vector<Outline> outlines;
      add_outlines(part.added, both ? "added" : "", outlines);
      add_outlines(part.removed, both ? "removed" : "", outlines);
      const uint32_t rule = rule_for(both ? 2 : (part.added.empty() ? 1 : 0));
      pace.step(places.size());
      for (size_t n = 0; n < places.size() && left > 0; ++n, --left) add_marker(grid, rule, outlines, places[n], set);
    });
  }
}

/// Each piece is drawn with an outline, so joining them takes away seams. A hole would need a cut, which shows as much.
Region without_seams(Region region, query::Pace& pace) {
  const Findings all{std::move(region)};
  const boolean::Parts parts = all.parts(pace);
  Region joined;
  all.for_each_part(parts, parts.count, pace, [&](const Findings& part) {
    const size_t pieces = part.added.piece_count();
    const Region whole{{},
                       pieces > 1 && pieces <= kMostOutlinedPieces ? outlines_of(part.added) : std::vector<Polygon>()};
    const auto has_holes = [](const Polygon& polygon) { return !polygon.holes.empty(); };
    joined.add(whole.empty() || std::ranges::any_of(whole.polygons, has_holes) ? part.added : whole);
  });
  return joined;
}

Point nearest_point(Xy at) {
  return {to_coordinate(std::llround(at.x)), to_coordinate(std::llround(at.y))};
}

void add_region(Region region, LayerIndex layer, Cell& cell) {
  if (!region.rects.empty()) cell.rects.push_back({layer, std::move(region.rects)});
  for (const Polygon& polygon : region.polygons) {
    const boolean::Ring ring = with_cut_lines(polygon);
    cell.shapes.push_back({.layer = layer,
                           .first_point = static_cast<uint32_t>(cell.points.size()),
                           .point_count = static_cast<uint32_t>(ring.size())});
    std::ranges::transform(ring, std::back_inserter(cell.points), nearest_point);
  }
}

/// Takes the pieces out of the surveys.
std::shared_ptr<const Layout> layout_of(const Grid& grid, std::vector<Survey>& surveys, Region Findings::* which,
                                        const std::string& name, query::Pace& pace) {
  size_t left_to_join = kMostJoinedPieces;
  auto layout = std::make_shared<Layout>();
  layout->dbu_um = 1 / grid.units_per_um;
  std::vector<Cell>& cells = layout->cells;
  cells.push_back({.name = name});
  for (Survey& survey : surveys) {
    const auto layer = static_cast<LayerIndex>(layout->layers.size());
    layout->layers.push_back(survey.change.layer);
    for (auto& [findings, places] : survey.mosaic) {
      if ((findings.*which).empty()) continue;
      const auto cell = static_cast<CellIndex>(places.size() > 1 ? cells.size() : 0);
      if (cell != 0) {
        cells.push_back({.name = fmt::format("{} {}", name, cell)});
        for (const Xy place : places) cells[0].placements.push_back({cell, nearest_point(place)});
      }
      Region region = std::move(findings.*which);
      if (region.piece_count() <= left_to_join) {
        left_to_join -= region.piece_count();
        region = without_seams(std::move(region), pace);
      }
      add_region(std::move(region), layer, cells[cell]);
    }
  }
  finish_layout(*layout);
  return layout;
}

}  // namespace

void report_shapes(const Grid& grid, const std::string& top_name, std::map<Channel, Mosaic> channels,
                   const Options& options, Comparison& comparison) {
  std::vector<Survey> surveys;
  for (auto& [channel, mosaic] : channels) surveys.push_back({std::move(mosaic), {grid.layers[channel / 2]}});
  std::atomic<size_t> surveyed = 0;
  tbb::parallel_for(size_t{0}, surveys.size(), [&](size_t i) {
    query::Pace pace(options.stop);
    take_survey(grid, surveys[i], pace);
    if (options.progress) {
      options.progress("Listing differences", static_cast<double>(++surveyed) / static_cast<double>(surveys.size()));
    }
  });

  MarkerSet& set = comparison.markers;
  set.description = "Differences";
  set.generator = "diecast diff";
  set.top_cell = top_name;
  set.cells.push_back({top_name});
  share_markers(surveys, options.max_markers);
  query::Pace pace(options.stop);
  uint64_t regions = 0;
  for (Survey& survey : surveys) {
    add_markers(grid, survey, set, pace);
    comparison.layers.push_back(survey.change);
    regions += survey.change.regions;
    survey.parts.clear();
  }
  if (regions > set.markers.size()) {
    set.warnings.push_back(fmt::format("Only {} of the {} differences have markers", set.markers.size(), regions));
    set.description += ". " + set.warnings.back();
  }
  sort_markers(set);

  comparison.added = layout_of(grid, surveys, &Findings::added, "added", pace);
  comparison.removed = layout_of(grid, surveys, &Findings::removed, "removed", pace);
}

}  // namespace diecast::diff
