#include <cmath>
#include <future>
#include <map>

#include "renderer/pyramid/bake.h"
#include "renderer/scene/prune.h"
#include "tests/renderer/rig.h"
#include "tests/renderer/textures.h"
#include "tests/support/random_layout.h"
#include "tests/support/reference.h"

namespace diecast {
namespace {

constexpr Tolerance kBlur{.pixel = 96, .block = 28, .mean = 7};

DIECAST_ON_EACH_BUILD(Excerpts);

/// What a view of `top` through `filter` should show: a layout whose `kTop` lacks those placements.
Layout without(const Layout& layout, CellIndex top, const CellFilter& filter) {
  Layout left = layout;
  left.cells.clear();
  std::map<std::pair<CellIndex, uint32_t>, CellIndex> copies;
  const auto copy = [&](const auto& self, CellIndex cell, uint32_t depth) -> CellIndex {
    const auto [entry, added] = copies.try_emplace({cell, depth}, left.cells.size());
    if (!added) return entry->second;
    left.cells.push_back(layout.cells[cell]);
    std::vector<Placement> placements;
    for (Placement placement : layout.cells[cell].placements) {
      if (!filter.opens(placement.cell, depth + 1)) continue;
      placement.cell = self(self, placement.cell, depth + 1);
      placements.push_back(placement);
    }
    left.cells[entry->second].placements = placements;
    return entry->second;
  };
  copy(copy, top, 0);
  finish_layout(left);
  return left;
}

testing::AssertionResult shows(const Rig& rig, Framing framing, CellIndex top, const CellFilter& filter,
                               Quality quality, const Tolerance& tolerance) {
  const std::vector<Picture> expected = reference_coverage(without(rig.layout, top, filter), framing);
  framing.view.top = top;
  framing.view.filter = &filter;
  const std::vector<Picture> actual = rig.coverages(framing, quality);
  for (size_t layer = 0; layer < actual.size(); ++layer) {
    if (auto same = looks_like(actual[layer], expected[layer], tolerance); !same) return same << ", layer " << layer;
    if (auto same = marks_same_places(actual[layer], expected[layer], 3); !same) return same << ", layer " << layer;
  }
  return testing::AssertionSuccess();
}

/// A top cell with fill of its own, over a block that is placed once. That holds a macro twice, and the macro holds
/// fill and an array of a small cell.
struct Nest {
  static constexpr CellIndex kBlock = 1;
  static constexpr CellIndex kMacro = 2;
  static constexpr CellIndex kSmall = 3;

  static Layout layout() {
    LayoutBuilder builder(3);
    for (CellIndex cell = kBlock; cell <= kSmall; ++cell) builder.add_cell();
    builder.add_rect(kSmall, 2, {0, 0, 60, 40});
    add_fill(builder, kMacro, 1, 150, 1);
    builder.place(kMacro, kSmall, {}, {}, square_lattice(150, 100));
    add_fill(builder, kBlock, 0, 200, 2);
    builder.place(kBlock, kMacro);
    builder.place(kBlock, kMacro, {30'000, 5000}, {true, 90});
    add_fill(builder, kTop, 0, 150, 3);
    builder.place(kTop, kBlock, {3000, 3000});
    builder.place(kTop, kMacro, {0, 25'000});
    return builder.finish();
  }
};

CellFilter hiding(CellIndex cell) {
  CellFilter filter;
  filter.hide(cell);
  return filter;
}

TEST_P(Excerpts, OfRandomHierarchiesLackExactlyWhatIsFilteredOut) {
  for (int seed = 0; seed < cases(12, 2); ++seed) {
    const Rig rig = load(random_layout(seed));
    Dice dice(seed);
    for (uint32_t depth = 0; depth < 4; ++depth) {
      CellFilter filter{.max_depth = depth == 3 ? kNone : depth};
      for (CellIndex cell = 0; cell < rig.layout.cells.size(); ++cell) {
        if (dice.one_in(4)) filter.hide(cell);
      }
      ASSERT_TRUE(shows(rig, centred_on({}, 230, 40, seed % 8), kTop, filter, Quality::kExact, kSampling))
          << "seed " << seed << ", depth " << depth;
    }
  }
}

TEST_P(Excerpts, HaveTruePyramidsOfTheirOwn) {
  const Rig rig = load(Nest::layout());
  const std::vector<std::pair<CellIndex, CellFilter>> views = {
      {kTop, hiding(Nest::kSmall)}, {kTop, {.max_depth = 2}}, {Nest::kBlock, {}},
      {kTop, hiding(Nest::kMacro)}, {kTop, {.max_depth = 0}}, {Nest::kMacro, {.max_depth = 0}}};
  for (const auto& [top, filter] : std::span(views).first(cases(6, 3))) {
    for (const double dbu_per_px : {140.0, 610.0, 2900.0}) {
      const Framing framing = centred_on({12'000, 14'000}, dbu_per_px, 32);
      EXPECT_TRUE(shows(rig, framing, top, filter, Quality::kSettled, kBlur)) << top << " at " << dbu_per_px;
    }
    Framing afar = centred_on({12'000, 14'000}, 2900, 32);
    afar.view.top = top;
    afar.view.filter = &filter;
    EXPECT_TRUE(rig.renderer.is_baked(afar.view));
    EXPECT_LT(rig.work(afar, Quality::kMoving), rig.work(afar, Quality::kExact) / 4);
  }
}

TEST_P(Excerpts, AreRightBeforeTheyAreBaked) {
  const Rig rig = load(Nest::layout());
  EXPECT_TRUE(shows(rig, centred_on({9000, 9000}, 9, 32), kTop, hiding(Nest::kSmall), Quality::kMoving, kSampling));
  EXPECT_TRUE(shows(rig, centred_on({9000, 9000}, 1500, 32), kTop, hiding(Nest::kMacro), Quality::kMoving, kBlur));
}

TEST_P(Excerpts, LeaveTheWholeAsItWas) {
  const Rig rig = load(Nest::layout());
  const Style style = colorful_style(rig.layout);
  const Framing whole = centred_on({20'000, 20'000}, 700, 64);
  const Picture before = rig.draw(whole, style);
  const CellFilter filter = hiding(Nest::kSmall);
  Framing part = whole;
  part.view.filter = &filter;
  EXPECT_FALSE(looks_like(rig.draw(part, style), before));
  EXPECT_TRUE(looks_like(rig.draw(whole, style), before));
}

/// A wide field of fill, with a patch of another layer two levels down in one corner.
struct Field {
  static constexpr CellIndex kBlock = 1;
  static constexpr CellIndex kPatch = 2;

  static Layout layout() {
    LayoutBuilder builder(2);
    builder.add_cell();
    builder.add_cell();
    add_fill(builder, kPatch, 1, 40, 1);
    add_fill(builder, kBlock, 0, 900, 2);
    builder.place(kBlock, kPatch, {2000, 2000});
    builder.place(kTop, kBlock, {0, 90'000}, {false, 270});
    return builder.finish();
  }
};

TEST_P(Excerpts, JoinTheirOwnPagesToThoseOfTheWhole) {
  const Rig rig = load(Field::layout());
  for (const double dbu_per_px : {1100.0, 2900.0}) {
    const Framing framing = centred_on({15'000, 75'000}, dbu_per_px, 32);
    EXPECT_TRUE(shows(rig, framing, kTop, hiding(Field::kPatch), Quality::kMoving, kBlur)) << dbu_per_px;
  }
}

TEST(ExcerptPyramid, IsBakedOnlyAroundWhatHasGone) {
  Scene whole(Field::layout(), 1 << 30, {});
  bake_pyramids(whole, std::array{kTop}, {});
  Scene part(&whole);
  part.cells = whole.cells;
  part.borrowed_cells = part.cells.size();
  bake_pyramids(part, std::array{prune(part, kTop, hiding(Field::kPatch))}, {});
  EXPECT_LT(part.arena.size_bytes(), (whole.arena.size_bytes() - whole.geometry_bytes) / 2);
}

TEST(ExcerptCache, GivesTheSamePicturesWhenViewersOutnumberItsRoom) {
  const Layout layout = Nest::layout();
  const Renderer roomy(layout, shared_device(DeviceChoice::kCpu));
  const Renderer tight(layout, shared_device(DeviceChoice::kCpu), {.max_scene_bytes = 256 << 20});
  const auto draw = [](const Renderer& renderer, uint32_t seed) {
    // Cells that the layout lacks make every filter a new one.
    CellFilter filter = hiding(Nest::kBlock + seed % 3);
    filter.hide(100 + seed);
    Framing framing = centred_on({20'000, 20'000}, 1400, 32);
    framing.view.filter = &filter;
    const std::unique_ptr<Canvas> canvas = renderer.make_canvas(32, 32, PixelFormat::kRgbx);
    canvas->draw(framing.view, {.paints = {{0}, {1}, {2}}}, Quality::kSettled, {&framing.region, 1});
    return picture_on(*canvas, framing.region);
  };
  std::vector<std::future<bool>> viewers;
  for (uint32_t viewer = 0; viewer < 3; ++viewer) {
    viewers.push_back(std::async(std::launch::async, [&, viewer] {
      const Picture expected = draw(roomy, viewer);
      bool same = true;
      for (uint32_t round = 0; round < 100; ++round) same &= draw(tight, viewer + 3 * round).bytes == expected.bytes;
      return same;
    }));
  }
  for (std::future<bool>& viewer : viewers) EXPECT_TRUE(viewer.get());
}

}  // namespace
}  // namespace diecast
