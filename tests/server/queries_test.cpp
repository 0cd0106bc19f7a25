#include <gmock/gmock.h>

#include "protocol/query.pb.h"
#include "tests/server/harness.h"
#include "tests/support/layout_builder.h"

namespace diecast {
namespace {

using testing::ElementsAre;

constexpr CellIndex kGate = 1;
constexpr CellIndex kFill = 2;
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

/// Three by two gates, named "u<1>" and turned a quarter, each with a path and a label; a fill cell; and a rail.
std::unique_ptr<Chip> small_chip() {
  LayoutBuilder builder(2);
  builder.add_cell("gate\xff");
  builder.add_cell("FILL_1");
  builder.add_shape(kGate, 1, ShapeKind::kFlushPath, {{0, 0}, {1000, 0}}, 100);
  builder.add_rect(kFill, 0, {0, 0, 200, 200});
  builder.add_rect(kTop, 0, {0, -500, 5000, -300});
  builder.place(kTop, kGate, {}, {false, 90}, Repetition{3, 2, {400, 0}, {0, 2000}});
  builder.place(kTop, kFill, {3000, 0});
  Layout layout = builder.finish();
  layout.cells[kGate].texts.push_back({1, {500, 0}, "clk"});
  layout.property_table.strings.push_back("61");
  layout.property_table.strings.push_back("u<1>");
  layout.property_table.links.push_back({0, 1});
  layout.cells[kTop].placements[0].properties = 0;
  return make_chip(std::move(layout), "small.gds");
}

void set(wire::XyDbu* point, double x, double y) {
  point->set_x(x);
  point->set_y(y);
}

void set(wire::Bounds* box, double x0, double y0, double x1, double y1) {
  box->set_x0(x0);
  box->set_y0(y0);
  box->set_x1(x1);
  box->set_y1(y1);
}

std::array<double, 4> sides(const wire::Bounds& box) {
  return {box.x0(), box.y0(), box.x1(), box.y1()};
}

wire::QueryView whole_view() {
  wire::QueryView view;
  set(view.mutable_box_dbu(), -1000, -1000, 6000, 4000);
  view.set_dbu_per_px(5);
  return view;
}

struct Queries : testing::Test {
  Queries() {
    server.lobby.open(*chip, {x264_row()});
    viewer.emplace(server);
    viewer->until(wire::ServerMessage::kLayout);
  }

  /// Shows every layer, and what `edit` says.
  void show(const std::function<void(wire::Show&)>& edit) {
    wire::ClientMessage message;
    wire::Show& show = *message.mutable_show();
    show.set_generation(++generation);
    show.set_revision(viewer->revision);
    show.mutable_row_visible()->Resize(static_cast<int>(chip->sheet.rows.size()), true);
    edit(show);
    viewer->send(message);
  }

  wire::PickAnswer pick(double x, double y) {
    wire::PickRequest request;
    set(request.mutable_at_dbu(), x, y);
    return viewer->call<wire::PickAnswer>(request);
  }

  bool is_refused(const google::protobuf::MessageLite& request) {
    try {
      viewer->await_answer(viewer->start_call(request));
      return false;
    } catch (const CallError& error) {
      EXPECT_EQ(error.kind, CallError::kInvalid) << request.GetTypeName();
      return true;
    }
  }

  std::unique_ptr<Chip> chip = small_chip();
  LocalServer server{{}};
  std::optional<TestViewer> viewer;
  uint32_t generation = 0;
};

TEST_F(Queries, APickedPathHasItsFiguresAndItsInstancePath) {
  const wire::PickAnswer answer = pick(810, 2100);
  ASSERT_EQ(answer.shapes_size(), 1);
  const wire::PickedShape& shape = answer.shapes(0);
  EXPECT_EQ(shape.kind(), wire::PickedShape::KIND_PATH);
  EXPECT_EQ(shape.layer().layer(), 2U);
  EXPECT_THAT(sides(shape.bounds_dbu()), ElementsAre(750, 2000, 850, 3000));
  EXPECT_THAT(sides(shape.local_bounds_dbu()), ElementsAre(0, -50, 1000, 50));
  EXPECT_THAT(shape.spine_dbu(), ElementsAre(800, 2000, 800, 3000));
  EXPECT_THAT((std::array{shape.area_dbu2(), shape.perimeter_dbu(), shape.width_dbu(), shape.length_dbu()}),
              ElementsAre(100'000, 2200, 100, 1000));
  ASSERT_EQ(shape.path_size(), 1);
  const wire::InstanceStep& step = shape.path(0);
  EXPECT_EQ(step.cell_name(), "gate\\xff");
  EXPECT_EQ(step.instance_name(), "u<1>");
  EXPECT_EQ(step.angle_deg(), 90);
  EXPECT_THAT((std::array{step.array().column(), step.array().row()}), ElementsAre(2, 1));
}

TEST_F(Queries, PickingHeedsTheLastShow) {
  wire::ResolveCellsRequest resolve;
  resolve.add_globs("*fill*");
  const auto fills = viewer->call<wire::ResolvedCells>(resolve);
  EXPECT_EQ(pick(3100, 100).shapes_size(), 1);
  show([&](wire::Show& show) { show.set_hidden_cells(fills.bits()); });
  EXPECT_EQ(pick(3100, 100).shapes_size(), 0);
  EXPECT_EQ(pick(0, 100).shapes_size(), 1);
  show([](wire::Show& show) { std::ranges::fill(*show.mutable_row_visible(), false); });
  EXPECT_EQ(pick(0, 100).shapes_size(), 0);
  show([](wire::Show& show) { show.set_top_cell(kGate); });
  EXPECT_EQ(pick(900, 0).shapes_size(), 1);
}

TEST_F(Queries, MeasuresSnapsGapsDistancesAndDensities) {
  wire::SnapRequest snap;
  set(snap.mutable_at_dbu(), 55, 400.3);
  snap.set_reach_dbu(20);
  const auto snapped = viewer->call<wire::SnapAnswer>(snap);
  EXPECT_THAT((std::array{snapped.at_dbu().x(), snapped.at_dbu().y()}), ElementsAre(50, 400));

  wire::SpanRequest span;
  set(span.mutable_at_dbu(), 200, 400);
  span.set_range_dbu(1000);
  const auto spans = viewer->call<wire::SpanAnswer>(span);
  ASSERT_EQ(spans.spans_size(), 1);
  EXPECT_EQ(spans.spans(0).length_dbu(), 300);

  wire::DistanceRequest distance;
  distance.set_first(pick(0, 100).shapes().at(0).id());
  distance.set_second(pick(800, 100).shapes().at(0).id());
  EXPECT_EQ(viewer->call<wire::DistanceAnswer>(distance).distance_dbu(), 700);

  wire::DensityRequest density;
  set(density.mutable_box_dbu(), 800, 1000, 0, 0);
  const auto densities = viewer->call<wire::DensityAnswer>(density);
  ASSERT_EQ(densities.layers_size(), 1);
  EXPECT_EQ(densities.layers(0).fraction(), 0.25);
  EXPECT_FALSE(densities.estimate());
}

TEST_F(Queries, ADepthLimitTurnsLabelsIntoNamedOutlines) {
  wire::LabelsRequest labels;
  wire::OutlinesRequest outlines;
  *labels.mutable_view() = *outlines.mutable_view() = whole_view();
  EXPECT_EQ(viewer->call<wire::LabelsAnswer>(labels).labels_size(), 6);
  EXPECT_EQ(viewer->call<wire::CellBoxes>(outlines).boxes_size(), 0);
  show([](wire::Show& show) { show.set_max_depth(0); });
  EXPECT_EQ(viewer->call<wire::LabelsAnswer>(labels).labels_size(), 0);
  const auto boxes = viewer->call<wire::CellBoxes>(outlines);
  EXPECT_EQ(boxes.boxes_size(), 7);
  EXPECT_EQ(boxes.names().at(kFill), "FILL_1");
}

TEST_F(Queries, TheTreeIsPagedAndACellKnowsItsWayFromTheTop) {
  wire::ChildrenRequest children;
  EXPECT_EQ(viewer->call<wire::ChildrenAnswer>(children).cells().at(0).child_count(), 2U);
  children.set_cell(kTop);
  children.set_offset(1);
  const auto page = viewer->call<wire::ChildrenAnswer>(children);
  ASSERT_EQ(page.cells_size(), 1);
  EXPECT_EQ(page.cells(0).count(), 6);

  wire::ResolveCellsRequest resolve;
  resolve.add_names("Top");
  resolve.add_names(page.cells(0).name());
  const auto resolved = viewer->call<wire::ResolvedCells>(resolve);
  EXPECT_THAT(resolved.unknown(), ElementsAre("Top"));

  wire::DescribeCellRequest describe;
  describe.set_cell(resolved.cells().at(0).cell());
  const auto gate = viewer->call<wire::CellDescription>(describe);
  ASSERT_EQ(gate.path_size(), 2);
  EXPECT_EQ(gate.path(1).position(), 1U);
  EXPECT_EQ(gate.parents().at(0).name(), "top");
}

TEST_F(Queries, ASearchResultCanBeSteppedThroughBackwards) {
  wire::SearchRequest search;
  search.set_text(" CL ");
  const auto answer = viewer->call<wire::SearchAnswer>(search);
  ASSERT_EQ(answer.results_size(), 1);
  EXPECT_EQ(answer.results(0).first().count(), 6);
  EXPECT_THAT(sides(answer.results(0).first().bounds_dbu()), ElementsAre(0, 500, 0, 500));
  wire::OccurrenceRequest locate;
  locate.set_result(answer.results(0).id());
  locate.set_index(-1);
  EXPECT_THAT(sides(viewer->call<wire::Occurrence>(locate).bounds_dbu()), ElementsAre(800, 2500, 800, 2500));
}

TEST_F(Queries, ImpossibleNumbersAreRefused) {
  for (const double bad : {kNotANumber, std::numeric_limits<double>::infinity(), -1e300}) {
    wire::PickRequest pick;
    set(pick.mutable_at_dbu(), 0, bad);
    wire::SnapRequest snap;
    snap.set_reach_dbu(bad);
    wire::SpanRequest span;
    span.set_range_dbu(bad);
    wire::DensityRequest density;
    set(density.mutable_box_dbu(), bad, 0, 1, 1);
    wire::LabelsRequest labels;
    *labels.mutable_view() = whole_view();
    labels.set_line_px(bad);
    wire::OutlinesRequest outlines;
    outlines.mutable_view()->set_dbu_per_px(bad);
    wire::OccurrenceRequest locate;
    locate.set_cell(kGate);
    locate.set_index(bad);
    for (const auto* request :
         std::vector<google::protobuf::MessageLite*>{&pick, &snap, &span, &density, &labels, &outlines, &locate}) {
      EXPECT_TRUE(is_refused(*request)) << request->GetTypeName() << ' ' << bad;
    }
  }
}

TEST_F(Queries, AbsurdViewsUnknownCellsAndLongPatternsAreRefused) {
  wire::PlacementsRequest placements;
  *placements.mutable_view() = whole_view();
  EXPECT_FALSE(is_refused(placements));
  placements.mutable_view()->mutable_box_dbu()->set_x1(1e12);
  EXPECT_TRUE(is_refused(placements));
  *placements.mutable_view() = whole_view();
  placements.set_cell(3);
  EXPECT_TRUE(is_refused(placements));
  wire::OccurrenceRequest locate;
  locate.set_result(1000);
  EXPECT_TRUE(is_refused(locate));
  EXPECT_TRUE(is_refused(wire::DensityRequest()));
  wire::SearchRequest search;
  search.set_text(std::string(10'000, '*'));
  EXPECT_TRUE(is_refused(search));
  wire::ResolveCellsRequest resolve;
  resolve.add_globs(search.text());
  EXPECT_TRUE(is_refused(resolve));
}

TEST_F(Queries, ADamagedShapeIdIsRefused) {
  const std::string id = pick(0, 100).shapes().at(0).id();
  wire::DistanceRequest distance;
  distance.set_first(id);
  for (size_t i = 0; i < id.size(); ++i) {
    distance.set_second(id.substr(0, i));
    EXPECT_TRUE(is_refused(distance));
    distance.set_second(id);
    (*distance.mutable_second())[i] = '\x7f';
    EXPECT_TRUE(is_refused(distance)) << i;
  }
}

}  // namespace
}  // namespace diecast
