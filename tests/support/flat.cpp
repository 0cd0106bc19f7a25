#include "tests/support/flat.h"

#include <complex>
#include <numbers>
#include <numeric>

#include "layout/outline.h"
#include "tests/support/layout_builder.h"

namespace diecast::query {
namespace {

using Complex = std::complex<double>;

struct Flattener {
  struct Level {
    bool mirrored;
    Complex factor;
    Complex origin;
  };

  void add(std::vector<FlatItem>& items, FlatItem item, const std::vector<Point>& points, Step by) const {
    for (const Point point : points) {
      Complex at(point.x + by.x, point.y + by.y);
      for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
        at = (level->mirrored ? std::conj(at) : at) * level->factor + level->origin;
      }
      item.outline.push_back({at.real(), at.imag()});
    }
    item.bounds = Area::around(item.outline);
    item.address.insert(item.address.begin(), address.begin(), address.end());
    if (item.layer == kNone || std::ranges::count(selection.layers, item.layer) > 0) items.push_back(std::move(item));
  }

  static std::vector<Point> corners(Rect r) { return {{r.x0, r.y0}, {r.x1, r.y0}, {r.x1, r.y1}, {r.x0, r.y1}}; }

  static void each_copy(const Cell& cell, RepetitionIndex index, const std::function<void(uint64_t, Step)>& call) {
    const Repetition repetition = index == kNone ? Repetition{} : cell.repetitions[index];
    for (uint64_t copy = 0; copy < repetition.count(); ++copy) call(copy, repetition.displacement(copy));
  }

  void flatten(CellIndex index) {
    const Layout& layout = selection.index.layout;
    const Cell& cell = layout.cells[index];
    for (uint32_t list = 0; list < cell.rects.size(); ++list) {
      for (uint32_t i = 0; const Rect& rect : cell.rects[list].rects) {
        add(flat.shapes, {{{ElementKind::kRect, list, i++}}, index, cell.rects[list].layer}, corners(rect), {});
      }
    }
    for (uint32_t i = 0; i < cell.shapes.size(); ++i) {
      const Shape& shape = cell.shapes[i];
      std::vector<Point> outline;
      outline_of(cell, shape, outline);
      each_copy(cell, shape.repetition, [&](uint64_t copy, Step by) {
        add(flat.shapes, {{{ElementKind::kShape, 0, i, copy}}, index, shape.layer, shape.properties}, outline, by);
      });
    }
    for (uint32_t i = 0; i < cell.texts.size(); ++i) {
      const Text& text = cell.texts[i];
      each_copy(cell, text.repetition, [&](uint64_t copy, Step by) {
        add(flat.texts, {{{ElementKind::kText, 0, i, copy}}, index, text.layer, text.properties, text.text},
            {text.position}, by);
      });
    }
    for (uint32_t i = 0; i < cell.placements.size(); ++i) {
      const Placement& placed = cell.placements[i];
      if (!selection.filter.opens(placed.cell, static_cast<uint32_t>(levels.size() + 1))) continue;
      const Transform& transform = layout.transforms[placed.transform];
      const Complex factor = std::polar(transform.magnification, transform.angle_deg * std::numbers::pi / 180);
      const Box box = layout.cells[placed.cell].bounds.empty() ? Box{0, 0, 0, 0} : layout.cells[placed.cell].bounds;
      const Rect rect{to_coordinate(box.x0), to_coordinate(box.y0), to_coordinate(box.x1), to_coordinate(box.y1)};
      each_copy(cell, placed.repetition, [&](uint64_t copy, Step by) {
        address.push_back({ElementKind::kPlacement, 0, i, copy});
        levels.push_back({transform.mirrored, factor, {placed.origin.x + by.x, placed.origin.y + by.y}});
        add(flat.placements, {{}, placed.cell, kNone, placed.properties}, corners(rect), {});
        flatten(placed.cell);
        levels.pop_back();
        address.pop_back();
      });
    }
  }

  const Selection& selection;
  Flat& flat;
  std::vector<Level> levels;
  Address address;
};

void annotate(Layout& layout, Cell& cell, Dice& dice) {
  const auto word = [&] {
    constexpr std::array kWords = {"clk", "CLK_en", "vdd", "VDDIO", "data[3]", "data3", "a", "sclk", "Data\\[3\\]x"};
    return kWords[dice.between(0, kWords.size() - 1)];
  };
  for (int i = dice.between(0, 6); i > 0; --i) {
    const RepetitionIndex repetition = cell.repetitions.empty() || dice.one_in(2) ? kNone : 0;
    cell.texts.push_back({static_cast<LayerIndex>(dice.between(0, 2)), dice.point(3000), word(), repetition});
  }
  for (Placement& placement : cell.placements) {
    if (dice.one_in(2)) add_property(layout, placement.properties, "61", word());
    if (dice.one_in(3)) add_property(layout, placement.properties, "net", word());
  }
  PropertiesIndex shared = kNone;
  for (Shape& shape : cell.shapes) {
    if (dice.one_in(6)) add_property(layout, shared, dice.one_in(2) ? "net" : "61", word());
    if (dice.one_in(3)) shape.properties = shared;
  }
}

Layout random_case_layout(Dice& dice) {
  constexpr uint64_t kMostShapes = 12'000;
  Layout layout;
  for (uint64_t shapes = kMostShapes + 1; shapes > kMostShapes;) {
    layout = random_layout(dice.between(0, 1'000'000));
    const std::vector<uint64_t> counts = flattened_shape_counts(layout, kTop);
    shapes = std::reduce(counts.begin(), counts.end());
  }
  Cell& top = layout.cells[kTop];
  Repetition list{.offsets = {Point{}}};
  while (list.offsets.size() < 90) list.offsets.push_back(dice.point(9000));
  top.repetitions.push_back(list);
  for (int i = 0; i < 10 && !top.shapes.empty(); ++i) {
    top.shapes.push_back(top.shapes[i]);
    top.shapes.back().repetition = static_cast<RepetitionIndex>(top.repetitions.size() - 1);
  }
  for (Cell& cell : layout.cells) annotate(layout, cell, dice);
  finish_layout(layout);
  return layout;
}

Selection random_selection(const LayoutIndex& index, Dice& dice) {
  Selection selection{index, kTop, {}, {2, 0, 1}};
  if (dice.one_in(3)) selection.layers.erase(selection.layers.begin() + dice.between(0, 2));
  if (dice.one_in(3)) selection.filter.hide(dice.between(1, 6));
  if (dice.one_in(3)) selection.filter.max_depth = dice.between(0, 2);
  return selection;
}

}  // namespace

Address address_of(InstancePath path) {
  Address address;
  for (const Instance& instance : path.subspan(1)) address.push_back(instance.placement);
  return address;
}

Address address_of(const Located& located) {
  Address address = address_of(located.path);
  address.push_back(located.element);
  return address;
}

double FlatItem::edge_distance(Xy point) const {
  double nearest = kInfinity;
  for (size_t i = 0; i < outline.size(); ++i) {
    const Xy from = outline[i] - point;
    const Xy step = outline[(i + 1) % outline.size()] - outline[i];
    const double share = step == Xy{} ? 0 : std::clamp(-dot(from, step) / dot(step, step), 0.0, 1.0);
    nearest = std::min(nearest, length(from + step * share));
  }
  return nearest;
}

bool FlatItem::covers(Xy point) const {
  if (!bounds.meets(Area::at(point))) return false;
  double angle = 0;
  for (size_t i = 0; i < outline.size(); ++i) {
    const Xy from = outline[i] - point;
    const Xy to = outline[(i + 1) % outline.size()] - point;
    angle += std::atan2(cross(from, to), dot(from, to));
  }
  return std::abs(angle) > std::numbers::pi;
}

Flat::Flat(const Selection& selection) {
  Flattener{selection, *this}.flatten(selection.top);
}

void add_property(Layout& layout, PropertiesIndex& set, std::string_view name, std::string_view value) {
  PropertyTable& table = layout.property_table;
  const auto first = static_cast<StringIndex>(table.strings.size());
  table.strings.push_back(name);
  table.strings.push_back(value);
  table.links.push_back({first, first + 1, set});
  set = static_cast<PropertiesIndex>(table.links.size() - 1);
}

RandomCase::RandomCase(uint32_t seed)
    : dice(seed),
      layout(random_case_layout(dice)),
      index(layout),
      selection(random_selection(index, dice)),
      flat(selection) {}

Xy RandomCase::near_a_shape(int32_t spread) {
  const Xy by = xy_of(dice.point(spread)) + Xy{dice.fraction(), dice.fraction()};
  if (flat.shapes.empty()) return by;
  return flat.shapes[dice.between(0, static_cast<int32_t>(flat.shapes.size()) - 1)].outline[0] + by;
}

Indexed::Indexed(Layout made) : layout(std::move(made)), index(layout), all{index, layout.top_cells.at(0)} {
  for (auto layer = static_cast<LayerIndex>(layout.layers.size()); layer-- > 0;) all.layers.push_back(layer);
}

}  // namespace diecast::query
