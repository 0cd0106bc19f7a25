#include <gmock/gmock.h>

#include "layout/demo/gds_writer.h"
#include "protocol/reload.pb.h"
#include "server/access/token.h"
#include "server/chip/model_bytes.h"
#include "server/lobby/reloader.h"
#include "tests/server/guests.h"
#include "tests/support/files.h"
#include "tests/support/layout_builder.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Files of every width have the same size.
void write_bar(const fs::path& file, int32_t width_dbu) {
  LayoutBuilder builder;
  builder.add_rect(kTop, 0, {0, 0, width_dbu, 500});
  write_gds(builder.finish(), file);
}

/// The next event with that state.
wire::Freshness await(Entrant& viewer, wire::Freshness::State state) {
  wire::Freshness event;
  while (event.state() != state) event = viewer.next_event<wire::Freshness>();
  return event;
}

struct Reload : testing::Test {
  void start(const Limits& limits = {}, std::chrono::milliseconds period = std::chrono::milliseconds(20)) {
    if (!fs::exists(file)) write_bar(file, 1000);
    server.emplace(
        LocalServer::Options{.lobby = {.residents = std::make_shared<Residents>(Residents::Options{limits})}});
    reloader.emplace(server->lobby, Reloader::Options{.chip = {.file = file, .device = "cpu"}, .period = period});
    reloader->open({}, {x264_row()});
    owner.emplace(*server, server->credential);
    first_sha256 = shown()->sha256.get();
  }

  std::shared_ptr<const Revision> shown() { return server->lobby.room().revision(); }

  /// Of the next revision that the owner is told of.
  double next_width_dbu() { return owner->until(wire::ServerMessage::kLayout).layout().top_cells(0).bounds_dbu().x1(); }

  void pin(bool pinned) {
    wire::PinRevisionRequest request;
    request.set_pinned(pinned);
    owner->call<wire::FreshnessSent>(request);
  }

  ScratchFolder folder;
  const fs::path file = folder.path() / "chip.gds";
  std::optional<LocalServer> server;
  std::optional<Reloader> reloader;
  std::optional<Entrant> owner;
  std::string first_sha256;
};

TEST_F(Reload, FollowsAFileThatIsOverwrittenReplacedOrDeletedAndWrittenAgain) {
  start();
  EXPECT_EQ(first_sha256, hash_of_token(contents_of(file)));
  write_bar(folder.path() / "new", 2000);
  folder.write("chip.gds", contents_of(folder.path() / "new"));
  EXPECT_EQ(next_width_dbu(), 2000);

  write_bar(folder.path() / "new", 3000);
  fs::last_write_time(folder.path() / "new", fs::last_write_time(file));
  fs::rename(folder.path() / "new", file);
  EXPECT_EQ(next_width_dbu(), 3000);

  owner->messages_before_pong();
  owner->events.clear();
  fs::remove(file);
  EXPECT_THAT(await(*owner, wire::Freshness::STATE_FAILED).detail(), HasSubstr("No such file"));
  write_bar(file, 4000);
  EXPECT_EQ(next_width_dbu(), 4000);
  EXPECT_EQ(shown()->sha256.get(), hash_of_token(contents_of(file)));
}

TEST_F(Reload, NeedsNoLookToFindAFileThatWasClosedOrMovedIntoPlace) {
  start({}, std::chrono::hours(1));
  write_bar(folder.path() / "new", 2000);
  folder.write("chip.gds", contents_of(folder.path() / "new"));
  EXPECT_EQ(next_width_dbu(), 2000);
  write_bar(folder.path() / "new", 3000);
  fs::rename(folder.path() / "new", file);
  EXPECT_EQ(next_width_dbu(), 3000);
}

TEST_F(Reload, NoPartOfAFileThatIsWrittenInStagesBecomesARevision) {
  start();
  write_bar(folder.path() / "new", 2000);
  const std::string whole = contents_of(folder.path() / "new");
  for (const size_t missing : {whole.size(), size_t{8}, size_t{4}}) {  // Empty; without ENDSTR; without ENDLIB.
    folder.write("chip.gds", whole.substr(0, whole.size() - missing));
    EXPECT_TRUE(eventually([&] { return !server->lobby.freshness().is_behind(file); }));
    EXPECT_NE(server->lobby.freshness().failure(), "");
    EXPECT_EQ(shown()->number, 0);
  }
  folder.write("chip.gds", whole);
  EXPECT_EQ(next_width_dbu(), 2000);
}

TEST_F(Reload, FollowsASymbolicLinkToAFolderThatIsPointedElsewhere) {
  for (const int run : {1, 2}) {
    fs::create_directory(folder.path() / std::to_string(run));
    write_bar(folder.path() / std::to_string(run) / "out.gds", 1000 * run);
  }
  fs::create_symlink("1", folder.path() / "latest");
  fs::create_symlink("latest/out.gds", file);
  start();
  fs::create_symlink("2", folder.path() / "next");
  fs::rename(folder.path() / "next", folder.path() / "latest");
  EXPECT_EQ(next_width_dbu(), 2000);
}

TEST_F(Reload, TakesUpAStyleBesideTheFileAndKeepsLinksForThisRevisionOpen) {
  start();
  Entrant guest(*server, server->credential_for({.sha256 = first_sha256}));
  for (const std::string name : {"first", "other"}) {
    folder.write("draft", "<layer-properties><properties><name>" + name +
                              "</name><source>1/0@1</source></properties></layer-properties>");
    fs::rename(folder.path() / "draft", folder.path() / "chip.lyp");
    EXPECT_EQ(guest.until(wire::ServerMessage::kLayout).layout().rows(0).name(), name);
  }
}

TEST_F(Reload, ABrokenFileLeavesTheOldPictureAndTheSameContentAgainIsNoNewRevision) {
  start();
  Entrant vendor(*server, server->credential_for(Role::kViewer, {"top"}));
  const std::string whole = contents_of(file);
  fs::resize_file(file, whole.size() - 30);
  const std::string why = await(*owner, wire::Freshness::STATE_FAILED).detail();
  EXPECT_TRUE(why.starts_with("chip.gds: byte")) << why;
  EXPECT_EQ(await(vendor, wire::Freshness::STATE_FAILED).detail(), "");
  owner->settle({1, {10}, {0, -50, 100, 50}});

  folder.write("chip.gds", whole);
  await(*owner, wire::Freshness::STATE_CURRENT);
  EXPECT_EQ(shown()->number, 0);
}

TEST_F(Reload, AFileThatDoesNotFitBesideTheOldOneSaysSo) {
  write_gds(test_chip().layout, file);
  const uint64_t bytes_of_one = model_bytes(test_chip().layout) + test_chip().renderer->scene_bytes();
  start({.max_memory_mb = 1024, .held_bytes = (1 << 30) - (bytes_of_one * 3 / 2)});
  Layout next = test_chip().layout;
  next.cells[0].name += "_2";
  write_gds(next, folder.path() / "new");
  fs::rename(folder.path() / "new", file);
  EXPECT_THAT(await(*owner, wire::Freshness::STATE_FAILED).detail(), HasSubstr("memory"));
  EXPECT_EQ(shown()->number, 0);
}

TEST_F(Reload, APinHoldsTheRevisionThroughAReconnectionUntilItIsLifted) {
  start();
  pin(true);
  write_bar(file, 2000);
  await(*owner, wire::Freshness::STATE_WAITING);
  owner.emplace(*server, server->credential);
  owner->call<wire::FreshnessSent>(wire::FreshnessRequest());
  EXPECT_TRUE(await(*owner, wire::Freshness::STATE_WAITING).pinned());
  EXPECT_EQ(owner->info.revision(), 0);
  EXPECT_TRUE(server->lobby.room().file_is_ahead);
  pin(false);
  EXPECT_TRUE(eventually([&] { return shown()->number == 1 && !server->lobby.room().file_is_ahead; }));
}

TEST_F(Reload, KeepsTheCameraDrawsOnlyWhatThePageThenAsksForAndFreesTheRevisionBeforeLast) {
  start();
  const Camera camera{1, {10}, {0, -50, 300, 50}};
  owner->settle(camera);
  const std::vector<uint8_t> before = owner->lossless_pixels(camera);
  const uint32_t last_id = owner->frames.back().id();
  const std::weak_ptr<const Chip> old = shown()->chip;
  write_bar(file, 2000);
  next_width_dbu();
  owner->frames.clear();

  wire::ClientMessage message;
  message.mutable_show()->set_generation(1);
  message.mutable_show()->set_revision(owner->revision);
  message.mutable_show()->add_row_visible(true);
  owner->send(message);
  EXPECT_EQ(owner->until(wire::ServerMessage::kComplete).complete().generation(), 1);
  EXPECT_EQ(owner->frames.at(0).generation(), 1);
  EXPECT_GT(owner->frames.at(0).id(), last_id);
  EXPECT_FALSE(owner->lossless_pixels(camera) == before);

  write_bar(file, 3000);
  EXPECT_TRUE(eventually([&] { return old.expired(); }));
}

TEST(FileVersion, HashesWhatItOpenedOrNothing) {
  const ScratchFolder folder;
  const FileVersion replaced(folder.write("a", "abc"));
  fs::rename(folder.write("b", "other"), folder.path() / "a");
  EXPECT_EQ(replaced.sha256(), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const FileVersion overwritten(folder.path() / "a");
  folder.write("a", "something else");
  EXPECT_EQ(overwritten.sha256(), "");
  EXPECT_EQ(FileVersion(folder.path() / "none").sha256(), "");
}

}  // namespace
}  // namespace diecast
