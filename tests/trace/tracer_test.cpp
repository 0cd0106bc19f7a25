#include "layout/query/walk.h"
#include "layout/read.h"
#include "layout/tech/lyt.h"
#include "tests/support/files.h"
#include "tests/trace/samples.h"

namespace diecast {
namespace {

using query::Area;
using query::Xy;
using testing::ElementsAre;
using testing::Field;
using Outcome = NetPath::Outcome;

/// A wire on metal 1 from 0 to 1000, a via at its end, and a wire on metal 2 up to 500.
LayoutBuilder elbow() {
  LayoutBuilder builder(kLayerCount);
  builder.add_rect(kTop, kMetal1, {0, 0, 1000, 100});
  builder.add_rect(kTop, kVia, {920, 20, 980, 80});
  builder.add_rect(kTop, kMetal2, {900, 0, 1000, 500});
  return builder;
}

/// A million by a million abutting squares.
Layout endless_plane() {
  LayoutBuilder builder(kLayerCount);
  builder.add_shape(kTop, kMetal2, ShapeKind::kRect, {{0, 0}, {100, 100}}, 0, square_lattice(1'000'000, 100));
  builder.add_rect(kTop, kMetal1, {0, 0, 100, 100});
  return builder.finish();
}

TEST(Tracer, CrossesLayersOnlyThroughVias) {
  LayoutBuilder builder = elbow();
  builder.add_rect(kTop, kMetal2, {100, -500, 200, 500});
  builder.add_rect(kTop, kMetal1, {500, 0, 1000, 100});
  const Traced chip(builder.finish());
  const Net net = chip.tracer.trace({{150, 50}, {kMetal1}});
  EXPECT_TRUE(net.complete);
  EXPECT_EQ(net.bounds, (Area{0, 0, 1000, 500}));
  EXPECT_DOUBLE_EQ(area_on(net, kMetal1), 100'000);
  EXPECT_DOUBLE_EQ(area_on(net, kMetal2), 50'000);
  EXPECT_EQ(net.drawing->cells[0].bounds, (Box{0, 0, 1000, 500}));
  EXPECT_THAT(net.drawing->layers, ElementsAre(Layer{1, 0}, Layer{2, 0}, Layer{3, 0}));
  EXPECT_EQ(chip.tracer.trace({{950, 400}}).fingerprint, net.fingerprint);
  EXPECT_NE(chip.tracer.trace({{150, 50}}).fingerprint, net.fingerprint) << "the highest conductor comes first";
}

TEST(Tracer, ACornerJoinsButAGapOfOneUnitOrAHairlineDoesNot) {
  LayoutBuilder builder = elbow();
  builder.add_rect(kTop, kMetal1, {-100, -100, 0, 0});
  builder.add_rect(kTop, kMetal1, {-300, -100, -101, 0});
  builder.add_shape(kTop, kMetal1, ShapeKind::kFlushPath, {{-200, -50}, {-50, -50}});
  EXPECT_EQ(Traced(builder.finish()).tracer.trace({{10, 10}}).bounds.x0, -100);
}

TEST(Tracer, AMarkerInAnotherCellCutsAWire) {
  LayoutBuilder builder = elbow();
  const CellIndex resistor = builder.add_cell();
  builder.add_rect(resistor, kMarker, {0, 0, 200, 100});
  builder.place(kTop, resistor, {300, 0});
  const Traced chip(builder.finish());
  EXPECT_EQ(chip.tracer.trace({{10, 10}}).bounds, (Area{0, 0, 300, 100}));
  EXPECT_EQ(chip.tracer.trace({{600, 10}}).bounds, (Area{500, 0, 1000, 500}));
  EXPECT_FALSE(chip.tracer.locate({{400, 50}}));
}

TEST(Tracer, FindsItsWayRoundThousandsOfSlots) {
  LayoutBuilder builder(kLayerCount);
  builder.add_rect(kTop, kMetal1, {0, 0, 5000, 5000});
  builder.add_shape(kTop, kMarker, ShapeKind::kRect, {{10, 10}, {90, 90}}, 0, square_lattice(50, 100));
  const Traced chip(builder.finish());
  EXPECT_DOUBLE_EQ(area_on(chip.tracer.trace({{5, 5}}), kMetal1), 5000 * 5000 - 2500 * 80 * 80);
  const Net part = chip.tracer.trace({{5, 5}}, {.most_shapes = 500});
  EXPECT_FALSE(part.complete);
  EXPECT_TRUE(part.holds(part.start));
}

TEST(Tracer, FollowsAPolygonOfManyVertices) {
  constexpr int32_t kTeeth = 5000;
  std::vector<Point> comb{{0, 0}};
  for (int32_t y = 0; y < 20 * kTeeth; y += 20)
    comb.insert(comb.end(), {{1000 + y, y}, {1000 + y, y + 10}, {10, y + 10}, {10, y + 20}});
  comb.push_back({0, 20 * kTeeth});
  LayoutBuilder builder(kLayerCount);
  builder.add_shape(kTop, kMetal1, ShapeKind::kPolygon, comb);
  builder.add_rect(kTop, kMetal1, {100, 11, 900, 19});
  const Net net = Traced(builder.finish()).tracer.trace({{500, 5}});
  EXPECT_DOUBLE_EQ(area_on(net, kMetal1), kTeeth * (10.0 * (1000 + 10 * (kTeeth - 1)) + 100));
  EXPECT_EQ(net.drawing->cells[0].points, comb);
}

TEST(Tracer, APolygonThatCrossesItselfEndlesslyMeetsTheLimit) {
  std::vector<Point> weave;
  for (int32_t i = 0; i < 4000; i += 20) weave.insert(weave.end(), {{0, i}, {4000, i}, {4000, i + 10}, {0, i + 10}});
  for (int32_t i = 0; i < 4000; i += 20) weave.insert(weave.end(), {{i, 4000}, {i, 0}, {i + 10, 0}, {i + 10, 4000}});
  std::ranges::reverse(weave.begin() + 800, weave.end());
  LayoutBuilder builder(kLayerCount);
  builder.add_shape(kTop, kMetal1, ShapeKind::kPolygon, weave);
  const Net net = Traced(builder.finish()).tracer.trace({{15, 25}, {}, 20}, {.most_shapes = 100});
  EXPECT_FALSE(net.complete);
  EXPECT_LT(net.shapes, 10'000);
}

TEST(Tracer, TakesTheNearestConductorWithinReach) {
  const Traced chip(elbow().finish());
  const Foothold near = chip.tracer.locate({{850, 300}, {}, 500}).value_or(Foothold());
  EXPECT_EQ(near.layer, kMetal2);
  EXPECT_EQ(near.at, (Xy{901, 300}));
  EXPECT_EQ(chip.tracer.trace({{850, 300}, {kMarker, kMetal1}, 500}).start.at, (Xy{850, 99}));
  EXPECT_FALSE(chip.tracer.locate({{850, 300}, {}, 49}));
}

TEST(Tracer, SaysWhatToDoWhereNothingConducts) {
  const Traced chip(elbow().finish());
  const auto tracing = [&](const Probe& probe) { return [&chip, probe] { std::ignore = chip.tracer.trace(probe); }; };
  EXPECT_THAT(tracing({{500, 300}}), refuses_with("no conductor at 0.5,0.3; choose a point on a wire"));
  EXPECT_THAT(tracing({{-5000, 0}}), refuses_with("outside the layout"));
  EXPECT_THAT(tracing({{500, 50}, {kMetal2}}), refuses_with("lies there: m1 (1/0)"));
  EXPECT_THAT(tracing({{500, 50}, {kSpare}}), refuses_with("layer 5/0 does not conduct"));
  EXPECT_THAT([] { Traced(elbow().finish(), {}); }, refuses_with(".lyt"));
  EXPECT_THAT([] { Traced(elbow().finish(), {{}, {{"68/20", "", "69/20"}}}); }, refuses_with("none of the layers"));
}

TEST(Tracer, ANetPastTheLimitIsIncompleteAndOneAtTheLimitIsNot) {
  uint64_t reported = 0;
  const Net net =
      Traced(endless_plane()).tracer.trace({{50, 50}}, {5000, {}, [&](uint64_t shapes) { reported = shapes; }});
  EXPECT_FALSE(net.complete);
  EXPECT_EQ(net.shapes, 5000);
  EXPECT_GT(reported, 2500);
  const Traced small(elbow().finish());
  EXPECT_TRUE(small.tracer.trace({{50, 50}}, {3}).complete);
  EXPECT_FALSE(small.tracer.trace({{50, 50}}, {2}).complete);
}

TEST(Tracer, CanBeStoppedOnItsWay) {
  std::stop_source source;
  const TraceOptions options{.stop = source.get_token(),
                             .progress = [&](uint64_t /*shapes*/) { source.request_stop(); }};
  EXPECT_THROW(std::ignore = Traced(endless_plane()).tracer.trace({{50, 50}}, options), query::Stopped);
}

TEST(Tracer, DrawsANetBeyond32BitsInACoarserUnit) {
  LayoutBuilder builder(kLayerCount);
  const CellIndex wire = builder.add_cell();
  builder.add_rect(wire, kMetal1, {0, 0, 2'000'000'000, 1000});
  builder.place(kTop, wire, {2'000'000'000, 0});
  const Net net = Traced(builder.finish()).tracer.trace({{3e9, 500}});
  EXPECT_DOUBLE_EQ(static_cast<double>(net.drawing->cells[0].bounds.x1) * net.drawing->dbu_um, 4e6);
  EXPECT_TRUE(net.holds(net.start));
}

/// The elbow, with two placements of a cell whose pin lies on it. The spare layer becomes 1/25.
Layout labelled(std::vector<Text> top_texts) {
  LayoutBuilder builder = elbow();
  const CellIndex gate = builder.add_cell("gate");
  builder.add_rect(gate, kMetal1, {0, 0, 50, 50});
  builder.place(kTop, gate, {100, 0});
  builder.place(kTop, gate, {300, 0});
  Layout layout = builder.finish();
  layout.layers[kSpare] = {1, 25};
  layout.cells[gate].texts = {{kSpare, {10, 10}, "A"}, {kSpare, {20, 10}, "A"}, {kSpare, {10, 200}, "VDD"}};
  layout.cells[kTop].texts = std::move(top_texts);
  return layout;
}

TEST(NetLabels, TheHighestNamesTheNetAndLowerOnesArePins) {
  const Traced chip(labelled({{kSpare, {0, 100}, "clk"}, {kMetal2, {500, 50}, "above"}, {kMarker, {600, 50}, "note"}}));
  const Net net = chip.tracer.trace({{0, 100}, {kSpare}});
  EXPECT_THAT(net.names, ElementsAre("clk"));
  EXPECT_FALSE(net.names_clash);
  const auto pin =
      testing::AllOf(Field(&NetLabel::text, "A"), Field(&NetLabel::instance, "gate"), Field(&NetLabel::depth, 1));
  EXPECT_THAT(net.labels, ElementsAre(Field(&NetLabel::at, Xy{0, 100}), pin, pin));
}

TEST(NetLabels, DifferentLabelsInOneCellClash) {
  const Net net = Traced(labelled({{kMetal2, {950, 400}, "vss"}, {kMetal1, {5, 5}, "vdd\n"}})).tracer.trace({{5, 5}});
  EXPECT_THAT(net.names, ElementsAre("vdd\\x0a", "vss"));
  EXPECT_TRUE(net.names_clash);
  const Net pins_only = Traced(labelled({})).tracer.trace({{5, 5}});
  EXPECT_EQ(pins_only.name(), "A");
  EXPECT_FALSE(pins_only.names_clash);
}

TEST(NetLabels, OfVeryManyTheHighestAreKeptAndAllCounted) {
  LayoutBuilder builder(kLayerCount);
  const CellIndex tap = builder.add_cell();
  builder.add_rect(kTop, kMetal1, {0, 0, 2000, 2000});
  builder.place(kTop, tap, {}, {}, square_lattice(160, 10));
  Layout layout = builder.finish();
  layout.cells[tap].texts = {{kMetal1, {}, "VPWR"}};
  layout.cells[kTop].texts = {{kMetal1, {1999, 1999}, "vccd1"}};
  const Net net = Traced(std::move(layout)).tracer.trace({{5, 5}});
  EXPECT_EQ(net.label_count, 160 * 160 + 1);
  ASSERT_EQ(net.labels.size(), Net::kMostLabels);
  EXPECT_EQ(net.labels[0].text, "vccd1");
}

TEST(NetLabels, TheClockOfARealChipIsNamedFromALayerThatItsLytOmits) {
  if (!exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  const Layout layout = read_layout(corpus_folder() / "real/digital_ihp_simon.gds.gz");
  const LayoutIndex index(layout);
  const Tracer tracer(index, layout.top_cells[0],
                      parse_lyt(contents_of(corpus_folder() / "tech/sg13g2.lyt")).connectivity);
  const std::vector<Text>& texts = layout.cells[layout.top_cells[0]].texts;
  const auto clock = std::ranges::find(texts, "clk", &Text::text);
  ASSERT_NE(clock, texts.end());
  const Net net = tracer.trace({query::xy_of(clock->position), {clock->layer}});
  EXPECT_THAT(net.names, ElementsAre("clk"));
  EXPECT_THAT(net.labels, testing::Contains(Field(&NetLabel::depth, 1)));
}

TEST(NetPath, TakesTheShorterWayAndShowsOnlyWhatItUses) {
  LayoutBuilder builder(kLayerCount);
  builder.add_rect(kTop, kMetal1, {0, 0, 100'000, 100});
  builder.add_rect(kTop, kMetal1, {0, 1000, 100'000, 1100});
  const CellIndex strap = builder.add_cell("strap");
  builder.add_rect(strap, kMetal2, {0, 0, 100, 1100});
  builder.add_rect(strap, kVia, {0, 0, 100, 100});
  builder.add_rect(strap, kVia, {0, 1000, 100, 1100});
  builder.place(kTop, strap, {0, 0});
  builder.place(kTop, strap, {60'000, 0});
  const NetPath path = Traced(builder.finish()).tracer.connect({{50'050, 50}}, {{50'050, 1050}});
  ASSERT_EQ(path.outcome, Outcome::kConnected);
  EXPECT_EQ(path.length_dbu, 21'000);
  const auto on = [](LayerIndex layer) { return Field(&PathLeg::layer, layer); };
  ASSERT_THAT(path.legs, ElementsAre(on(kMetal1), on(kVia), on(kMetal2), on(kVia), on(kMetal1)));
  EXPECT_THAT(path.legs[2].points, ElementsAre(Xy{60'050, 50}, Xy{60'050, 1050}));
  EXPECT_EQ(path.legs[2].instance, "strap");
  EXPECT_EQ(path.drawing->cells[0].bounds, (Box{49'950, 0, 60'150, 1100}));
}

TEST(NetPath, AShortInTheWiresOwnMetalIsAStepOfItsOwn) {
  for (const bool placed : {false, true}) {
    LayoutBuilder builder(kLayerCount);
    builder.add_rect(kTop, kMetal1, {0, 0, 100'000, 100});
    builder.add_rect(kTop, kMetal1, {0, 1000, 100'000, 1100});
    const CellIndex holder = placed ? builder.add_cell("patch") : kTop;
    builder.add_rect(holder, kMetal1, {60'000, 0, 60'100, 1100});
    if (placed) builder.place(kTop, holder);
    const NetPath path = Traced(builder.finish()).tracer.connect({{50, 50}}, {{50, 1050}});
    ASSERT_EQ(path.legs.size(), 3);
    EXPECT_THAT(path.legs[1].points, ElementsAre(Xy{60'050, 50}, Xy{60'050, 1050}));
    EXPECT_EQ(path.legs[1].instance, placed ? "patch" : "");
  }
}

TEST(NetPath, CrossesAMeshInFewStepsAndWithoutSearchingAllOfIt) {
  LayoutBuilder builder(kLayerCount);
  builder.add_shape(kTop, kMetal1, ShapeKind::kRect, {{0, 0}, {300'000, 100}}, 0,
                    Repetition{.rows = 300, .row_step = {0, 1000}});
  builder.add_shape(kTop, kMetal2, ShapeKind::kRect, {{0, 0}, {100, 300'000}}, 0,
                    Repetition{.columns = 300, .column_step = {1000, 0}});
  builder.add_shape(kTop, kVia, ShapeKind::kRect, {{20, 20}, {80, 80}}, 0, square_lattice(300, 1000));
  const NetPath path =
      Traced(builder.finish()).tracer.connect({{500, 50}}, {{250'050, 200'500}}, {.most_shapes = 20'000});
  ASSERT_EQ(path.outcome, Outcome::kConnected);
  EXPECT_LT(path.legs.size(), 12);
  EXPECT_LT(path.length_dbu, 460'000);
}

TEST(NetPath, ASmallNetIsKnownToBeSeparateFromAHugeOne) {
  const Traced chip(endless_plane());
  const Probe on_plane{{50, 50}, {kMetal2}};
  EXPECT_EQ(chip.tracer.connect(on_plane, {{50, 50}, {kMetal1}}, {100}).outcome, Outcome::kSeparate);
  EXPECT_EQ(chip.tracer.connect(on_plane, {{9e7, 9e7}}, {100}).outcome, Outcome::kUndecided);
  EXPECT_EQ(chip.tracer.connect(on_plane, {{9050, 50}}, {5000}).outcome, Outcome::kConnected);
}

}  // namespace
}  // namespace diecast
