#include <gmock/gmock.h>

#include "layout/diff/fingerprint.h"
#include "layout/markers/lyrdb_writer.h"
#include "layout/markers/read_markers.h"
#include "layout/read.h"
#include "tests/diff/reference.h"
#include "tests/support/files.h"

namespace diecast::diff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Layout flat(const std::vector<Rect>& rects, double dbu_um = 0.001) {
  LayoutBuilder builder;
  for (const Rect& rect : rects) builder.add_rect(kTop, 0, rect);
  Layout layout = builder.finish();
  layout.dbu_um = dbu_um;
  return layout;
}

/// Arrays of a cell that holds `via`.
Layout vias(const std::vector<std::pair<Point, Repetition>>& arrays, const Rect& via = {0, 0, 50, 50}) {
  LayoutBuilder builder;
  const CellIndex cell = builder.add_cell("via");
  builder.add_rect(cell, 0, via);
  for (const auto& [origin, lattice] : arrays) builder.place(kTop, cell, origin, {}, lattice);
  return builder.finish();
}

/// Added and removed square nanometres, and regions, over all layers.
std::array<int64_t, 3> totals(const Comparison& found) {
  std::array<int64_t, 3> sums{};
  for (const LayerChange& change : found.layers) {
    sums[0] += std::llround(change.added_um2 * 1e6);
    sums[1] += std::llround(change.removed_um2 * 1e6);
    sums[2] += static_cast<int64_t>(change.regions);
  }
  return sums;
}

TEST(Diff, ACancelledShapeMasksWhatLiesUnderIt) {
  const auto chip = [](const Rect& rect) {
    LayoutBuilder builder;
    const CellIndex cover = builder.add_cell();
    const CellIndex changed = builder.add_cell();
    builder.add_rect(cover, 0, {0, 0, 100, 100});
    builder.add_rect(changed, 0, rect);
    builder.place(kTop, cover);
    builder.place(kTop, changed, {}, {}, Repetition{2, 1, {1000, 0}});
    return builder.finish();
  };
  // Only the second copy is in the open.
  EXPECT_THAT(totals(compared(chip({10, 10, 20, 20}), chip({50, 10, 60, 20}))), ElementsAre(100, 100, 2));
  EXPECT_THAT(totals(compared(chip({10, 10, 20, 20}), chip({95, 10, 105, 20}))), ElementsAre(150, 100, 3));
  EXPECT_TRUE(compared(flat({{0, 0, 9, 9}, {0, 0, 9, 9}, {2, 2, 4, 4}}), flat({{0, 0, 9, 9}})).same());
}

TEST(Diff, ADifferenceAcrossManyTilesIsOneRegion) {
  for (const Point end : {Point{40'000, 0}, {39'999, 37'001}}) {
    const auto chip = [&](bool with_wire) {
      LayoutBuilder builder;
      builder.add_shape(kTop, 0, ShapeKind::kRect, {{0, 0}, {10, 10}}, 0, square_lattice(400, 100));
      if (with_wire) builder.add_shape(kTop, 0, ShapeKind::kFlushPath, {{0, 0}, end}, 300);
      builder.add_rect(kTop, 0, {0, 50'000, with_wire ? 9 : 10, 50'010});
      return builder.finish();
    };
    const Comparison found = compared(chip(false), chip(true));
    EXPECT_EQ(totals(found)[2], 2);
    EXPECT_EQ(found.markers.markers.size(), 2);
  }
}

TEST(Diff, ARegionIsDrawnAsOneShape) {
  const Comparison found = compared(flat({{0, 0, 50, 50}}), flat({{0, 0, 100, 100}}));
  EXPECT_THAT(found.added->cells[0].rects, testing::IsEmpty());
  ASSERT_EQ(found.added->cells[0].shapes.size(), 1);
  EXPECT_EQ(found.added->cells[0].shapes[0].point_count, 6);
}

TEST(Diff, FindsTheOneCopyMissingFromATrillion) {
  constexpr uint32_t kSide = 1'000'000;
  const Layout whole = vias({{{}, square_lattice(kSide, 100)}});
  const Layout holed = vias({{{}, {kSide, 7, {100, 0}, {0, 100}}},
                             {{0, 800}, {kSide - 8, kSide, {0, 100}, {100, 0}}},
                             {{400, 700}, {5, 1, {-100, 0}}},
                             {{600, 700}, {1, kSide - 6, {}, {100, 0}}}});
  const Comparison found = compared(whole, holed);
  EXPECT_THAT(totals(found), ElementsAre(0, 2500, 1));
  EXPECT_EQ(found.layers.at(0).bounds_um, (query::Area{0.5, 0.7, 0.55, 0.75}));
}

TEST(Diff, ACellCutAnewIsComparedOnceHoweverOftenItIsPlaced) {
  const Layout a = vias({{{}, square_lattice(1'000'000, 100)}});
  const Comparison found = compared(a, with_other_names(with_rectangles_cut(a, 1)), {.max_flat_shapes = 100});
  EXPECT_TRUE(found.same());
}

TEST(Diff, AChangedCellDiffersAtEveryCopy) {
  const std::vector<std::pair<Point, Repetition>> array = {{{}, square_lattice(350, 100)}};
  const Comparison found = compared(vias(array), vias(array, {0, 0, 50, 51}), {.max_markers = 10});
  EXPECT_THAT(totals(found), ElementsAre(350 * 350 * 50, 0, 350 * 350));
  EXPECT_EQ(found.markers.markers.size(), 10);
  EXPECT_THAT(found.markers.warnings, ElementsAre("Only 10 of the 122500 differences have markers"));
}

TEST(Diff, ACellThatChangedAtAMillionPlacesIsComparedAtFewOfThem) {
  // Mirrored pairs in rows, in banks. A wire of the top cell covers the new stubs of one row.
  const auto memory = [](bool is_new) {
    LayoutBuilder builder;
    const CellIndex bit = builder.add_cell("bit");
    const CellIndex row = builder.add_cell("row");
    const CellIndex bank = builder.add_cell("bank");
    builder.add_rect(bit, 0, {-5, 0, 105, 20});
    if (is_new) builder.add_rect(bit, 0, {0, 10, 10, 50});
    builder.place(row, bit, {}, {}, Repetition{128, 1, {200, 0}});
    builder.place(row, bit, {}, {true, 180}, Repetition{128, 1, {200, 0}});
    builder.place(bank, row, {}, {}, Repetition{1, 256, {}, {0, 100}});
    builder.place(kTop, bank, {}, {}, square_lattice(4, 30'000));
    builder.add_rect(kTop, 0, {-1000, 500, 200'000, 560});
    return builder.finish();
  };
  const Comparison found =
      compared(memory(false), memory(true), {.max_pieces = 200'000, .max_flat_shapes = 2'000'000, .max_markers = 99});
  constexpr int64_t kPairs = 128 * 4 * (256 * 4 - 1);
  EXPECT_THAT(totals(found), ElementsAre(kPairs * 20 * 30, 0, kPairs));
  EXPECT_EQ(found.layers.at(0).bounds_um, (query::Area{-0.01, 0.02, 115.41, 115.55}));
  EXPECT_EQ(found.markers.markers.size(), 99);
}

TEST(Diff, FindsACopyInEachOrientation) {
  const Layout block = tiny_manhattan_layout(1);
  for (TransformIndex orientation = 0; orientation < 8; ++orientation) {
    Layout chip = block;
    chip.cells.push_back(std::exchange(chip.cells[kTop], {.name = "chip"}));
    chip.cells[kTop].placements.push_back({static_cast<CellIndex>(chip.cells.size() - 1), {700, -90}, orientation});
    finish_layout(chip);
    chip = flat_copy(chip);
    chip.cells[kTop].rects.push_back({0, {{5000, 0, 5002, 3}}});
    // Being covered, it is no difference, but it has both sides read there.
    chip.cells[kTop].shapes.push_back(chip.cells[kTop].shapes[0]);
    finish_layout(chip);
    EXPECT_THAT(totals(compared(block, chip, {.offset_um = {0.7, -0.09}, .orientation = orientation})),
                ElementsAre(6, 0, 1));
  }
}

TEST(Diff, RefusesWhatIsTooDifferentAndSuggestsAnOffset) {
  const Layout a = vias({{{}, square_lattice(100, 100)}});
  const Layout b = vias({{{30, -1010}, square_lattice(100, 100)}});
  EXPECT_THAT([&] { compared(a, b, {.max_pieces = 1000}); },
              ThrowsMessage<TooLarge>(AllOf(HasSubstr("--offset 0.03,-1.01"), HasSubstr("raise --max-pieces"))));
  EXPECT_TRUE(compared(a, b, {.offset_um = {0.03, -1.01}}).same());
  EXPECT_THAT([&] { compared(a, b, {.offset_um = {0.0305, 0}}); }, ThrowsMessage<InputError>(HasSubstr("grid")));

  const std::vector<std::pair<Point, Repetition>> huge = {{{}, square_lattice(1'000'000, 100)}};
  EXPECT_THROW(compared(vias(huge), vias(huge, {0, 0, 50, 51})), TooLarge);
  const Comparison corner = compared(vias(huge), vias(huge, {0, 0, 50, 51}), {.within_um = {{0, 0, 1, 1}}});
  EXPECT_THAT(totals(corner), ElementsAre(5000, 0, 100));
}

TEST(Diff, ComparesOnAGridThatHoldsBothUnits) {
  EXPECT_TRUE(compared(flat({{0, 0, 2, 400}}, 0.0025), flat({{0, 0, 5, 1000}})).same());
  EXPECT_THAT(totals(compared(flat({{0, 0, 3, 400}}, 0.0025), flat({{0, 0, 8, 1000}}))), ElementsAre(500, 0, 1));
}

TEST(Diff, HeedsOnlyTheChosenLayersAndFindsOnesThatASideLacks) {
  LayoutBuilder builder(2);
  builder.add_rect(kTop, 0, {0, 0, 10, 10});
  builder.add_rect(kTop, 1, {0, 0, 5, 5});
  const Layout b = builder.finish();
  EXPECT_THAT(totals(compared(flat({{0, 0, 10, 10}}), b)), ElementsAre(25, 0, 1));
  EXPECT_THAT(totals(compared(b, flat({{0, 0, 10, 10}}))), ElementsAre(0, 25, 1));
  EXPECT_TRUE(compared(flat({{0, 0, 10, 10}}), b, {.layers = {{1, 0}}}).same());
}

TEST(Diff, ListsTheCellsThatChangedThemselves) {
  const auto chip = [](bool is_new) {
    LayoutBuilder builder;
    const auto add = [&](const std::string& name, CellIndex parent, int32_t size) {
      const CellIndex cell = builder.add_cell(name);
      builder.add_rect(cell, 0, {0, 0, size, size});
      builder.place(parent, cell, {100 * size, 0});
      return cell;
    };
    const CellIndex block = add("block", kTop, 1);
    const CellIndex leaf = add("leaf", block, 2);
    if (is_new) builder.add_rect(leaf, 0, {5, 5, 6, 6});
    add(is_new ? "after" : "before", block, 3);
    add(is_new ? "new" : "old", kTop, is_new ? 4 : 5);
    return builder.finish();
  };
  using Kind = CellChange::Kind;
  std::vector<std::tuple<Kind, std::string, bool, bool>> listed;
  for (const CellChange& cell : compared(chip(false), chip(true)).cells) {
    listed.emplace_back(cell.kind, cell.old_name + ">" + cell.name, cell.shapes, cell.placements);
  }
  EXPECT_EQ(listed, (decltype(listed){{Kind::kChanged, ">leaf", true, false},
                                      {Kind::kChanged, ">top", false, true},
                                      {Kind::kAdded, ">new", false, false},
                                      {Kind::kRemoved, ">old", false, false},
                                      {Kind::kRenamed, "before>after", false, false}}));
}

TEST(Diff, FollowsCellsThatAToolHasRenamedAndRewritten) {
  const auto chip = [](bool is_new) {
    LayoutBuilder builder;
    const std::string prefix = is_new ? "x_" : "";
    const CellIndex block = builder.add_cell(prefix + "block");
    const CellIndex edited = builder.add_cell(prefix + "edited");
    const CellIndex saved = builder.add_cell(prefix + "saved");
    builder.add_rect(edited, 0, {0, 0, 9, 2});
    builder.add_rect(edited, 0, {0, is_new ? 6 : 7, 9, 9});
    for (int copies = is_new ? 1 : 2; copies > 0; --copies) builder.add_rect(saved, 0, {0, 0, 5, 5});
    builder.place(block, edited);
    builder.place(block, saved, {50, 0});
    builder.place(kTop, block);
    return builder.finish();
  };
  using Kind = CellChange::Kind;
  std::vector<std::pair<Kind, std::string>> listed;
  for (const CellChange& cell : compared(chip(false), chip(true)).cells) {
    listed.emplace_back(cell.kind, cell.old_name + ">" + cell.name);
  }
  EXPECT_EQ(listed, (decltype(listed){{Kind::kChanged, "edited>x_edited"},
                                      {Kind::kRenamed, "block>x_block"},
                                      {Kind::kRenamed, "saved>x_saved"}}));
}

TEST(Diff, ALabelInAHugeArrayEndsTheListOfLabelsButNotTheComparison) {
  const Layout a = vias({{{}, square_lattice(1'000'000, 100)}});
  Layout b = a;
  b.cells[1].texts.push_back({0, {5, 5}, "pin"});
  const Comparison found = compared(a, b, {.max_labels = 20});
  EXPECT_TRUE(found.same());
  EXPECT_TRUE(found.more_labels);
  EXPECT_EQ(found.labels.size(), 20);
}

TEST(Diff, MarkersOutlineEachRegionAndSurviveALyrdb) {
  const Comparison found = compared(flat({{0, 0, 100, 100}, {500, 0, 600, 100}, {1010, 10, 1020, 20}}),
                                    flat({{100, 0, 200, 100}, {1000, 0, 1030, 30}}));
  const MarkerSet set = parse_markers(write_lyrdb(found.markers));
  std::vector<std::string> lines;
  for (const Marker& marker : set.markers) {
    lines.push_back(set.rule_path(marker.rule));
    for (const MarkerValue& value : set.values_of(marker)) lines.back() += value.kind == ValueKind::kHole ? " o" : " #";
  }
  EXPECT_THAT(lines, testing::UnorderedElementsAre("1/0.changed # #", "1/0.removed #", "1/0.added # o"));
}

TEST(Diff, ReportsProgressAndCanBeStoppedAtEachStage) {
  const Layout a = vias({{{}, square_lattice(100, 100)}});
  const Layout b = vias({{{30, 10}, square_lattice(100, 100)}});
  for (const std::string_view last : {"Matching cells", "Comparing shapes", "Listing differences"}) {
    std::stop_source source;
    const auto progress = [&](std::string_view stage, double) {
      if (stage == last) source.request_stop();
    };
    EXPECT_THROW(compared(a, b, {.progress = progress, .stop = source.get_token()}), query::Stopped) << last;
  }
}

TEST(Diff, TopCellsCorrespondByNameOrByBeingTheOnlyOnes) {
  const auto library = [](const std::vector<std::string>& names) {
    LayoutBuilder builder;
    for (const std::string& name : names) builder.add_rect(builder.add_cell(name), 0, {0, 0, 9, 9});
    return builder.finish();
  };
  const auto chosen = [&](const Layout& a, std::string_view name_a, const Layout& b, std::string_view name_b) {
    const Tops tops = corresponding_tops(a, name_a, b, name_b);
    return a.cells[tops.a].name + b.cells[tops.b].name;
  };
  EXPECT_EQ(chosen(library({"x"}), "", library({"y"}), ""), "xy");
  EXPECT_EQ(chosen(library({"x", "y"}), "", library({"z", "y"}), ""), "yy");
  EXPECT_EQ(chosen(library({"x"}), "", library({"z", "y"}), "y"), "xy");
  EXPECT_EQ(chosen(library({"x", "y"}), "y", library({"x", "y"}), ""), "yy");
  EXPECT_THAT([&] { chosen(library({"x"}), "", library({"z", "y"}), ""); },
              ThrowsMessage<InputError>(HasSubstr(R"(B has "z", "y")")));
  EXPECT_THAT([&] { chosen(library({"x"}), "w", library({"x"}), ""); },
              ThrowsMessage<InputError>(HasSubstr(R"(A has no cell "w")")));
}

TEST(Fingerprint, GivesUpOnACrowdedBoxAndNeverChanges) {
  const Layout huge = vias({{{}, square_lattice(1'000'000, 100)}});
  const LayoutIndex index(huge);
  EXPECT_FALSE(fingerprint(index, kTop, {0, 0, 1e4, 1e4}).has_value());
  LayoutBuilder builder;
  builder.add_rect(kTop, 0, {0, 0, 100, 200});
  builder.add_shape(kTop, 0, ShapeKind::kPolygon, {{50, 50}, {900, 70}, {300, 500}});
  const Layout drawn = builder.finish();
  EXPECT_EQ(fingerprint(LayoutIndex(drawn), kTop, {0.01, 0.01, 0.8, 0.8}), 7980370403340885561U);
}

TEST(Diff, FindsOneViaMovedByAUnitInARealChip) {
  const auto path = corpus_folder() / "real/digital_ihp_simon.gds.gz";
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "no corpus";
  const Layout a = read_layout(path);
  const CellIndex top = a.top_cells.front();
  Layout b = a;
  const auto is_via = [&](const LayerRects& list) { return b.layers[list.layer].layer == 19; };
  const auto vias = std::ranges::find_if(b.cells[top].rects, is_via);
  ASSERT_NE(vias, b.cells[top].rects.end());
  Rect& via = vias->rects[vias->rects.size() / 2];
  via = {via.x0 + 1, via.y0, via.x1 + 1, via.y1};
  finish_layout(b);
  const Comparison found = compare(LayoutIndex(a), LayoutIndex(b), {top, top}, {.max_flat_shapes = 5000});
  EXPECT_THAT(totals(found), ElementsAre(via.y1 - via.y0, via.y1 - via.y0, 2));
}

}  // namespace
}  // namespace diecast::diff
