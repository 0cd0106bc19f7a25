#include <gmock/gmock.h>

#include <future>

#include "layout/demo/demo_chip.h"
#include "layout/demo/gds_writer.h"
#include "layout/error.h"
#include "protocol/reload.pb.h"
#include "server/bench/local_library.h"
#include "server/catalogue/layout_ids.h"
#include "tests/server/guests.h"
#include "tests/support/files.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

struct OpenRooms : testing::Test {
  OpenRooms() {
    write_gds(test_chip().layout, folder.path() / "a.gds");
    for (const char* name : {"b.gds", "c.gds"}) fs::copy_file(folder.path() / "a.gds", folder.path() / name);
  }

  void start(Rooms::Options rooms = {}, const std::function<void(Site&)>& furnish = {}) {
    rooms.encoders = only_x264();
    library.emplace(LocalLibrary::Options{{.places = {folder.path()}}, std::move(rooms), furnish});
  }

  std::unique_ptr<TestViewer> knock(const std::string& name) {
    const std::string id = library->id_of(name);
    return std::make_unique<TestViewer>(library->endpoint, id, library->owner_of(id));
  }

  std::unique_ptr<TestViewer> enter(const std::string& name) {
    std::unique_ptr<TestViewer> viewer = knock(name);
    viewer->until(wire::ServerMessage::kLayout);
    return viewer;
  }

  /// Returns once the server has noticed.
  void visit(const std::string& name) {
    const size_t before = library->rooms.viewer_count();
    enter(name);
    ASSERT_TRUE(eventually([&] { return library->rooms.viewer_count() == before; }));
  }

  std::string failure_of(const std::string& name) {
    return knock(name)->until(wire::ServerMessage::kLoadFailed).load_failed().message();
  }

  bool is_open(const std::string& name) { return library->rooms.is_open(library->id_of(name)); }

  /// Room for so many copies of `file`.
  static std::shared_ptr<Residents> budget_for(const fs::path& file, double copies, DeviceChoice device) {
    Residents measure;
    const std::shared_ptr<const Chip> chip = measure.open({.file = file}, {});
    const auto megabytes = [&](uint64_t bytes) { return static_cast<uint64_t>(copies * bytes) >> 20; };
    return std::make_shared<Residents>(
        device == DeviceChoice::kCpu ? Residents::Options{{.max_memory_mb = megabytes(measure.usage().host_bytes)}}
                                     : Residents::Options{{}, device, megabytes(chip->renderer->scene_bytes())});
  }

  /// Large enough for budgets in whole megabytes.
  void enlarge_layouts() {
    write_gds(make_demo_chip(0.3), folder.path() / "a.gds");
    for (const char* name : {"b.gds", "c.gds"}) {
      fs::copy_file(folder.path() / "a.gds", folder.path() / name, fs::copy_options::overwrite_existing);
    }
  }

  ScratchFolder folder;
  std::optional<LocalLibrary> library;
};

TEST_F(OpenRooms, ALayoutIsLoadedOnceHoweverManyAskAndNeverForAStranger) {
  start();
  const std::string owner_of_b = library->owner_of(library->id_of("b.gds"));
  for (const std::string& credential : {std::string(32, '0'), owner_of_b}) {
    EXPECT_EQ(TestViewer(library->endpoint, library->id_of("a.gds"), credential).closure().code,
              wire::CLOSE_CODE_UNAUTHORIZED);
  }
  EXPECT_TRUE(library->rooms.lobbies().empty());

  std::vector<std::unique_ptr<TestViewer>> viewers(8);
  for (auto& viewer : viewers) viewer = knock("a.gds");
  for (auto& viewer : viewers) EXPECT_EQ(viewer->until(wire::ServerMessage::kLayout).layout().name(), "a.gds");
  EXPECT_TRUE(eventually([&] { return library->rooms.counts().loaded > 0; }));
  EXPECT_EQ(library->rooms.counts().loaded, 1);
  EXPECT_EQ(library->rooms.lobbies().size(), 1);
}

TEST_F(OpenRooms, OneThatLoadsShowsProgressAndHoldsNobodyElseUp) {
  std::atomic<bool> holding = false;
  start({}, [&](Site& site) { site.rooms.on_progress = [&] { holding.wait(true); }; });
  const auto viewer = enter("a.gds");
  holding = true;
  const auto waiter = knock("b.gds");
  EXPECT_EQ(waiter->until(wire::ServerMessage::kLoading).loading().name(), "b.gds");
  viewer->settle(test_camera(1));
  enter("a.gds")->settle(test_camera(1));
  holding = false;
  holding.notify_all();
  waiter->until(wire::ServerMessage::kLayout);
}

TEST_F(OpenRooms, TheLongestIdleLeavesWhenMemoryIsNeededAndThoseInUseNever) {
  enlarge_layouts();
  start({.residents = budget_for(folder.path() / "a.gds", 2.8, DeviceChoice::kCpu)});
  const auto viewer = enter("a.gds");
  visit("b.gds");
  const auto other = enter("c.gds");
  EXPECT_TRUE(is_open("a.gds"));
  EXPECT_FALSE(is_open("b.gds"));
  const Residents::Usage usage = library->rooms.residents().usage();
  EXPECT_LE(usage.host_bytes, usage.host_budget_bytes);

  EXPECT_THAT(failure_of("b.gds"), HasSubstr("--max-memory"));
  viewer->settle(test_camera(1));
  other->settle(test_camera(1));
}

TEST_F(OpenRooms, TheGpuHasABudgetOfItsOwnPastWhichTheCpuDraws) {
  enlarge_layouts();
  const ChipOptions file{.file = folder.path() / "a.gds"};
  const std::shared_ptr<Residents> residents = budget_for(file.file, 1.7, DeviceChoice::kVulkan);
  std::shared_ptr<const Chip> idle = residents->open(file, {});
  const std::weak_ptr<const Chip> first = idle;
  residents->set_evictor([&] { return std::exchange(idle, nullptr) != nullptr; });

  const std::shared_ptr<const Chip> second = residents->open(file, {});
  EXPECT_TRUE(first.expired());
  EXPECT_THAT(second->renderer->device_name(), Not(HasSubstr("CPU")));
  EXPECT_THAT(residents->open(file, {})->renderer->device_notice(), HasSubstr("CPU, because the GPU has no room"));
  EXPECT_LE(residents->usage().gpu_bytes, residents->usage().gpu_budget_bytes);
}

TEST_F(OpenRooms, AnIdleRoomLeavesWithAllItsMemoryUnlessItIsPinned) {
  start({.idle_life = 30ms});
  wire::PinRevisionRequest pin;
  pin.set_pinned(true);
  enter("a.gds")->call<wire::FreshnessSent>(pin);
  const uint64_t bytes_of_one = library->rooms.residents().usage().host_bytes;
  enter("b.gds");
  EXPECT_TRUE(eventually([&] { return library->rooms.residents().usage().host_bytes == bytes_of_one; }));
  EXPECT_FALSE(is_open("b.gds"));
  EXPECT_TRUE(is_open("a.gds"));
  enter("b.gds")->settle(test_camera(1));
}

TEST_F(OpenRooms, ACorruptLayoutFailsAloneAndOpensOnceItIsMended) {
  const std::string whole = contents_of(folder.path() / "b.gds");
  folder.write("b.gds", whole.substr(0, whole.size() / 2));
  start();
  const auto viewer = enter("a.gds");
  EXPECT_THAT(failure_of("b.gds"), AllOf(testing::StartsWith("b.gds: "), Not(HasSubstr("/"))));
  viewer->settle(test_camera(1));
  folder.write("b.gds", whole);
  enter("b.gds");
}

TEST_F(OpenRooms, ALinkPutInALayoutsPlaceIsNotFollowedEvenToAnotherServedOne) {
  write_gds(make_demo_chip(0.02), folder.path() / "secret.gds");
  start({.reload_period = 20ms});
  const auto viewer = enter("a.gds");
  fs::create_symlink(folder.path() / "secret.gds", folder.path() / "link");
  fs::rename(folder.path() / "link", folder.path() / "a.gds");
  wire::Freshness news;
  while (news.state() != wire::Freshness::STATE_FAILED) news = viewer->next_event<wire::Freshness>();
  EXPECT_THAT(news.detail(), HasSubstr("a symbolic link has taken its place"));
  EXPECT_EQ(viewer->revision, 0);
}

TEST_F(OpenRooms, OneThatAnotherServerHasDeletedSendsItsViewersAwayAndIsNotReused) {
  start();
  const std::string id = library->id_of("a.gds");
  const std::shared_ptr<Lobby> lobby = library->rooms.open(id);
  const auto viewer = enter("a.gds");
  retire_layout_id(library->access.database(), library->catalogue.find(id).value().path);
  EXPECT_EQ(viewer->closure().code, wire::CLOSE_CODE_UNKNOWN_LAYOUT);
  EXPECT_NE(library->rooms.open(id), lobby);
}

TEST(SpareMemory, IsNotTakenForNoneWhileALoadHasClaimedItAll) {
  constexpr uint64_t kBudgetMb = 16;
  Residents residents({{.max_memory_mb = kBudgetMb}});
  residents.set_evictor([] { return false; });
  std::future<Limits> spare;
  const auto give_up = [&](const Limits& /*limits*/, const SharedDevice& /*device*/) -> std::shared_ptr<const Chip> {
    spare = std::async(std::launch::async, &Residents::limits_for_another, &residents);
    spare.wait_for(100ms);
    throw InputError("it is corrupt");
  };
  EXPECT_THROW(residents.admit(uint64_t{1} << 30, {}, give_up), InputError);
  EXPECT_EQ(memory_limit_bytes(spare.get()), kBudgetMb << 20);
}

TEST_F(OpenRooms, WantOfMemoryIsKnownByItsTypeAndNotByItsWords) {
  const auto wants_memory = [](const fs::path& file, const Limits& limits) {
    try {
      open_chip({.file = file, .device = "cpu", .limits = limits});
    } catch (const InputError& error) {
      return is_for_want_of_memory(error);
    }
    throw std::logic_error("it has opened");
  };
  EXPECT_FALSE(wants_memory(folder.write("not enough memory.gds", "Corrupt"), {}));
  Layout labelled = test_chip().layout;
  labelled.cells[0].texts.resize(500'000, {.text = "pin"});
  const fs::path file = folder.path() / "labelled.gds";
  write_gds(labelled, file);
  const uint64_t megabytes = layout_bytes(labelled) >> 20;
  EXPECT_TRUE(wants_memory(file, {.max_memory_mb = megabytes / 2}));
  EXPECT_TRUE(wants_memory(file, {.max_memory_mb = megabytes * 7 / 5}));  // All fits but the queries' index.
}

TEST_F(OpenRooms, AChipIsFreedOnceItsLastUserLetsGo) {
  Residents residents;
  std::shared_ptr<const Chip> chip = residents.open({.file = folder.path() / "a.gds"}, {});
  const uint64_t bytes = residents.usage().host_bytes;
  std::shared_ptr<const Chip> again = residents.add(chip);
  chip.reset();
  residents.limits_for_another();
  EXPECT_EQ(residents.usage().host_bytes, bytes);
  again.reset();
  EXPECT_TRUE(eventually([&] { return residents.usage().host_bytes == 0; }));
}

TEST_F(OpenRooms, AFullLibraryTurnsAwayAllButOwners) {
  start({.max_total_viewers = 1});
  const auto viewer = enter("a.gds");
  const std::string id = library->id_of("b.gds");
  const std::string code = library->access.links().make(id, {}).code;
  const std::string guest = fetch(library->endpoint, {"POST", "/api/credential", {}, code}).body;
  EXPECT_EQ(TestViewer(library->endpoint, id, guest).closure().code, wire::CLOSE_CODE_FULL);
  EXPECT_FALSE(is_open("b.gds"));
  enter("b.gds");
}

}  // namespace
}  // namespace diecast
