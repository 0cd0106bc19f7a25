#include "tests/diff/reference.h"

#include "layout/boolean/boolean.h"
#include "layout/query/union_area.h"
#include "tests/support/flat.h"

namespace diecast::diff {
namespace {

using query::Area;
using query::Xy;

Point rounded(Xy at) {
  // Halves go away from zero, whatever the last bits say.
  const auto whole = [](double value) { return static_cast<int32_t>(std::lround(std::round(value * 1e8) / 1e8)); };
  return {whole(at.x), whole(at.y)};
}

std::vector<boolean::Ring> outlines_on(const Layout& flat, LayerIndex layer) {
  std::vector<boolean::Ring> outlines;
  for (const Shape& shape : flat.cells[kTop].shapes) {
    if (shape.layer != layer) continue;
    std::ranges::transform(flat.cells[kTop].points_of(shape), std::back_inserter(outlines.emplace_back()),
                           query::xy_of);
  }
  return outlines;
}

Layout finished(Layout layout) {
  finish_layout(layout);
  return layout;
}

}  // namespace

Comparison compared(const Layout& a, const Layout& b, const Options& options) {
  return compare(LayoutIndex(a), LayoutIndex(b), {kTop, kTop}, options);
}

Layout flat_copy(const Layout& layout) {
  query::Indexed indexed(layout);
  indexed.all.top = kTop;
  const query::Flat flat(indexed.all);
  Layout copy{.dbu_um = layout.dbu_um, .layers = layout.layers, .cells = {{.name = "top"}}};
  Cell& cell = copy.cells[kTop];
  for (const query::FlatItem& item : flat.shapes) {
    Shape shape{.layer = item.layer, .first_point = static_cast<uint32_t>(cell.points.size())};
    // Vertices within a straight run go first, as in KLayout. Rounding would make corners of them.
    boolean::Ring ring = item.outline;
    for (size_t i = 0, unchanged = 0; ring.size() >= 3 && unchanged < ring.size(); ++unchanged) {
      i = (i + 1) % ring.size();
      const Xy before = ring[(i + ring.size() - 1) % ring.size()];
      if (std::abs(cross(ring[i] - before, ring[(i + 1) % ring.size()] - ring[i])) > 1e-5) continue;
      ring.erase(ring.begin() + static_cast<ptrdiff_t>(i));
      unchanged = -1;
    }
    if (ring.size() < 3) continue;
    std::ranges::transform(ring, std::back_inserter(cell.points), rounded);
    shape.point_count = ring.size();
    cell.shapes.push_back(shape);
  }
  for (const query::FlatItem& item : flat.texts)
    cell.texts.push_back({item.layer, rounded(item.outline[0]), item.text});
  return finished(std::move(copy));
}

double area_beyond(const Layout& a, const Layout& b, LayerIndex layer) {
  constexpr int kTiles = 12;
  Area all = Area::of(a.cells[kTop].bounds);
  all.add(Area::of(b.cells[kTop].bounds));
  const Xy side{std::ceil(all.width() / kTiles), std::ceil(all.height() / kTiles)};
  const std::array outlines = {outlines_on(a, layer), outlines_on(b, layer)};
  query::Pace pace({});
  query::UnionArea sweep;
  double area = 0;
  for (int row = 0; row < kTiles; ++row) {
    for (int column = 0; column < kTiles; ++column) {
      sweep.reset(Area{0, 0, side.x, side.y}.moved({all.x0 + column * side.x, all.y0 + row * side.y}));
      for (const boolean::Ring& outline : outlines[0]) sweep.add(outline);
      area -= sweep.area(pace);
      for (const boolean::Ring& outline : outlines[1]) sweep.add(outline);
      area += sweep.area(pace);
    }
  }
  return area;
}

Squares squares_of(const Layout& manhattan_layout, uint32_t layer_number) {
  std::vector<std::pair<int, int>> squares;
  const auto layer = std::ranges::find(manhattan_layout.layers, layer_number, &Layer::layer);
  for (const boolean::Ring& outline :
       outlines_on(flat_copy(manhattan_layout), layer - manhattan_layout.layers.begin())) {
    const Rect box = boolean::rect_of(Area::around(outline));
    for (int x = box.x0; x < box.x1; ++x) {
      for (int y = box.y0; y < box.y1; ++y) {
        if (query::encloses(outline, {x + 0.5, y + 0.5})) squares.emplace_back(x, y);
      }
    }
  }
  std::ranges::sort(squares);
  return {squares.begin(), squares.end()};
}

uint64_t count_regions(Squares squares) {
  uint64_t count = 0;
  for (; !squares.empty(); ++count) {
    std::vector waiting = {squares.extract(squares.begin()).value()};
    while (!waiting.empty()) {
      const auto [x, y] = waiting.back();
      waiting.pop_back();
      for (int i = 0; i < 9; ++i) {
        if (const std::pair next(x + i % 3 - 1, y + i / 3 - 1); squares.erase(next) > 0) waiting.push_back(next);
      }
    }
  }
  return count;
}

Squares in_blocks(const Squares& squares, int side) {
  Squares kept;
  for (const auto& [x, y] : squares) {
    std::vector<std::pair<int, int>> block;
    for (int i = 0; i < side * side; ++i) block.emplace_back(x + i % side, y + i / side);
    if (std::ranges::all_of(block, [&](const auto& square) { return squares.contains(square); })) {
      kept.insert(block.begin(), block.end());
    }
  }
  return kept;
}

Layout tiny_manhattan_layout(uint32_t seed) {
  Dice dice(seed);
  LayoutBuilder builder(2);
  std::vector<CellIndex> below;
  for (const int32_t reach : {8, 40, 120}) {
    const std::vector level = reach == 120 ? std::vector{kTop} : std::vector{builder.add_cell(), builder.add_cell()};
    for (const CellIndex cell : level) {
      for (int i = 0; i < reach / 2 + 2; ++i) {
        const LayerIndex layer = dice.between(0, 1);
        const auto [x, y] = dice.point(reach);
        const int32_t size = dice.between(1, 5);
        if (dice.one_in(6)) {
          builder.add_shape(cell, layer, ShapeKind::kSquarePath, {{x, y}, {x + reach, y}, {x + reach, y - 3 * size}},
                            2);
        } else if (dice.one_in(10)) {
          builder.add_shape(cell, layer, ShapeKind::kRect, {{x, y}, {x + 1, y + 1}}, 0,
                            square_lattice(reach == 8 ? 2 : 9, 3));
        } else {
          builder.add_rect(cell, layer, {x, y, x + size, y + dice.between(1, 5)});
        }
      }
      for (int i = below.empty() ? 0 : 5; i > 0; --i) {
        const CellIndex child = below[dice.between(0, 1)];
        const Point origin = dice.point(reach);
        const Transform transform{dice.one_in(2), 90.0 * dice.between(0, 3)};
        builder.place(cell, child, origin, transform,
                      dice.one_in(2) ? std::optional(square_lattice(2, reach / 2.0)) : std::nullopt);
      }
    }
    below = level;
  }
  return builder.finish();
}

Layout with_arrays_listed(Layout layout) {
  for (Cell& cell : layout.cells) {
    for (const Placement& array : std::exchange(cell.placements, {})) {
      for (uint64_t copy = 0; copy < query::copy_count(cell, array.repetition); ++copy) {
        const Xy origin = query::xy_of(array.origin) + query::displacement(cell, array.repetition, copy);
        cell.placements.push_back({array.cell, rounded(origin), array.transform});
      }
    }
    std::ranges::reverse(cell.placements);
  }
  return finished(std::move(layout));
}

Layout with_finer_unit(Layout layout, int32_t factor) {
  const auto finer = [&](Point& point) { point = {point.x * factor, point.y * factor}; };
  layout.dbu_um /= factor;
  for (Cell& cell : layout.cells) {
    for (LayerRects& list : cell.rects) {
      for (Rect& r : list.rects) r = {r.x0 * factor, r.y0 * factor, r.x1 * factor, r.y1 * factor};
    }
    std::ranges::for_each(cell.points, finer);
    for (Shape& shape : cell.shapes) shape.width_dbu *= factor;
    for (Placement& placement : cell.placements) finer(placement.origin);
    for (Text& text : cell.texts) finer(text.position);
    for (Repetition& repetition : cell.repetitions) {
      Repetition list;
      for (uint64_t copy = 0; copy < repetition.count(); ++copy) {
        const Step by = repetition.displacement(copy);
        finer(list.offsets.emplace_back(rounded({by.x, by.y})));
      }
      repetition = list;
    }
  }
  return finished(std::move(layout));
}

Layout with_rectangles_cut(Layout layout, uint32_t seed) {
  Dice dice(seed);
  for (Cell& cell : layout.cells) {
    for (LayerRects& list : cell.rects) {
      for (const auto [x0, y0, x1, y1] : std::exchange(list.rects, {})) {
        const int32_t cut = dice.between(x0, x1);
        list.rects.push_back({x0, y0, dice.between(cut, x1), y1});
        list.rects.push_back({cut, y0, x1, y1});
      }
    }
  }
  return finished(std::move(layout));
}

Layout with_other_names(Layout layout) {
  for (Cell& cell : layout.cells) cell.name += "$2";
  return layout;
}

Layout with_another_level(Layout layout) {
  Cell group{.name = "group"};
  Cell inner{.name = "inner", .repetitions = layout.cells[kTop].repetitions};
  std::vector<Placement>& placements = layout.cells[kTop].placements;
  inner.placements.assign(placements.begin() + static_cast<ptrdiff_t>(placements.size() / 2), placements.end());
  placements.resize(placements.size() / 2);
  const auto first_new = static_cast<CellIndex>(layout.cells.size());
  constexpr TransformIndex kMirrored = 4;
  placements.push_back({first_new, {7, 3}, kMirrored});
  group.placements.push_back({first_new + 1, {-7, 3}, kMirrored});
  layout.cells.push_back(std::move(group));
  layout.cells.push_back(std::move(inner));
  return finished(std::move(layout));
}

}  // namespace diecast::diff
