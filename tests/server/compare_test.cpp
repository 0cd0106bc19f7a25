#include <gmock/gmock.h>

#include <mutex>

#include "layout/error.h"
#include "server/codec/images.h"
#include "server/styles/subject.h"
#include "tests/server/comparer.h"
#include "tests/server/program.h"

namespace diecast {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Compare = ComparingTest;

/// The vendor's block, at 20 nm a pixel.
const Camera kOnVendor{1, {20}, {490, -160, 280, 170}};

std::string lossless_picture(const Chip& chip, const Subject& subject, const Camera& camera) {
  const PixelRect& rect = camera.viewport;
  const Region region{rect.x, rect.y, static_cast<uint32_t>(rect.width), static_cast<uint32_t>(rect.height)};
  const auto canvas = chip.renderer->make_canvas(region.width_px, region.height_px, PixelFormat::kRgbx);
  canvas->draw({subject.top_cell, camera.grid.dbu_per_px, camera.grid.orientation}, style_of(chip, subject),
               Quality::kSettled, {&region, 1});
  return encode_lossless(rgbx_pixels(*canvas, region));
}

wire::ClientMessage show_of(const Comparer& viewer, const std::vector<bool>& rows) {
  wire::ClientMessage message;
  message.mutable_show()->set_generation(1);
  message.mutable_show()->set_revision(viewer.revision);
  for (const bool visible : rows) message.mutable_show()->add_row_visible(visible);
  return message;
}

TEST_F(Compare, FindsWhatChangedInTheLastReload) {
  Comparer owner(server, Role::kOwner);
  EXPECT_THAT(owner.sides().why_no_previous(), HasSubstr("not been reloaded"));
  EXPECT_EQ(owner.refusal_of(owner.request_for(comparison_with("previous"))), CallError::kInvalid);
  reload();
  owner.watch_next_revision();
  server.reload(new_run(), sha256_of('b'));  // As when only a style file has changed.
  owner.watch_next_revision();

  const wire::ComparisonNews news = owner.compare("previous");
  EXPECT_EQ(news.side().id(), sha256_of('a'));
  EXPECT_THAT(layers_of(news), ElementsAre("1/0 +1 -0", "2/0 +0.04 -0.04"));
  std::set<std::string> names;
  for (const wire::CellDifference& cell : news.result().cells()) names.insert(cell.name());
  for (const wire::LabelDifference& label : news.result().labels())
    names.insert((label.added() ? "+" : "-") + label.text());
  EXPECT_THAT(names, ElementsAre("+secret_new", "-secret_old", "secret", "vendor"));

  server.reload(old_run(), sha256_of('c'));
  owner.watch_next_revision();
  EXPECT_EQ(owner.marker_sets().sets_size(), 0);
  EXPECT_THAT(layers_of(owner.compare("previous")), ElementsAre("1/0 +0 -1", "2/0 +0.04 -0.04"));
  EXPECT_EQ(owner.refusal_of(owner.request_for(comparison_with(sha256_of('a')))), CallError::kInvalid);
  EXPECT_THAT(owner.complaint, HasSubstr("no longer kept"));
}

TEST_F(Compare, AddedAndRemovedAreDrawnEachInItsColour) {
  reload();
  Comparer owner(server, Role::kOwner);
  const wire::ComparisonResult result = owner.compare("previous").result();
  wire::ClientMessage message = show_of(owner, {true, true});
  for (const auto& [id, color] : {std::pair(result.added(), 0x0000ff), {result.removed(), 0xff0000}}) {
    auto& highlight = *message.mutable_show()->add_highlights();
    highlight.set_id(id);
    highlight.set_color(color);
  }
  owner.send(message);
  owner.settle(kOnVendor);
  const std::vector<uint8_t> pixels = owner.lossless_pixels(kOnVendor);
  const auto red_over_blue = [&](int64_t x_nm) {
    const PixelRect& rect = kOnVendor.viewport;
    const int64_t at = 4 * ((-1100 / 20 - rect.y) * rect.width + x_nm / 20 - rect.x);
    return pixels.at(at) - pixels.at(at + 2);
  };
  EXPECT_GT(red_over_blue(11'100), 80);
  EXPECT_LT(red_over_blue(13'100), -80);
  EXPECT_LT(std::abs(red_over_blue(12'100)), 40);
}

TEST_F(Compare, TheOtherSideIsDrawnInTheCallersStyleWhereItLies) {
  reload();
  Comparer owner(server, Role::kOwner);
  EXPECT_EQ(owner.refusal_of(picture_of(kOnVendor)), CallError::kStale);
  owner.compare("previous");
  wire::ClientMessage message = show_of(owner, {false, true});
  message.mutable_show()->set_light(true);
  owner.send(message);
  const Subject subject{.row_visible = {false, true}, .theme = Theme::kLight};
  const std::string before = lossless_picture(old_run(), subject, kOnVendor);
  EXPECT_NE(before, lossless_picture(new_run(), subject, kOnVendor));
  EXPECT_EQ(owner.call<wire::OtherPicture>(picture_of(kOnVendor)).image(), before);

  // A block in another unit, against its copy, under a camera that is turned and whose pixels do not divide the offset.
  LayoutBuilder builder(2);
  builder.add_rect(kTop, 1, {6000, 2000, 6400, 2400});
  builder.add_rect(kTop, 0, {0, 0, 10'000, 6000});
  Layout block = builder.finish();
  block.dbu_um = 0.0005;
  write_gds(block, folder.path() / "block.gds");
  wire::Comparison comparison = comparison_with(owner.adopt("block.gds"));
  comparison.mutable_offset()->set_x(10);
  EXPECT_THAT(layers_of(owner.compare(comparison)), ElementsAre("1/0 +9 -0"));
  comparison.set_within_a(true);
  EXPECT_THAT(layers_of(owner.compare(comparison)), ElementsAre());
  const Camera turned{1, {32, 1}, {-60, -440, 50, 60}};
  const std::string copy = lossless_picture(new_run(), subject, turned);
  EXPECT_NE(copy, lossless_picture(new_run(), {.row_visible = {false, false}, .theme = Theme::kLight}, turned));
  EXPECT_EQ(owner.call<wire::OtherPicture>(picture_of(turned)).image(), copy);
  EXPECT_EQ(owner.refusal_of(picture_of({1, {20}, {0, 0, 5000, 5000}})), CallError::kInvalid);
}

TEST_F(Compare, TakesCellsLayersAndATolerance) {
  reload();
  Comparer owner(server, Role::kOwner);
  wire::Comparison comparison = comparison_with("previous");
  comparison.set_tolerance_um(0.3);
  EXPECT_THAT(layers_of(owner.compare(comparison)), ElementsAre("1/0 +1 -0"));
  comparison.set_tolerance_um(0);
  comparison.add_layers()->set_layer(2);
  EXPECT_THAT(layers_of(owner.compare(comparison)), ElementsAre("2/0 +0.04 -0.04"));
  comparison = comparison_with("self");
  comparison.set_top_a("secret");
  comparison.set_top_b("vendor");
  EXPECT_THAT(layers_of(owner.compare(comparison)), ElementsAre("1/0 +10 -0", "2/0 +0.04 -0"));
  comparison.set_tolerance_um(std::nan(""));
  EXPECT_EQ(owner.refusal_of(owner.request_for(comparison)), CallError::kInvalid);
  EXPECT_EQ(owner.marker_sets().sets_size(), 0);
}

TEST_F(Compare, FilesBesideTheLayoutStayUnknownUnlessTheirFolderIsOffered) {
  LocalServer plain{{.lobby = {.reading = server.lobby.options().reading}}};
  plain.lobby.open(new_run(), {x264_row()});
  const wire::OtherSides listed = Comparer(plain, Role::kOwner).sides();
  ASSERT_EQ(listed.sides_size(), 1);
  EXPECT_EQ(listed.sides(0).name(), "This layout");
}

TEST_F(Compare, OwnersPickFilesBesideTheLayoutAndHearWhenOneChanges) {
  reload();
  folder.write("notes.txt", "");
  std::filesystem::create_directory(folder.path() / "runs.gds");
  std::filesystem::copy(folder.path() / "old.gds", folder.path() / "OLDER.GDS.GZ");
  Comparer owner(server, Role::kOwner);
  std::set<std::string> names;
  const wire::OtherSides listed = owner.sides();
  for (const wire::OtherSide& side : listed.sides()) names.insert(side.name());
  EXPECT_THAT(names, ElementsAre("Before the last reload", "OLDER.GDS.GZ", "This layout", "old.gds"));
  EXPECT_EQ(owner.refusal_of(owner.request_for(comparison_with(folder.path() / "old.gds"))), CallError::kForbidden);

  const std::string id = owner.adopt("old.gds");
  EXPECT_THAT(layers_of(owner.compare(id)), ElementsAre("1/0 +1 -0", "2/0 +0.04 -0.04"));
  write_gds(new_run().layout, folder.path() / "next");
  std::filesystem::rename(folder.path() / "next", folder.path() / "old.gds");
  EXPECT_TRUE(owner.next_event<wire::ComparisonNews>().outdated());
  EXPECT_THAT(layers_of(owner.compare(id)), ElementsAre());
}

TEST_F(Compare, AFileThatIsReplacedWhileItIsReadIsReadAgainButNotForever) {
  const Side side{.kind = Side::Kind::kBeside, .id = "old", .path = folder.path() / "old.gds"};
  const auto read_while_replacing = [&](int times) {
    std::mutex mutex;
    const Progress replace = [&](std::string_view /*stage*/, double /*fraction*/) {
      const std::scoped_lock lock(mutex);
      if (times-- <= 0) return;
      write_gds(new_run().layout, folder.path() / "next");
      std::filesystem::rename(folder.path() / "next", side.path);
    };
    return SideStore(server.lobby.residents(), {}).open(side, {}, replace);
  };
  const std::shared_ptr<const Chip> chip = read_while_replacing(1);
  EXPECT_EQ(chip->layout.cells[chip->layout.find_cell("secret").value()].texts.at(0).text, "secret_new");
  EXPECT_THAT([&] { read_while_replacing(1'000'000); },
              testing::ThrowsMessage<InputError>(testing::StartsWith("old.gds kept changing")));
}

TEST_F(Compare, BadInputIsExplainedWithoutTheServersPaths) {
  folder.write("cut.gds", contents_of(folder.path() / "old.gds").substr(0, 200));
  LayoutBuilder builder;
  for (const char* name : {"left", "right"}) builder.add_rect(builder.add_cell(name), 0, {0, 0, 10, 10});
  Layout two_tops = builder.finish();
  two_tops.cells[kTop].name = "blank";
  write_gds(two_tops, folder.path() / "two.gds");
  Comparer owner(server, Role::kOwner);
  const std::string cut = owner.compare(owner.adopt("cut.gds")).failure();
  EXPECT_TRUE(cut.starts_with("cut.gds: byte")) << cut;
  const std::string id = owner.adopt("two.gds");
  EXPECT_THAT(owner.compare(id).failure(),
              AllOf(HasSubstr("do not correspond"), HasSubstr("\"left\""), HasSubstr("in the settings")));
  std::filesystem::remove(folder.path() / "two.gds");
  EXPECT_EQ(owner.refusal_of(owner.request_for(comparison_with(id))), CallError::kInvalid);
  EXPECT_THAT(owner.complaint, HasSubstr("moved or deleted"));
}

TEST_F(Compare, AWaiverReachesAllWhoCompareWithThatSideAndOutlastsAReload) {
  reload();
  Comparer first(server, Role::kOwner);
  Comparer second(server, Role::kOwner);
  const std::string id = first.adopt("old.gds");
  first.compare(id);
  EXPECT_EQ(second.marker_sets().sets_size(), 0);
  second.compare(id);
  const wire::FoundMarker marker = first.next_marker();
  EXPECT_EQ(marker.total(), 3);
  EXPECT_EQ(marker.shape().difference(), wire::MarkerShape::ADDED);
  wire::DecideMarkersRequest waiver;
  waiver.set_decision(wire::DecideMarkersRequest::WAIVE);
  *waiver.mutable_target() = marker.shape().id();
  waiver.set_reason("Meant");
  first.call<wire::MarkersDecided>(waiver);
  EXPECT_EQ(second.next_marker().waiver().reason(), "Meant");
  second.compare("previous");
  EXPECT_EQ(second.marker_sets().sets(0).waived(), 0);

  server.reload(new_run(), sha256_of('c'));
  Comparer later(server, Role::kOwner);
  wire::Comparison comparison = comparison_with(id);
  comparison.set_tolerance_um(0.001);
  later.compare(comparison);
  EXPECT_EQ(later.next_marker().waiver().reason(), "Meant");
  later.call<wire::CompareAccepted>(wire::CompareRequest());
  EXPECT_EQ(later.marker_sets().sets_size(), 0);
}

TEST_F(Compare, ALatecomerIsOfferedTheLastReloadAndGivenAFinishedComparisonAtOnce) {
  reload();
  Comparer first(server, Role::kOwner);
  const std::vector<std::string> layers = layers_of(first.compare("previous"));

  Comparer latecomer(server, Role::kOwner);
  const wire::OtherSide offered = latecomer.sides().sides(0);
  EXPECT_EQ(offered.kind(), wire::OtherSide::PREVIOUS);
  latecomer.call<wire::CompareAccepted>(latecomer.request_for(comparison_with(offered.id())));
  EXPECT_EQ(layers_of(latecomer.next_event<wire::ComparisonNews>()), layers);
}

TEST_F(Compare, OneLinkHasThreeAtOnceAndThoseWhoAskForTheSameShareOne) {
  const std::string credential = server.credential_for(Role::kViewer);
  std::deque<Comparer> tabs;
  const auto ask = [&](double tolerance_um) {
    wire::Comparison comparison = comparison_with("self");
    comparison.set_tolerance_um(tolerance_um);
    Comparer& tab = tabs.emplace_back(server, credential);
    return tab.refusal_of(tab.request_for(comparison));
  };
  for (const double tolerance_um : {1, 2, 3, 3}) EXPECT_EQ(ask(tolerance_um), std::nullopt);
  EXPECT_EQ(ask(4), CallError::kUnavailable);
  EXPECT_TRUE(Comparer(server, Role::kOwner).compare("self").has_result());
  tabs.front().call<wire::CompareAccepted>(wire::CompareRequest());
  EXPECT_EQ(ask(4), std::nullopt);
}

TEST(CompareMemory, SaysSoWhenThePreviousVersionCouldNotBeKept) {
  const Limits limits{.max_memory_mb = 1 + (2 * test_chip().renderer->scene_bytes() >> 20)};
  LocalServer server({.lobby = {.residents = std::make_shared<Residents>(Residents::Options{limits})}});
  const auto copy = [] { return std::shared_ptr<const Chip>(make_chip(test_chip().layout)); };
  server.lobby.open(copy(), known_hash(sha256_of('a')), {x264_row()});
  const std::weak_ptr<const Chip> old = server.lobby.room().revision()->chip;
  server.lobby.reload(copy(), sha256_of('b'));
  EXPECT_THAT(Comparer(server, Role::kOwner).sides().why_no_previous(), HasSubstr("too little memory"));
  EXPECT_TRUE(eventually([&] { return old.expired(); }));
}

TEST_F(Compare, EveryChipThatIsKeptForComparingGivesWayToAReload) {
  reload();
  Comparer owner(server, Role::kOwner);
  owner.compare(owner.adopt("old.gds"));
  EXPECT_TRUE(server.lobby.other_sides().give_way());
  EXPECT_THAT(owner.next_event<wire::ComparisonNews>().failure(), HasSubstr("make room"));
  EXPECT_THAT(owner.sides().why_no_previous(), HasSubstr("make room"));
  EXPECT_EQ(owner.marker_sets().sets_size(), 0);
  EXPECT_FALSE(server.lobby.other_sides().give_way());
}

TEST_F(Commands, ServeRefusesToCompareWithNoFileOrItsOwn) {
  const Arguments serve = {file_, "--device", "cpu", "--listen", "127.0.0.1:0", "--compare"};
  for (const auto& [other, cause] :
       {std::pair<std::string, std::string>(file_, "another file"), {file_ + "x", "no such file"}}) {
    Arguments arguments = serve;
    arguments.push_back(other);
    EXPECT_TRUE(refuses(arguments, cause));
  }
}

}  // namespace
}  // namespace diecast
