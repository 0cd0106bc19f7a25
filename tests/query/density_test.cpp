#include "layout/query/density.h"

#include <gmock/gmock.h>

#include "layout/query/cover.h"
#include "tests/support/flat.h"
#include "tests/support/layout_builder.h"

namespace diecast::query {
namespace {

using testing::ElementsAre;

/// Sums the covered lengths of many level lines, each through the middle of its strip.
double scanned_area(const Flat& flat, LayerIndex layer, const Area& box, int lines) {
  const double strip = box.height() / lines;
  std::vector<std::vector<std::pair<double, double>>> covered(lines);
  for (const FlatItem& shape : flat.shapes) {
    if (shape.layer != layer || !shape.bounds.meets(box)) continue;
    for (int line = std::max(0, static_cast<int>((shape.bounds.y0 - box.y0) / strip)); line < lines; ++line) {
      const double y = box.y0 + (line + 0.5) * strip;
      if (y > shape.bounds.y1) break;
      std::vector<std::pair<double, int>> turns;
      for (size_t i = 0; i < shape.outline.size(); ++i) {
        const auto [a, b] = edge_of(shape.outline, i);
        if ((a.y < y) != (b.y < y)) turns.emplace_back(std::lerp(a.x, b.x, (y - a.y) / (b.y - a.y)), a.y < y ? 1 : -1);
      }
      std::ranges::sort(turns);
      int winding = 0;
      for (size_t i = 0; i + 1 < turns.size(); ++i) {
        if ((winding += turns[i].second) != 0) covered[line].emplace_back(turns[i].first, turns[i + 1].first);
      }
    }
  }
  double area = 0;
  for (auto& stretches : covered) {
    std::ranges::sort(stretches);
    double x = box.x0;
    for (const auto& [from, to] : stretches) {
      area += std::max(0.0, std::min(to, box.x1) - std::max(from, x)) * strip;
      x = std::max(x, to);
    }
  }
  return area;
}

/// Heavy cells and arrays along the axes, some overlapping each other, under wires.
Layout blocks_under_wires(Dice& dice) {
  LayoutBuilder builder(2);
  const auto scatter = [&](CellIndex cell, int count, int32_t reach, Point size) {
    for (int i = 0; i < count; ++i) {
      const Point at = dice.point(reach);
      builder.add_rect(cell, dice.between(0, 1),
                       {at.x, at.y, at.x + dice.between(1, size.x), at.y + dice.between(1, size.y)});
    }
  };
  const auto turn = [&] { return Transform{dice.one_in(2), 90.0 * dice.between(0, 3)}; };
  const CellIndex bit = builder.add_cell();
  const CellIndex block = builder.add_cell();
  const CellIndex bank = builder.add_cell();
  scatter(bit, 4, 1, {3, 3});
  scatter(block, 2500, 100, {4, 4});
  builder.place(bank, bit, {}, turn(),
                Repetition{30, 30, {1.0 * dice.between(3, 8), 0}, {1.0 * dice.between(0, 1), -6.5}});
  builder.place(bank, block, dice.point(200), turn());
  builder.add_shape(bank, 0, ShapeKind::kRect, {{300, 0}, {302, 3}}, 0, square_lattice(50, dice.between(2, 4)));
  builder.place(kTop, block, dice.point(500), turn(), square_lattice(2, dice.between(190, 230)));
  builder.place(kTop, block, dice.point(500), turn(),
                Repetition{.offsets = {{0, 0}, dice.point(300), dice.point(300)}});
  for (int i = 0; i < 4; ++i) builder.place(kTop, i < 2 ? bank : block, dice.point(500), turn());
  scatter(kTop, dice.between(0, 5), 500, {900, 60});
  scatter(kTop, dice.between(0, 600), 500, {5, 50});
  return builder.finish();
}

TEST(UnionArea, CountsOverlapsOnceAndBothLobesOfABowTie) {
  Pace pace({});
  UnionArea shapes;
  shapes.reset({-100, -100, 100, 100});
  shapes.add(std::vector<Xy>{{0, 0}, {10, 10}, {10, 0}, {0, 10}});
  EXPECT_DOUBLE_EQ(shapes.area(pace), 50);
  shapes.add(std::vector<Xy>{{0, 0}, {0, 3}, {500, 3}, {500, 0}});
  EXPECT_DOUBLE_EQ(shapes.area(pace), 50 + 300 - 9);
}

TEST(Cover, IsNotFullWhereOnlyTheBoundsOfAClippedPolygonAre) {
  Pace pace({});
  Cover shapes;
  shapes.reset({0, 0, 100, 100});
  shapes.add(std::vector<Xy>{{0, 40}, {100, 40}, {100, 50}, {0, 50}, {0, 100}, {-9, 100}, {-9, 0}, {0, 0}});
  EXPECT_EQ(shapes.area(pace), 1000);
}

TEST(Cover, AgreesWithOneSweepOverBoxesPilesAndTriangles) {
  for (uint32_t seed = 0; seed < 30; ++seed) {
    Dice dice(seed);
    Pace pace({});
    Cover cover;
    UnionArea sweep;
    cover.reset({-900, -900, 900, 900});
    sweep.reset({-900, -900, 900, 900});
    for (int i = 0; i < 400; ++i) {
      const Xy at = xy_of(dice.point(1000));
      const Xy far = at + xy_of(dice.point(dice.one_in(20) ? 900 : 40));
      std::vector<Xy> outline = {at, {far.x, at.y}, far, {at.x, far.y}};
      if (seed % 2 == 1 && dice.one_in(8)) outline.pop_back();
      sweep.add(outline);
      for (int copies = dice.one_in(100) ? 200 : 1; copies > 0; --copies) cover.add(outline);
    }
    EXPECT_NEAR(cover.area(pace), sweep.area(pace), 1e-3) << "seed " << seed;
  }
}

TEST(Density, WorksOutAMacroOnceHoweverItsPlacementsAreListed) {
  LayoutBuilder builder;
  const CellIndex macro = builder.add_cell();
  for (int32_t i = 0; i < 50'000; ++i)
    builder.add_rect(macro, 0, {10 * (i % 250), 10 * (i / 250), 10 * (i % 250) + 3, 10 * (i / 250) + 5});
  Repetition list;
  for (int32_t i = 0; i < 300; ++i) list.offsets.push_back({3000 * i, i * i});
  builder.place(kTop, macro, {}, {}, list);
  const Indexed chip(builder.finish());
  const Densities densities = quick_densities(chip.all, {0, 0, 1e6, 1e6}, {});
  EXPECT_EQ(densities.samples, 0U);
  EXPECT_THAT(densities.areas_dbu2, ElementsAre(15.0 * 50'000 * 300));
}

TEST(Density, IsExactThroughBlocksAndArrays) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    Indexed chip(blocks_under_wires(dice));
    if (dice.one_in(4)) chip.all.filter.max_depth = 1;
    if (dice.one_in(4)) chip.all.filter.hide(dice.between(1, 3));
    const Flat flat(chip.all);
    const Area box =
        Area::at(xy_of(dice.point(300))).grown({1.0 * dice.between(100, 900), 1.0 * dice.between(100, 900)});
    double progress = 0;
    const auto report = [&](double fraction) { EXPECT_LE(std::exchange(progress, fraction), fraction); };
    const auto lines = static_cast<int>(box.height());
    EXPECT_THAT(exact_densities(chip.all, box, report, {}).areas_dbu2,
                ElementsAre(testing::DoubleNear(scanned_area(flat, 1, box, lines), 1e-3),
                            testing::DoubleNear(scanned_area(flat, 0, box, lines), 1e-3)))
        << "seed " << seed;
    EXPECT_NEAR(progress, 1, 1e-6);
  }
}

TEST(Density, AgreesWithScanLinesAtAnyAngle) {
  for (uint32_t seed = 0; seed < 15; ++seed) {
    RandomCase sample(seed);
    const Xy at = sample.near_a_shape(100);
    const Area box = Area::at({std::round(at.x), std::round(at.y)}).grown({4000, 1000});
    const Densities densities = exact_densities(sample.selection, box, {}, {});
    for (size_t i = 0; const LayerIndex layer : sample.selection.layers) {
      const double expected = scanned_area(sample.flat, layer, box, 4000);
      EXPECT_NEAR(densities.areas_dbu2[i++], expected, 3e-4 * expected + 200) << "seed " << seed;
    }
  }
}

TEST(Density, MultipliesATrillionCopies) {
  LayoutBuilder builder;
  builder.add_shape(kTop, 0, ShapeKind::kRect, {{0, 0}, {3, 5}}, 0, square_lattice(1'000'000, 10));
  const Indexed chip(builder.finish());
  const Densities densities = quick_densities(chip.all, {0, 0, 1e7, 1e7}, {});
  EXPECT_EQ(densities.samples, 0U);
  EXPECT_THAT(densities.areas_dbu2, ElementsAre(15e12));
}

TEST(Density, SaysWhenItIsAnEstimateAndCanBeStopped) {
  LayoutBuilder builder;
  const CellIndex field = builder.add_cell();
  builder.add_shape(field, 0, ShapeKind::kRect, {{0, 0}, {5, 5}}, 0, square_lattice(1'000'000, 10));
  builder.place(kTop, field, {}, {false, -45});
  const Indexed chip(builder.finish());
  const Area box{5e6, -1e6, 7e6, 1e6};
  const Densities densities = quick_densities(chip.all, box, {});
  ASSERT_GT(densities.samples, 1000U);
  EXPECT_NEAR(densities.areas_dbu2[0] / 4e12, 0.25, 0.04);
  std::stop_source source;
  EXPECT_THROW(exact_densities(chip.all, box, [&](double) { source.request_stop(); }, source.get_token()), Stopped);
}

}  // namespace
}  // namespace diecast::query
