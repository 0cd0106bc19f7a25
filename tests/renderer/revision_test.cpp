#include "renderer/pyramid/bake.h"
#include "renderer/pyramid/forerunner.h"
#include "tests/renderer/rig.h"
#include "tests/renderer/textures.h"
#include "tests/support/random_edits.h"

namespace diecast {
namespace {

constexpr CellIndex kMacro = 1;
constexpr CellIndex kBlock = 2;

/// A macro that is placed three times, one of them askew, a block that is placed once, and an array.
Layout revisable_chip() {
  LayoutBuilder builder(3);
  add_fill(builder, builder.add_cell("macro"), 0, 160, 1);
  add_fill(builder, builder.add_cell("block"), 1, 300, 2);
  builder.place(kTop, kMacro);
  builder.place(kTop, kMacro, {36'000, 0}, {true, 90});
  builder.place(kTop, kMacro, {50'000, 25'000}, {false, 30});
  builder.place(kTop, kBlock, {0, 30'000});
  const CellIndex bit = builder.add_cell("bit");
  builder.add_shape(bit, 2, ShapeKind::kPolygon, {{0, 0}, {170, 0}, {170, 40}, {40, 40}, {40, 130}, {0, 130}});
  builder.place(kTop, bit, {18'000, 0}, {}, square_lattice(80, 200));
  builder.add_shape(kTop, 2, ShapeKind::kFlushPath, {{0, 20'000}, {64'000, 60'000}}, 90);
  return builder.finish();
}

/// Copied pyramids must give the pictures that baked ones give.
void expect_as_if_baked(const Layout& earlier, Layout later) {
  finish_layout(later);
  const Device& device = shared_device(DeviceChoice::kCpu);
  const Rig before(earlier, device);
  const Rig baked(later, device);
  const Rig copied(later, device, &before);
  for (const double dbu_per_px : {130.0, 400.0, 1500.0}) {
    const Framing framing = centred_on({32'000, 32'000}, dbu_per_px, static_cast<uint32_t>(72'000 / dbu_per_px));
    const std::vector<Picture> expected = baked.coverages(framing, Quality::kMoving);
    const std::vector<Picture> actual = copied.coverages(framing, Quality::kMoving);
    for (size_t layer = 0; layer < actual.size(); ++layer) {
      ASSERT_TRUE(looks_like(actual[layer], expected[layer])) << dbu_per_px << " units a pixel, layer index " << layer;
    }
  }
}

TEST(Revisions, LookAsIfBakedAfterRandomEdits) {
  const Layout earlier = revisable_chip();
  for (uint32_t seed = 1; seed <= 12; ++seed) {
    Layout later = earlier;
    SCOPED_TRACE(testing::PrintToString(edit_at_random(later, kTop, seed, seed)));
    expect_as_if_baked(earlier, later);
  }
}

TEST(Revisions, LookAsIfBakedWhenAShapeComesWhereNothingWasOrTheChipGrows) {
  const Layout earlier = revisable_chip();
  for (const Rect& rect : {Rect{50'000, 2000, 52'000, 4000}, Rect{0, 0, 64'500, 900}, Rect{-3000, 0, 0, 900}}) {
    Layout later = earlier;
    later.cells[kTop].rects.push_back({0, {rect}});
    expect_as_if_baked(earlier, later);
  }
}

TEST(Revisions, LookAsIfBakedWhenLayersComeAndGoOrCellsTradeNames) {
  const Layout earlier = revisable_chip();
  Layout later = earlier;
  later.layers[0].layer = 0;
  expect_as_if_baked(earlier, later);

  later = earlier;
  later.layers.insert(later.layers.begin(), Layer{});
  for (Cell& cell : later.cells) {
    for (LayerRects& group : cell.rects) ++group.layer;
    for (Shape& shape : cell.shapes) ++shape.layer;
  }
  expect_as_if_baked(earlier, later);

  later = earlier;
  std::swap(later.cells[kMacro].name, later.cells[kBlock].name);
  expect_as_if_baked(earlier, later);
}

TEST(Revisions, AreBakedOnlyAroundTheirEditsEvenUnderANewName) {
  const Layout earlier = revisable_chip();
  Layout later = earlier;
  later.cells[kTop].name = "second";
  std::vector<Rect>& rects = later.cells[kBlock].rects[0].rects;
  rects.erase(rects.begin() + 45'150);
  std::ranges::reverse(rects);

  std::atomic<int> drawn_pages = 0;
  const Progress count = [&](std::string_view /*stage*/, double /*fraction*/) { ++drawn_pages; };
  Scene before(earlier, 1 << 30, {});
  bake_pyramids(before, earlier.top_cells, count);
  const int all_pages = drawn_pages.exchange(0);
  Scene after(later, 1 << 30, {});
  const EarlierScene forerunner{before, diff::find_edits(earlier, later)};
  bake_pyramids(after, later.top_cells, count, &forerunner);
  EXPECT_GT(drawn_pages, 0);
  EXPECT_LT(drawn_pages, all_pages / 2);
}

}  // namespace
}  // namespace diecast
