#include "tests/cluster/rig/cluster.h"

#include <gmock/gmock.h>

#include <csignal>

#include "protocol/library.pb.h"
#include "tests/cluster/rig/steady_reviewer.h"
#include "tests/server/reviewer.h"

namespace diecast {
namespace {

using testing::HasSubstr;

struct ThreeServers : testing::Test {
  /// However busy the machine is, the proxy must give up only the servers that a test stops.
  explicit ThreeServers(size_t layouts = 1)
      : cluster({.layouts = layouts, .proxy_variables = {"PROXY_CHECK_TIMEOUT=60s"}}) {}
  ~ThreeServers() override {
    if (HasFailure()) std::cerr << cluster.logs();
  }

  std::unique_ptr<Reviewer> enter(const Holder& holder, const Endpoint& endpoint) {
    return std::make_unique<Reviewer>(endpoint, layout_id, holder.credential);
  }
  std::unique_ptr<Reviewer> enter(const Holder& holder) { return enter(holder, cluster.endpoint); }

  static wire::NoteChange remark(const std::string& text) {
    return comment(text, test_chip().layout.cells[test_chip().top.value()].name);
  }

  static wire::RevokeLinkRequest revocation(const Holder& guest) {
    wire::RevokeLinkRequest request;
    request.set_link_id(guest.link_id);
    return request;
  }

  void start_reviewers() {
    while (reviewers.size() < 3) reviewers.emplace_back(cluster.endpoint, layout_id, cluster.owner.credential);
    await_reviewers(0);
  }

  void await_reviewers(size_t entries) const {
    for (const SteadyReviewer& reviewer : reviewers) reviewer.await_return(entries);
  }

  size_t lost() { return lost_comments(reviewers, cluster.endpoint, layout_id, cluster.owner.credential); }

  Cluster cluster;
  const std::string layout_id = cluster.layout_ids.at(0);
  std::deque<SteadyReviewer> reviewers;
};

struct ThreeServersOfALibrary : ThreeServers {
  ThreeServersOfALibrary() : ThreeServers(4) {}

  /// How many visitors the server lists in each layout that it calls loaded.
  std::vector<uint32_t> visitors_listed_by(const LibraryServer& server) {
    wire::LayoutList list;
    list.ParseFromString(cluster.owner.ask(server.endpoint, "GET", "/api/layouts").body);
    std::vector<uint32_t> counts;
    for (const wire::LayoutList::Entry& layout : list.layouts()) {
      if (layout.loaded()) counts.push_back(layout.visitor_count());
    }
    return counts;
  }
};

TEST_F(ThreeServersOfALibrary, EachLayoutIsResidentOnceAndEveryServerKnowsWhoIsThere) {
  std::deque<Reviewer> people;
  for (const std::string& id : cluster.layout_ids) {
    Reviewer& owner = people.emplace_back(cluster.endpoint, id, cluster.owner.credential);
    people.emplace_back(cluster.endpoint, id, cluster.owner.credential);  // In a second tab.
    people.emplace_back(cluster.endpoint, id, invite(owner, cluster.endpoint, id).credential);
  }
  std::map<const LibraryServer*, int> homes;
  for (const std::string& id : cluster.layout_ids) ++homes[&cluster.home_of(id)];
  for (const LibraryServer& server : cluster.servers) {
    EXPECT_EQ(server.rooms(), homes[&server]);
    EXPECT_EQ(server.viewers(), 3 * homes[&server]);
    await("all visitors are listed", [&] { return visitors_listed_by(server) == std::vector<uint32_t>(4, 2); });
  }
}

TEST_F(ThreeServers, LayoutsAreSpreadOverAllAndOnlyThoseOfAServerThatDiesMove) {
  std::map<std::string, LibraryServer*> homes;
  std::map<LibraryServer*, int> shares;
  for (int number = 0; number < 90; ++number) {
    const std::string id = fmt::format("{:012x}", number * 0x9e3779b97fULL % (1ULL << 48));
    ++shares[homes[id] = &cluster.home_of(id)];
  }
  for (LibraryServer& server : cluster.servers) EXPECT_GE(shares[&server], 15);

  cluster.servers[1].process().send(SIGKILL);
  for (const auto& [id, home] : homes) EXPECT_EQ(&cluster.home_of(id) == home, home != &cluster.servers[1]);
}

TEST_F(ThreeServers, CommentsAndRevocationsReachOtherServersWhoseViewersAreOtherwiseLeftAlone) {
  const auto owner = enter(cluster.owner);
  const Holder link = invite(*owner, cluster.endpoint, layout_id);
  const auto guest = enter(link, cluster.other_than(cluster.home_of(layout_id)).endpoint);

  const std::string question = owner->make(remark("Is this wide enough?"));
  ASSERT_TRUE(eventually([&] { return guest->notes().contains(question); }));
  guest->make(reply(question, "It is."));
  const std::vector<std::string> thread = {"1 Is this wide enough?|It is."};
  ASSERT_TRUE(eventually([&] { return owner->threads() == thread; }));

  owner->call<wire::LinkList>(revocation(link));
  EXPECT_EQ(guest->closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
  await_picture(*owner, test_camera(1));
}

TEST_F(ThreeServers, AKilledServersViewersLoseNoCommentAndMeetAgainWhenItIsBack) {
  start_reviewers();
  LibraryServer& home = cluster.home_of(layout_id);
  home.process().send(SIGKILL);
  await_reviewers(1);
  EXPECT_EQ(lost(), 0);
  LibraryServer& refuge = cluster.home_of(layout_id);
  ASSERT_NE(&refuge, &home);
  await("all three are on one server", [&] { return refuge.viewers() == 3; });

  cluster.await_servers(2);
  home.start();
  cluster.await_servers(3);
  reviewers.emplace_back(cluster.endpoint, layout_id, cluster.owner.credential);
  await("the newcomer has the others' company", [&] { return home.viewers() == 4; });
  await("the layout is resident once", [&] { return refuge.rooms() == 0; });
  EXPECT_EQ(lost(), 0);
}

TEST_F(ThreeServers, OnSigtermViewersMoveAndAnUploadThatHasBegunIsFinished) {
  start_reviewers();
  LibraryServer& home = cluster.home_of(layout_id);
  const std::string file = contents_of(cluster.folder.path() / "library/chip0.gds");
  const RawConnection upload(cluster.endpoint.port);
  upload.begin_upload("name=late.gds&layout=" + layout_id, cluster.owner.credential, file.size());
  upload.send(file.substr(0, 5000));

  home.process().send(SIGTERM);
  await_reviewers(1);
  cluster.await_servers(2);
  upload.send(file.substr(5000));
  EXPECT_EQ(upload.status(), 201);
  EXPECT_EQ(home.process().exit_status(), 0);
  EXPECT_EQ(contents_of(cluster.folder.path() / "uploads/late.gds"), file);
  EXPECT_EQ(lost(), 0);
}

TEST_F(ThreeServers, WhilePostgresqlIsAwayViewingGoesOnAndNobodyIsAdmittedAndAfterwardsAllRecovers) {
  LibraryServer& home = cluster.home_of(layout_id);
  const auto owner = enter(cluster.owner);
  const auto owner_elsewhere = enter(cluster.owner, cluster.other_than(home).endpoint);
  const Holder link = invite(*owner, cluster.endpoint, layout_id);
  const auto guest = enter(link);
  const Holder leaked = invite(*owner, cluster.endpoint, layout_id);
  const auto unwanted = enter(leaked);
  const auto unwanted_elsewhere = enter(leaked, cluster.other_than(home).endpoint);
  const std::string before = owner->make(remark("Before."));

  cluster.database.stop();
  await("the server has missed the database", [&] { return home.metrics().at("diecast_database_up") == 0; });
  const wire::NoteChange during = remark("During.");
  EXPECT_TRUE(owner->refusal_of(during));
  EXPECT_THAT(owner->complaint, HasSubstr("database"));
  owner->refusal_of(revocation(leaked));
  EXPECT_EQ(unwanted->closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
  for (const Holder& holder : {cluster.owner, link}) {
    TestViewer newcomer(cluster.endpoint, layout_id, holder.credential);
    EXPECT_EQ(newcomer.closure().code, wire::CLOSE_CODE_SERVER_ERROR);
    EXPECT_EQ(newcomer.messages, 0);
    EXPECT_EQ(holder.ask(cluster.endpoint, "GET", "/api/layouts").status, 503);
  }
  EXPECT_EQ(fetch(home.endpoint, {"GET", "/readyz"}).status, 200);
  await_picture(*owner, test_camera(1));
  await_picture(*guest, test_camera(1));

  // The guest's server gets back to the database only after the revocation.
  home.process().send(SIGSTOP);
  cluster.database.start();
  EXPECT_TRUE(eventually([&] { return !owner_elsewhere->refusal_of(revocation(link)); }));
  home.process().send(SIGCONT);
  EXPECT_EQ(guest->closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
  EXPECT_EQ(unwanted_elsewhere->closure().code, wire::CLOSE_CODE_UNAUTHORIZED);

  EXPECT_TRUE(eventually([&] { return !owner->refusal_of(during); }));
  await_picture(*owner, test_camera(2, 50));
  const auto newcomer = enter(cluster.owner);
  EXPECT_TRUE(newcomer->notes().contains(before) && newcomer->notes().contains(during.id()));
}

}  // namespace
}  // namespace diecast
