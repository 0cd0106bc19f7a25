#include <gmock/gmock.h>

#include <set>

#include "layout/query/cell_boxes.h"
#include "layout/query/labels.h"
#include "tests/support/flat.h"
#include "tests/support/layout_builder.h"

namespace diecast::query {
namespace {

using testing::ElementsAre;

constexpr uint32_t kSeeds = 25;

Screen screen_at(Xy centre, double dbu_per_px, bool turned = false) {
  return {Area::at(centre).grown(Xy{400, 300} * dbu_per_px), dbu_per_px, turned};
}

std::vector<std::string> texts_of(const std::vector<Label>& labels) {
  std::vector<std::string> texts;
  for (const Label& label : labels) texts.push_back(label.text);
  return texts;
}

/// A top cell with one placement, named "u1", of a cell 1,000 units wide. Each has a text at (100, 100).
Layout labelled_pair() {
  LayoutBuilder builder;
  const CellIndex gate = builder.add_cell();
  builder.add_rect(gate, 0, {0, 0, 1000, 1000});
  builder.place(kTop, gate);
  Layout layout = builder.finish();
  layout.cells[gate].texts = {{0, {100, 100}, "below"}, {0, {900, 900}, "Y"}};
  layout.cells[kTop].texts = {{0, {100, 100}, "above"}};
  add_property(layout, layout.cells[kTop].placements[0].properties, "61", "u1");
  return layout;
}

TEST(Labels, AreRealNeverOverlapAndStayPutWhilePanning) {
  size_t count = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomCase sample(seed);
    const double scale = 5 + 60 * sample.dice.fraction();
    const bool turned = sample.dice.one_in(2);
    const Screen screen = screen_at(sample.near_a_shape(100), scale, turned);
    const Screen panned = screen_at(screen.box.centre() + xy_of(sample.dice.point(250)) * scale, scale, turned);
    const std::vector<Label> labels = labels_on(sample.selection, {screen}, {}).shown;
    std::vector<Area> inks;
    for (const Label& label : labels) {
      EXPECT_TRUE(std::ranges::any_of(sample.flat.texts, [&](const FlatItem& text) {
        return text.text == label.text && text.layer == label.layer && text.address.size() == label.depth + 1 &&
               length(text.outline[0] - label.at) < 1e-6;
      }));
      const double half = 3.5 * static_cast<double>(label.text.size());
      const Area ink = Area::at(label.at).grown((turned ? Xy{8, half} : Xy{half, 8}) * scale);
      for (const Area& other : inks) EXPECT_FALSE(ink.overlaps(other)) << "seed " << seed;
      inks.push_back(ink);
    }
    const auto in_both = [&](const std::vector<Label>& all) {
      std::set<std::tuple<double, double, std::string>> kept;
      for (const Label& label : all) {
        if (screen.box.within(panned.box).holds(Area::at(label.at))) kept.emplace(label.at.x, label.at.y, label.text);
      }
      return kept;
    };
    EXPECT_EQ(in_both(labels), in_both(labels_on(sample.selection, {panned}, {}).shown)) << "seed " << seed;
    count += in_both(labels).size();
  }
  EXPECT_GT(count, 200U);
}

TEST(Labels, PreferUpperLevelsAndLeaveTinyCellsAlone) {
  const Indexed chip(labelled_pair());
  EXPECT_THAT(texts_of(labels_on(chip.all, {screen_at({}, 5)}, {}).shown), ElementsAre("above", "Y"));
  EXPECT_THAT(texts_of(labels_on(chip.all, {screen_at({}, 25)}, {}).shown), ElementsAre("above"));
  EXPECT_THAT(texts_of(labels_on(chip.all, {screen_at({}, 5), 7, 16, false, true}, {}).shown), ElementsAre("u1"));
}

TEST(Labels, OfACellWithHundredsWaitUntilItIsLarger) {
  Layout layout = labelled_pair();
  std::vector<Text>& texts = layout.cells[1].texts;
  texts.resize(400, Text(texts.back()));
  const Indexed chip(std::move(layout));
  EXPECT_THAT(texts_of(labels_on(chip.all, {screen_at({}, 5)}, {}).shown), ElementsAre("above"));
  EXPECT_THAT(texts_of(labels_on(chip.all, {screen_at({}, 3)}, {}).shown), ElementsAre("above", "Y"));
}

TEST(Labels, AreCutBetweenCharactersAndMadeDisplayable) {
  Layout layout = labelled_pair();
  std::string& text = layout.cells[kTop].texts[0].text = "\x01";
  std::string expected = "\\x01";
  for (int i = 0; i < 5000; ++i) text += "é";
  for (int i = 0; i < 35; ++i) expected += "é";
  const Indexed chip(std::move(layout));
  EXPECT_EQ(labels_on(chip.all, {screen_at({}, 1)}, {}).shown.at(0).text, expected + "…");
}

TEST(Labels, FillTheWholeScreenFromATrillionCopies) {
  Layout layout = LayoutBuilder().finish();
  layout.cells[kTop].repetitions = {square_lattice(1'000'000, 10)};
  layout.cells[kTop].texts = {{0, {}, "bit", 0}};
  const Indexed chip(std::move(layout));
  const Screen screen = screen_at({5e6, 5e6}, 10'000);
  Area spread;
  for (const Label& label : labels_on(chip.all, {screen}, {}).shown) spread.add(Area::at(label.at));
  EXPECT_TRUE(spread.holds(screen.box.grown({-1e6, -1e6})));
}

TEST(Labels, SayWhenSomeWereNotLookedAt) {
  Layout layout = LayoutBuilder().finish();
  layout.cells[kTop].repetitions = {square_lattice(1'000'000, 10)};
  layout.cells[kTop].texts = {{0, {}, "", 0}};  // Empty ones fill no square, so none is skipped.
  const Indexed chip(std::move(layout));
  EXPECT_TRUE(labels_on(chip.all, {screen_at({5e6, 5e6}, 10'000)}, {}).incomplete);
  EXPECT_FALSE(labels_on(chip.all, {screen_at({5e6, 5e6}, 0.1)}, {}).incomplete);
}

/// Each placement that `sought` accepts is listed or marked if it is on the screen, and nothing else is.
size_t expect_boxes(const Flat& flat, const std::function<bool(const FlatItem&)>& sought, const Layout& layout,
                    const CellBoxes& boxes, const Screen& screen) {
  std::vector<Area> placed;
  for (const FlatItem& item : flat.placements) {
    if (sought(item)) placed.push_back(item.bounds);
  }
  const auto near = [&](const Area& a, const Area& b) { return a.distance_to(b) <= 8 * screen.dbu_per_px; };
  const auto same = [](const Area& a, const Area& b) {
    return a.grown({1e-6, 1e-6}).holds(b) && b.grown({1e-6, 1e-6}).holds(a);
  };
  const auto any = [](const std::vector<Area>& all, const auto& test, const Area& one) {
    return std::ranges::any_of(all, [&](const Area& other) { return test(one, other); });
  };
  std::vector<Area> listed;
  for (const PlacedCell& one : boxes.listed)
    listed.push_back(one.instance.to_top(footprint(layout.cells[one.instance.cell])));
  for (const Area& box : listed) EXPECT_TRUE(any(placed, same, box));
  for (const Area& box : boxes.coarse) EXPECT_TRUE(any(placed, near, box));
  for (const Area& box : placed) {
    EXPECT_TRUE(!box.overlaps(screen.box) || any(listed, same, box) || any(boxes.coarse, near, box));
  }
  EXPECT_FALSE(boxes.incomplete);
  return listed.size() + boxes.coarse.size();
}

TEST(CellBoxes, ShowEveryPlacementOfACellAndEachClosedOneAtAnyZoom) {
  size_t count = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomCase sample(seed);
    SCOPED_TRACE(seed);
    const Screen screen = screen_at(sample.near_a_shape(100), std::exp2(sample.dice.between(3, 12)));
    const CellIndex cell = sample.dice.between(1, 6);
    const auto is_cell = [&](const FlatItem& item) { return item.cell == cell; };
    count += expect_boxes(Flat({sample.index, kTop}), is_cell, sample.layout,
                          placements_on(sample.index, kTop, cell, screen, {}), screen);

    Selection selection = sample.selection;
    const uint32_t limit = selection.filter.max_depth = sample.dice.between(0, 2);
    const CellBoxes outlines = outlines_on(selection, screen, {});
    ++selection.filter.max_depth;
    const auto is_closed = [&](const FlatItem& item) { return item.address.size() == limit + 1; };
    count += expect_boxes(Flat(selection), is_closed, sample.layout, outlines, screen);
  }
  EXPECT_GT(count, 300U);
}

TEST(CellBoxes, MergeATrillionPlacementsAndTooManyLargeOnes) {
  LayoutBuilder builder;
  const CellIndex bit = builder.add_cell();
  builder.add_rect(bit, 0, {0, 0, 8, 8});
  builder.place(kTop, bit, {}, {}, square_lattice(1'000'000, 10));
  const Indexed chip(builder.finish());
  for (const double scale : {1.0, 10'000.0}) {
    const Screen screen = screen_at({5e6, 5e6}, scale);
    const CellBoxes boxes = placements_on(chip.index, kTop, bit, screen, {});
    double area = 0;
    for (const Area& box : boxes.coarse) area += box.width() * box.height();
    EXPECT_TRUE(boxes.listed.empty() && !boxes.incomplete);
    EXPECT_NEAR(area / (screen.box.width() * screen.box.height()), 1, 0.1);
  }
}

TEST(CellBoxes, OutlineAnUndefinedCellBeyondAllShapes) {
  LayoutBuilder builder;
  const CellIndex missing = builder.add_cell();
  builder.add_rect(kTop, 0, {0, 0, 10, 10});
  builder.place(kTop, missing, {5000, 7000});
  Layout layout = builder.finish();
  layout.cells[missing].placeholder = true;
  Indexed chip(std::move(layout));
  for (const uint32_t depth : {kNone, 0U}) {
    chip.all.filter.max_depth = depth;
    const CellBoxes boxes = outlines_on(chip.all, screen_at({5000, 7000}, 1), {});
    ASSERT_EQ(boxes.listed.size(), 1U);
    EXPECT_EQ(boxes.listed[0].instance.to_top.shift, (Xy{5000, 7000}));
  }
}

}  // namespace
}  // namespace diecast::query
