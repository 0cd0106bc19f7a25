#include "layout/diff/grid.h"

#include <fmt/core.h>

#include <map>

#include "layout/diff/hashing.h"
#include "layout/outline.h"
#include "layout/query/clip_ring.h"

namespace diecast::diff {
namespace {

/// Halves go away from zero, as in KLayout, even if the arithmetic has left them a little short.
double snapped(double value) {
  return static_cast<double>(static_cast<int64_t>(value * (1 + 1e-15) + std::copysign(0.5 + 5e-9, value)));
}

Xy snapped(Xy at) {
  return {snapped(at.x), snapped(at.y)};
}

/// The largest length of which both are whole multiples.
double common_unit_um(double first_um, double second_um) {
  const auto [fine, coarse] = std::minmax(first_um, second_um);
  for (int parts = 1; parts <= 1000; ++parts) {
    const double multiple = coarse / fine * parts;
    if (multiple <= 1e6 && std::abs(multiple - std::round(multiple)) < 1e-7 * multiple) return fine / parts;
  }
  throw InputError(fmt::format("the database units, {} and {} um, have no common grid; save one layout in the other's",
                               first_um, second_um));
}

/// The corners of a path or circle are rounded, so they are worked out on the grid that both sides share.
void scaled_outline(const Cell& cell, const Shape& shape, double scale, boolean::Ring& ring) {
  thread_local std::vector<Point> outline;
  ring.clear();
  if (scale == 1 || shape.kind == ShapeKind::kPolygon) {
    outline_of(cell, shape, outline);
    for (const Point point : outline) ring.push_back(query::xy_of(point) * scale);
    return;
  }
  const auto whole = [&](double value) { return to_coordinate(static_cast<int64_t>(value * scale)); };
  const std::span<const Point> points = cell.points_of(shape);
  const Xy first = query::xy_of(points.front());
  Cell finer;
  for (const Point& point : points) {
    const bool extensions = shape.kind == ShapeKind::kExtendedPath && &point == &points.back();
    const Xy at = query::xy_of(point) - (extensions ? Xy{} : first);
    finer.points.push_back({whole(at.x), whole(at.y)});
  }
  const auto width = static_cast<uint32_t>(whole(shape.width_dbu));
  outline_of(finer, {.kind = shape.kind, .point_count = shape.point_count, .width_dbu = width}, outline);
  for (const Point point : outline) ring.push_back(query::xy_of(point) + first * scale);
}

bool draw_ring(const Affine& pose, Xy by, bool rounds, Figure& figure) {
  for (Xy& vertex : figure.ring) vertex = rounds ? snapped(pose(vertex + by)) : pose(vertex + by);
  return figure.tidy();
}

bool draw_box(const Area& box, const Affine& pose, bool rounds, Figure& figure) {
  if (!box.has_inside()) return false;
  if (rounds && pose.keeps_axes()) {
    const Area placed = pose(box);
    figure.box = {snapped(placed.x0), snapped(placed.y0), snapped(placed.x1), snapped(placed.y1)};
    return figure.box.has_inside();
  }
  figure.ring = {{box.x0, box.y0}, {box.x1, box.y0}, {box.x1, box.y1}, {box.x0, box.y1}};
  return draw_ring(pose, {}, rounds, figure);
}

}  // namespace

bool Figure::tidy() {
  boolean::drop_straight_vertices(ring);
  box = Area::around(ring);
  if (boolean::is_rectangle(ring) && box == rounded_outwards(box)) ring.clear();
  return box.has_inside();
}

bool Figure::cut_to(const Area& window) {
  if (!box.overlaps(window)) return false;
  if (ring.empty()) box = box.within(window);
  if (window.holds(box)) return true;
  query::clip_ring(ring, window);
  return tidy();
}

uint64_t Figure::key(Xy origin) const {
  if (text != nullptr) return mix(mix(channel, std::hash<std::string>()(text->text)), Xy{box.x0, box.y0} - origin);
  if (ring.empty()) return mix(mix(channel, Xy{box.x0, box.y0} - origin), Xy{box.x1, box.y1} - origin);
  uint64_t forwards = 0;
  uint64_t backwards = 0;
  uint64_t before = mix(0, ring.back() - origin);
  for (const Xy vertex : ring) {
    const uint64_t here = mix(0, vertex - origin);
    forwards += mix(before, here);
    backwards += mix(here, before);
    before = here;
  }
  return mix(channel, std::min(forwards, backwards));
}

bool Side::draw(const Cell& cell, const Element& element, const Affine& pose, Figure& figure) const {
  const query::Traits traits = query::traits_of(cell, element);
  figure.channel = channels[traits.layer];
  if (figure.channel == kNone) return false;
  figure.ring.clear();
  figure.text = nullptr;
  if (element.kind == ElementKind::kRect) {
    return draw_box(scaled(boolean::box_of(cell.rects[element.list].rects[element.index])), pose, rounds, figure);
  }
  const Xy by = query::displacement(cell, traits.repetition, element.copy) * scale;
  if (element.kind == ElementKind::kText) {
    ++figure.channel;
    figure.text = &cell.texts[element.index];
    const Xy at = snapped(pose(query::xy_of(figure.text->position) * scale + by));
    figure.box = {at.x, at.y, at.x + 1, at.y + 1};
    return true;
  }
  const Shape& shape = cell.shapes[element.index];
  if (shape.kind == ShapeKind::kRect)
    return draw_box(scaled(query::rough_bounds(cell, element)).moved(by), pose, rounds, figure);
  scaled_outline(cell, shape, scale, figure.ring);
  // Rounding would make a corner of a vertex within a straight run.
  if (!is_quarter_turn(pose.matrix)) boolean::drop_straight_vertices(figure.ring);
  return draw_ring(pose, by, rounds, figure);
}

Affine Side::pose_of(const Cell& cell, const Placement& placement, uint64_t copy) const {
  return {index.matrix(placement.transform),
          (query::xy_of(placement.origin) + query::displacement(cell, placement.repetition, copy)) * scale};
}

Grid::Grid(const LayoutIndex& a, const LayoutIndex& b, std::span<const LayerNumber> chosen, double finest_um)
    : sides{Side{a, a.layout}, Side{b, b.layout}} {
  double unit_um = common_unit_um(a.layout.dbu_um, b.layout.dbu_um);
  if (finest_um > 0) unit_um = common_unit_um(unit_um, finest_um);
  units_per_um = 1 / unit_um;
  if (std::abs(units_per_um - std::round(units_per_um)) < 1e-7 * units_per_um) units_per_um = std::round(units_per_um);

  std::vector<LayerNumber> wanted(chosen.begin(), chosen.end());
  std::ranges::sort(wanted);
  std::map<LayerNumber, std::string> names;
  for (const Side& side : sides) {
    for (const Layer& layer : side.layout.layers) {
      if (!wanted.empty() && !std::ranges::binary_search(wanted, number_of(layer))) continue;
      std::string& name = names[number_of(layer)];
      if (!layer.name.empty()) name = layer.name;
    }
  }
  for (const auto& [number, name] : names) layers.push_back({number.layer, number.datatype, name});

  for (Side& side : sides) {
    side.scale = std::round(side.layout.dbu_um / unit_um);
    side.layers.assign(layers.size(), kNone);
    for (const Layer& layer : side.layout.layers) {
      const auto found = std::ranges::lower_bound(layers, number_of(layer), {}, number_of);
      const bool compared = found != layers.end() && number_of(*found) == number_of(layer);
      if (compared) side.layers[found - layers.begin()] = side.channels.size();
      side.channels.push_back(compared ? 2 * (found - layers.begin()) : kNone);
    }
  }
}

double Grid::from_um(double length_um) const {
  const double length = length_um * units_per_um;
  return std::abs(length - std::round(length)) < 1e-4 ? std::round(length) : length;
}

Area Grid::from_um(const Area& box_um) const {
  return rounded_outwards({from_um(box_um.x0), from_um(box_um.y0), from_um(box_um.x1), from_um(box_um.y1)});
}

bool is_quarter_turn(const Matrix& matrix) {
  return (matrix.xx == 0 || matrix.xy == 0) && std::abs(matrix.xx + matrix.xy) == 1;
}

}  // namespace diecast::diff
