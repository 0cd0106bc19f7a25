#include <gmock/gmock.h>

#include "layout/markers/lyrdb_writer.h"
#include "layout/markers/marker_survey.h"
#include "layout/markers/place_markers.h"
#include "layout/markers/read_markers.h"
#include "layout/read.h"
#include "tests/markers/samples.h"
#include "tests/support/files.h"
#include "tests/support/layout_builder.h"
#include "tests/support/random_layout.h"

namespace diecast {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;
using Spot = std::pair<int64_t, int64_t>;  // Nanometres.

Spot spot_of(const MarkerPoint& um) {
  return {std::llround(um.x * 1000), std::llround(um.y * 1000)};
}

/// Every marker at each of its places.
std::vector<query::Area> placed_boxes(const MarkerSet& set, const MarkerMap& map, const std::string& top_name) {
  std::vector<query::Area> boxes;
  const auto top = map.find_top(top_name);
  for (MarkerIndex marker = 0; top && marker < set.markers.size(); ++marker) {
    const auto count = static_cast<uint64_t>(map.place_of(set.markers[marker].cell, *top, 0).count);
    for (uint64_t place = 0; place < count; ++place) {
      boxes.push_back(map.place_of(set.markers[marker].cell, *top, place).pose(map.marker_boxes[marker]));
    }
  }
  return boxes;
}

std::vector<Spot> spots(const MarkerSet& set, const Layout& layout, const std::string& top = "top") {
  std::vector<Spot> result;
  for (const query::Area& box : placed_boxes(set, *place_markers(set, layout), top))
    result.push_back(spot_of(box.centre()));
  return result;
}

MarkerSurvey survey(const MarkerMap& map, const query::Area& view, double um_per_px) {
  MarkerBits all(map.marker_boxes.size());
  all.add({0, static_cast<MarkerIndex>(map.marker_boxes.size())});
  const MarkerSource source{&map, map.tally(all, MarkerBits(map.marker_boxes.size())), map.tops.at("top")};
  return survey_markers({&source, 1}, view, um_per_px);
}

double total_of(const MarkerSurvey& found) {
  auto total = static_cast<double>(found.markers.size());
  for (const MarkerCluster& cluster : found.clusters) total += cluster.count.all;
  return total;
}

/// "top" has "block" twice, the second turned, and "gate" once. "block" has "gate" twice, the second mirrored.
Layout small_chip() {
  LayoutBuilder builder;
  const CellIndex block = builder.add_cell("block");
  const CellIndex gate = builder.add_cell("gate");
  builder.add_rect(gate, 0, {0, 0, 3000, 3000});
  builder.place(block, gate, {10'000, 0});
  builder.place(block, gate, {20'000, 0}, {true, 0});
  builder.place(kTop, block);
  builder.place(kTop, block, {100'000, 0}, {false, 90});
  builder.place(kTop, gate, {50'000, 50'000});
  return builder.finish();
}

/// One point at (1, 2) in the last of the cells.
MarkerSet one_marker(const std::string& top_cell, std::vector<MarkerCell> cells) {
  MarkerSet set{.top_cell = top_cell, .rules = {{"rule"}}, .cells = std::move(cells)};
  add_box(set, 0, set.cells.size() - 1, {1, 2}, {1, 2});
  return set;
}

TEST(PlaceMarkers, ABlocksMarkersLieInEachOfItsPlacementsAndNowhereElse) {
  const MarkerSet set = one_marker("block", {{"gate"}});
  EXPECT_THAT(spots(set, small_chip()), UnorderedElementsAre(Spot{11'000, 2000}, Spot{21'000, -2000},
                                                             Spot{98'000, 11'000}, Spot{102'000, 21'000}));
  EXPECT_THAT(spots(set, small_chip(), "gate"), UnorderedElementsAre(Spot{1000, 2000}));
}

TEST(PlaceMarkers, AVariantNamedForAnOrientationLiesOnlyWhereTheCellIsSoTurned) {
  EXPECT_THAT(spots(one_marker("top", {{"gate", "m45"}}), small_chip()), UnorderedElementsAre(Spot{102'000, 21'000}));
  EXPECT_THAT(spots(one_marker("block", {{"gate", "m0"}}), small_chip()),
              UnorderedElementsAre(Spot{21'000, -2000}, Spot{102'000, 21'000}));
}

TEST(PlaceMarkers, CellsThatTheLayoutLacksGoThroughReferencesEvenIfTheyRunInACircle) {
  const MarkerSet set = one_marker(
      "block",
      {{"block"}, {"stack", "", "", {{0, {false, 180}, {5, 5}}, {2}}}, {"via", "", "", {{1, {false, 0, 2}, {1, 0}}}}});
  EXPECT_THAT(spots(set, small_chip()), UnorderedElementsAre(Spot{2000, 1000}, Spot{99'000, 2000}));
}

TEST(PlaceMarkers, ASetForAnotherLayoutSaysSoAndDrawsNothing) {
  MarkerSet far = one_marker("top", {{"top"}});
  far.points = {{5000, 5000}, {5001, 5001}};
  for (const auto& [set, why] :
       {std::pair(one_marker("other", {{"other"}, {"gate"}}), "\"other\", which this layout lacks"),
        {one_marker("", {{"nameless"}}), "such as \"nameless\""},
        {far, "far outside"}}) {
    const auto map = place_markers(set, small_chip());
    EXPECT_THAT(map->problem, HasSubstr(why));
    EXPECT_FALSE(map->find_top("top"));
  }
  EXPECT_EQ(place_markers(far, small_chip(), true)->problem, "");
}

TEST(PlaceMarkers, CountsTheMarkersThatItCannotPlace) {
  MarkerSet set = one_marker("top", {{"top"}, {"lost"}});
  add_box(set, 0, 0, {20, 20}, {20, 20});
  EXPECT_THAT(place_markers(set, small_chip())->warnings,
              testing::ElementsAre(HasSubstr("1 of 2 markers are not drawn")));
  EXPECT_THAT(spots(set, small_chip()), UnorderedElementsAre(Spot{20'000, 20'000}));
}

TEST(PlaceMarkers, ThePartWithinACellNamesNothingOutsideIt) {
  MarkerSet set = one_marker("top", {{"top"}, {"secret_cell"}, {"gate", "", "", {{1}}}});
  set.rules.push_back({"secret_rule"});
  set.description = "secret";
  add_box(set, 1, 0, {12, 1}, {12, 1});  // Over the block, but not in it.
  const MarkerSet part = markers_within(set, *place_markers(set, small_chip()), "block");
  EXPECT_THAT(write_lyrdb(part), testing::Not(HasSubstr("secret")));
  EXPECT_THAT(spots(part, small_chip(), "block"), UnorderedElementsAre(Spot{11'000, 2000}, Spot{21'000, -2000}));
}

/// Where the point (1, 2) of every cell lands, by flattening.
void flatten(const Layout& layout, CellIndex cell, const query::Affine& pose, std::vector<MarkerPoint>& points) {
  points.push_back(pose(MarkerPoint{1, 2}));
  for (const Placement& placement : layout.cells[cell].placements) {
    const Repetition copies =
        placement.repetition == kNone ? Repetition() : layout.cells[cell].repetitions[placement.repetition];
    for (uint64_t copy = 0; copy < copies.count(); ++copy) {
      const Step step = copies.displacement(copy);
      const MarkerPoint origin{(placement.origin.x + step.x) / 1000, (placement.origin.y + step.y) / 1000};
      flatten(layout, placement.cell, pose.after({matrix_of(layout.transforms[placement.transform]), origin}), points);
    }
  }
}

TEST(SurveyMarkers, AgreesWithFlatteningOnRandomLayouts) {
  for (uint32_t seed = 0; seed < 30; ++seed) {
    const Layout layout = random_layout(seed);
    MarkerSet set{.top_cell = "top", .rules = {{"rule"}}};
    for (const Cell& cell : layout.cells) {
      set.cells.push_back({cell.name});
      add_box(set, 0, set.cells.size() - 1, {1, 2}, {1, 2});
    }
    std::vector<MarkerPoint> flat;
    flatten(layout, kTop, {}, flat);
    const auto map = place_markers(set, layout, true);
    EXPECT_EQ(total_of(survey(*map, {-1e4, -1e4, 1e4, 1e4}, 0.1)), flat.size()) << seed;
    Dice dice(seed);
    for (int trial = 0; trial < 20; ++trial) {
      const MarkerPoint at = flat[dice.between(0, static_cast<int32_t>(flat.size()) - 1)];
      const query::Area view{at.x - 0.7003, at.y - 0.7003, at.x + 0.7003, at.y + 0.7003};
      const auto in_view = [&](const MarkerPoint& point) { return view.meets({point.x, point.y, point.x, point.y}); };
      ASSERT_EQ(total_of(survey(*map, view, 0.002)), std::ranges::count_if(flat, in_view)) << seed;
    }
  }
}

TEST(SurveyMarkers, AnArrayOfATrillionIsCountedWithoutBeingExpanded) {
  LayoutBuilder builder;
  const CellIndex bit = builder.add_cell("bit");
  builder.add_rect(bit, 0, {0, 0, 2000, 2000});
  builder.place(kTop, bit, {}, {}, square_lattice(1'000'000, 2000));
  const auto map = place_markers(one_marker("top", {{"bit"}}), builder.finish());
  const MarkerSurvey whole = survey(*map, {0, 0, 2e6 + 1, 2e6 + 1}, 2000);
  EXPECT_EQ(total_of(whole), 1e12);
  EXPECT_THAT(whole.clusters.size(), testing::AllOf(testing::Gt(20), testing::Le(MarkerSurvey::kMaxMarkers)));
  const MarkerSurvey close = survey(*map, {1e6, 1e6 + 1, 1e6 + 2, 1e6 + 3}, 0.002);
  ASSERT_EQ(close.markers.size(), 1);
  EXPECT_EQ(spot_of(close.markers[0].pose(MarkerPoint{1, 2})), (Spot{1'000'001'000, 1'000'002'000}));
  EXPECT_EQ(spot_of(map->place_of(0, map->tops.at("top"), 999'999'999'999).pose.shift),
            (Spot{1'999'998'000, 1'999'998'000}));
}

TEST(SurveyMarkers, StaysBoundedWhenEveryMarkerFillsTheView) {
  MarkerSet set = one_marker("top", {{"top"}});
  for (int marker = 1; marker < 200'000; ++marker) add_box(set, 0, 0, {0, marker * 1e-4}, {100, 50});
  const MarkerSurvey found = survey(*place_markers(set, small_chip()), {0, 0, 100, 50}, 0.1);
  EXPECT_EQ(total_of(found), 200'000);
  EXPECT_LE(found.markers.size(), MarkerSurvey::kMaxMarkers);
}

struct MarkerCorpus : testing::Test {
  void SetUp() override {
    if (!exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  }
  static MarkerSet markers(const std::string& name) { return read_markers(corpus_folder() / "tech/drc" / name); }

  /// The figures are KLayout's: the number of placed markers, and the sums of their boxes' four coordinates.
  static void expect_places(const std::string& name, const Layout& layout, size_t count, const query::Area& sums) {
    const MarkerSet set = markers(name);
    const auto map = place_markers(set, layout);
    EXPECT_EQ(map->problem, "");
    EXPECT_THAT(map->warnings, testing::IsEmpty());
    const std::vector<query::Area> boxes = placed_boxes(set, *map, layout.cells[layout.top_cells[0]].name);
    EXPECT_EQ(boxes.size(), count) << name;
    for (const auto side : {&query::Area::x0, &query::Area::y0, &query::Area::x1, &query::Area::y1}) {
      double sum = 0;
      for (const query::Area& box : boxes) sum += box.*side;
      EXPECT_NEAR(sum, sums.*side, 5e-4) << name;
    }
  }
};

TEST_F(MarkerCorpus, CountsAreKLayouts) {
  struct Expected {
    const char* name;
    size_t markers;
    size_t rules;
    size_t sum_of_rule_numbers;  // From 1.
  };
  for (const Expected& expected : std::vector<Expected>{
           {"caravan_core.calibre_ascii.rdb", 58, 2, 63},
           // KLayout 0.28 refuses it, but it lists the same run.
           {"caravan_core.lyrdb", 58, 2, 63},
           // KLayout lists the two that are declared twice again.
           {"caravel_clean.lyrdb", 0, 218, 0},
           {"generated_caravel_clocking.lyrdb", 19, 4, 28},
           {"gpio_defaults_block.xor.lyrdb", 362, 45, 10236},
           {"ihp_6502.lyrdb", 15, 440, 2370},
           {"ihp_mixer5ghz.lyrdb", 21, 77, 515},
           {"spare_logic_block.xor.lyrdb", 1461, 53, 45734},
       }) {
    const MarkerSet set = markers(expected.name);
    EXPECT_EQ(set.markers.size(), expected.markers) << expected.name;
    EXPECT_EQ(set.rules.size(), expected.rules) << expected.name;
    size_t sum = 0;
    for (const Marker& marker : set.markers) sum += marker.rule + 1;
    EXPECT_EQ(sum, expected.sum_of_rule_numbers) << expected.name;
  }
}

TEST_F(MarkerCorpus, PlacesAreKLayouts) {
  const auto layout = [](const char* path) { return read_layout(corpus_folder() / path); };
  expect_places("generated_caravel_clocking.lyrdb", layout("real/digital_sky130_caravel_clocking.gds.gz"), 19,
                {1460.5, 973.92, 1487.265, 981.08});
  expect_places("gpio_defaults_block.xor.lyrdb", layout("tech/drc/gpio_defaults_block.gds.gz"), 362,
                {1731.58, 4808.49, 2450.24, 5220.295});
  expect_places("spare_logic_block.xor.lyrdb", layout("tech/drc/spare_logic_block.gds.gz"), 1461,
                {30293.125, 30896.12, 32666.215, 32939.27});
}

TEST_F(MarkerCorpus, PlacesInsideTheShuttleAreKLayouts) {
  const Layout shuttle = read_layout(corpus_folder() / "large/shuttle_sky130.oas");
  expect_places("generated_caravel_clocking.lyrdb", shuttle, 19, {57279.84, 9652.36, 57306.605, 9659.52});
  expect_places("spare_logic_block.xor.lyrdb", shuttle, 1461, {4810480.585, 482052.92, 4812853.675, 484096.07});
  EXPECT_THAT(place_markers(markers("gpio_defaults_block.xor.lyrdb"), shuttle)->problem,
              HasSubstr("this layout lacks"));
}

}  // namespace
}  // namespace diecast
