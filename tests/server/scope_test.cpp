#include <gmock/gmock.h>

#include <deque>

#include "layout/demo/demo_chip.h"
#include "layout/memory_error.h"
#include "protocol/library.pb.h"
#include "protocol/query.pb.h"
#include "server/chip/model_bytes.h"
#include "server/chip/residents.h"
#include "server/sharing/scoped_chip.h"
#include "tests/server/guests.h"
#include "tests/support/layout_builder.h"
#include "tests/support/random_layout.h"

namespace diecast {
namespace {

using testing::HasSubstr;

constexpr uint64_t kAnyBytes = 1 << 30;
const Scope kVendor{"block", {{2, 0}}};

PropertiesIndex add_property(Layout& layout, const std::string& name, const std::string& value) {
  PropertyTable& table = layout.property_table;
  const auto first = static_cast<StringIndex>(table.strings.size());
  table.strings.push_back(name);
  table.strings.push_back(value);
  table.links.push_back({first, first + 1});
  return table.links.size() - 1;
}

/// A vendor's block on layer 2, among secrets of every kind. They change with `secret`, and the vendor's part does not.
std::unique_ptr<Chip> chip_with_secrets(const std::string& secret) {
  const auto size = static_cast<int32_t>(secret.size());
  LayoutBuilder builder(2 + size);
  const CellIndex other = builder.add_cell(secret + "_other");
  for (int32_t count = 0; count < size; ++count) builder.place(kTop, builder.add_cell(secret + std::to_string(count)));
  const CellIndex block = builder.add_cell("block");
  const CellIndex wiring = builder.add_cell(secret + "_wiring");
  const CellIndex leaf = builder.add_cell("leaf");
  builder.place(kTop, other, {}, {false, 10.0 + size});
  builder.place(kTop, block, {5000 + size, 0});
  builder.add_rect(other, 1, {0, 0, 9000, 100 * size});
  builder.add_rect(wiring, 0, {0, 0, 7000 + size, 50});
  builder.add_shape(block, 0, ShapeKind::kPolygon, {{0, 0}, {size, 0}, {0, 8000}}, 0, square_lattice(size, 90));
  builder.add_shape(block, 1, ShapeKind::kPolygon, {{0, 0}, {900, 0}, {0, 700}});
  builder.place(block, wiring, {}, {true, 20.0 + size}, square_lattice(2, size));
  builder.place(block, leaf, {1000, 0}, {false, 30}, square_lattice(3, 300));
  builder.add_rect(leaf, 1, {0, 0, 100, 200});
  builder.add_rect(leaf, 2, {0, 0, 100, 900 * size});

  Layout layout = builder.finish();
  layout.layers[0].name = secret;
  layout.warnings = {secret};
  layout.properties = add_property(layout, "author", secret);
  layout.cells[block].properties = add_property(layout, "pcell", secret);
  layout.cells[block].shapes[0].properties = add_property(layout, "net", secret);
  layout.cells[block].placements[0].properties = add_property(layout, "61", secret);
  layout.cells[block].placements[1].properties = add_property(layout, "61", "u_leaf");
  layout.cells[kTop].placements.back().properties = add_property(layout, "61", secret);
  layout.cells[other].texts = {{1, {5, 5}, secret}};
  layout.cells[block].texts = {{0, {5, 5}, secret}, {1, {10, 10}, "pin"}};
  std::unique_ptr<Chip> chip = make_chip(std::move(layout), secret + ".gds");
  chip->sheet.origin = secret + ".lyp";
  chip->sheet.warnings = {secret};
  std::erase_if(chip->sheet.rows, [](const SheetRow& row) { return !row.paint; });
  for (SheetRow& row : chip->sheet.rows) row.depth = 0;
  chip->sheet.rows.push_back({.name = secret});
  return chip;
}

const Chip& secret_chip() {
  static const std::unique_ptr<Chip> chip = chip_with_secrets("secret");
  return *chip;
}

TEST(Scope, HoldsTheSameWhateverLiesOutsideIt) {
  const Layout part = cut_out(secret_chip(), kVendor, kAnyBytes)->layout;
  EXPECT_TRUE(part == cut_out(*chip_with_secrets("quite another secret"), kVendor, kAnyBytes)->layout);
  ASSERT_EQ(part.cells.size(), 2);
  const Cell& block = part.cells[0];
  EXPECT_EQ(block.points, (std::vector<Point>{{0, 0}, {900, 0}, {0, 700}}));
  EXPECT_EQ(block.texts.at(0).text, "pin");
  EXPECT_EQ(part.property_table.list(block.placements.at(0).properties), (std::vector<Property>{{"61", "u_leaf"}}));
}

TEST(Scope, OfACellKeepsItsLayersAndOfLayersKeepsTheirCells) {
  const auto cell = cut_out(secret_chip(), {"leaf"}, kAnyBytes);
  EXPECT_EQ(cell->layout.layers, (std::vector<Layer>{{2, 0}, {3, 0}}));
  EXPECT_EQ(cell->sheet.rows.size(), 2);
  const auto layer = cut_out(secret_chip(), {"", {{3, 0}}}, kAnyBytes);
  EXPECT_EQ(layer->layout.cells.size(), 3);
  EXPECT_EQ(layer->layout.cells[layer->top.value()].name, "top");
  EXPECT_FALSE(cut_out(secret_chip(), {"", {{99, 0}}}, kAnyBytes)->top);
  EXPECT_THROW(cut_out(secret_chip(), kVendor, 100), MemoryError);
}

TEST(Scope, HasAnIdleLayoutLeaveIfItsCopyDoesNotFit) {
  std::shared_ptr<const Chip> idle = make_chip(make_demo_chip());
  const uint64_t idle_bytes = model_bytes(idle->layout) + idle->renderer->scene_bytes();
  Residents::Options options;
  options.limits.max_memory_mb = 100;
  options.limits.held_bytes = memory_limit_bytes(options.limits) - idle_bytes - 100;
  Residents residents(options);
  idle = residents.add(std::move(idle));
  residents.set_evictor([&] { return std::exchange(idle, nullptr) != nullptr; });

  EXPECT_EQ(open_part(residents, secret_chip(), kVendor, {})->layout.cells.size(), 2);
  EXPECT_EQ(idle, nullptr);
}

TEST(Scope, KeepsOnlyTheGroupsAboveItsLayers) {
  const std::unique_ptr<Chip> chip = chip_with_secrets("secret");
  const auto layer = [](LayerIndex index, uint32_t depth) { return SheetRow{"layer", depth, false, {{index}}}; };
  chip->sheet.rows = {{"all", 0}, {"secret", 1}, layer(0, 2), {"metal", 1}, layer(1, 2), {"secret", 0}, layer(2, 1)};
  const StyleSheet sheet = cut_out(*chip, kVendor, kAnyBytes)->sheet;
  ASSERT_EQ(sheet.rows.size(), 3);
  EXPECT_EQ(sheet.rows[1].name, "metal");
  EXPECT_EQ(sheet.rows[2].paint.value().layer, 0);
  EXPECT_TRUE(sheet.rows[2].visible);
}

std::vector<uint8_t> coverage_of(const Renderer& renderer, const Framing& framing, LayerIndex layer) {
  std::vector<uint8_t> pixels;
  renderer.coverage(framing.view, Quality::kExact, framing.region, {&layer, 1},
                    [&](LayerIndex, std::span<const uint8_t> plane) { pixels.assign(plane.begin(), plane.end()); });
  return pixels;
}

TEST(Scope, DrawsAsItsCellAndLayerDoInTheWholeLayout) {
  for (uint32_t seed = 1; seed <= 6; ++seed) {
    const std::unique_ptr<Chip> whole = make_chip(random_layout(seed));
    const CellIndex cell = seed % 2;
    const LayerIndex layer = seed % 3;
    const auto part = cut_out(*whole, {whole->layout.cells[cell].name, {{layer + 1, 0}}}, kAnyBytes);
    ASSERT_EQ(part->layout.layers.size(), 1) << seed;
    EXPECT_EQ(flattened_shape_counts(part->layout, *part->top)[0], flattened_shape_counts(whole->layout, cell)[layer]);
    const Renderer renderer(part->layout, Device({.choice = DeviceChoice::kCpu}));
    const Window window = part->whole_window_dbu();
    const std::vector<uint8_t> pixels = coverage_of(renderer, frame_window(*part->top, window, 96, 96), 0);
    EXPECT_FALSE(pixels.empty());
    EXPECT_TRUE(pixels == coverage_of(*whole->renderer, frame_window(cell, window, 96, 96), layer)) << seed;
  }
}

/// All that a vendor can get of the layout's geometry and names, as bytes.
struct Harvest {
  explicit Harvest(const Chip& chip) {
    TestServer server({.lobby = {.layout_name = chip.name}}, chip);
    const std::string credential = server.credential_for(Role::kReviewer, kVendor);
    Entrant vendor(server, credential);
    wire::LayoutList list;
    list.ParseFromString(get(server, "/api/layouts", bearer(credential)).body);
    // Colours follow from how many layers the style has, and are not compared.
    for (wire::Row& row : *vendor.info.mutable_rows()) answers += row.name();
    vendor.info.clear_rows();
    answers += list.layouts(0).name() + vendor.info.SerializeAsString();

    wire::QueryView view;
    view.set_dbu_per_px(40);
    view.mutable_box_dbu()->set_x1(12'000);
    view.mutable_box_dbu()->set_y1(12'000);
    const auto ask = [&]<class Request>(Request request, const auto& fill) {
      fill(request);
      answers += vendor.await_answer(vendor.start_call(request));
    };
    ask(wire::SearchRequest(), [](auto& request) { request.set_text("*"); });
    ask(wire::ResolveCellsRequest(), [](auto& request) { request.add_globs("*"); });
    ask(wire::ChildrenRequest(), [](auto& /*request*/) {});
    ask(wire::ChildrenRequest(), [](auto& request) { request.set_cell(0); });
    ask(wire::DescribeCellRequest(), [](auto& request) { request.set_cell(0); });
    ask(wire::PickRequest(), [](auto& request) { request.set_reach_dbu(5000); });
    ask(wire::DensityRequest(), [&](auto& request) { *request.mutable_box_dbu() = view.box_dbu(); });
    ask(wire::LabelsRequest(), [&](auto& request) { *request.mutable_view() = view; });
    ask(wire::OutlinesRequest(), [&](auto& request) { *request.mutable_view() = view; });

    const Camera camera{1, {40}, {-20, -250, 300, 270}};
    vendor.settle(camera);
    const std::vector<uint8_t> pixels = vendor.lossless_pixels(camera);
    for (size_t at = 0; at < pixels.size(); at += 4) drawn.push_back(!std::equal(&pixels[0], &pixels[3], &pixels[at]));
  }

  std::string answers;
  std::vector<bool> drawn;
};

TEST(Scope, GivesASeatTheSamePicturesAndAnswersWhateverLiesOutsideIt) {
  const Harvest harvest(secret_chip());
  const Harvest other(*chip_with_secrets("quite another secret"));
  EXPECT_THAT(harvest.answers, AllOf(HasSubstr("u_leaf"), HasSubstr("pin"), Not(HasSubstr("secret"))));
  EXPECT_TRUE(harvest.answers == other.answers);
  EXPECT_GT(std::ranges::count(harvest.drawn, true), 100);
  EXPECT_TRUE(harvest.drawn == other.drawn);
}

TEST(Scope, HidesTheFilesNameAndItsFaultsWhileItLoads) {
  LocalServer server({.lobby = {.layout_name = "secret.gds"}});
  TestViewer vendor(server, Role::kViewer, kVendor);
  EXPECT_EQ(vendor.until(wire::ServerMessage::kLoading).loading().name(), "block");
  server.lobby.fail("secret.gds: cell \"secret\" is cut short");
  EXPECT_THAT(vendor.until(wire::ServerMessage::kLoadFailed).load_failed().message(), Not(HasSubstr("secret")));
}

TEST(Scope, IsBuiltOnceForItsSeatsAndAgainForEachRevision) {
  TestServer server({}, secret_chip());
  Entrant first(server, server.credential_for(Role::kViewer, kVendor));
  const Entrant second(server, server.credential_for(Role::kReviewer, kVendor));
  ASSERT_TRUE(eventually([&] { return server.lobby.room().seats().size() == 2; }));
  const std::weak_ptr<const Chip> old = server.lobby.room().seats()[0]->revision()->chip;
  EXPECT_EQ(old.lock(), server.lobby.room().seats()[1]->revision()->chip);

  server.reload(secret_chip(), "next");
  const wire::LayoutInfo info = first.until(wire::ServerMessage::kLayout).layout();
  EXPECT_EQ(info.revision(), 1);
  EXPECT_EQ(info.name(), "block");
  EXPECT_TRUE(eventually([&] { return old.expired(); }));

  server.reload(test_chip(), "without the block");
  EXPECT_THAT(first.until(wire::ServerMessage::kLoadFailed).load_failed().message(), HasSubstr("no longer has"));
}

TEST(Scope, OnlySoManyAreInMemoryAndAnUnusedOneMakesRoom) {
  TestServer server({}, secret_chip());
  const auto credential = [&](uint32_t layer) { return server.credential_for(Role::kViewer, {"leaf", {{layer, 0}}}); };
  std::deque<Entrant> vendors;
  for (uint32_t layer = 0; layer < ScopedRevisions::kMaxScopes; ++layer)
    vendors.emplace_back(server, credential(layer));
  const std::string late = credential(99);
  EXPECT_EQ(TestViewer(server.endpoint, server.layout_id(), late).closure().code, wire::CLOSE_CODE_LOAD_FAILED);
  vendors.pop_front();
  EXPECT_TRUE(eventually([&] {
    return !TestViewer(server.endpoint, server.layout_id(), late).receive(now_s() + kPatienceS)->has_load_failed();
  }));
}

}  // namespace
}  // namespace diecast
