#include <gmock/gmock.h>

#include <deque>

#include "tests/server/guests.h"

namespace diecast {
namespace {

using testing::HasSubstr;

struct Sharing : testing::Test {
  static wire::MakeLinkRequest link_for(wire::Role role) {
    wire::MakeLinkRequest request;
    request.set_role(role);
    return request;
  }

  wire::MadeLink make(wire::Role role = wire::ROLE_VIEWER) { return owner.call<wire::MadeLink>(link_for(role)); }
  wire::LinkList list() { return owner.call<wire::LinkList>(wire::ListLinksRequest()); }

  static const std::string& id_of(const wire::MadeLink& made) { return made.link().terms().link_id(); }

  wire::RenewLinkRequest renewal_of(const wire::MadeLink& made) const {
    wire::RenewLinkRequest request;
    request.set_link_id(id_of(made));
    request.set_revision(owner.revision);
    return request;
  }

  void revoke(const wire::MadeLink& made) {
    wire::RevokeLinkRequest request;
    request.set_link_id(id_of(made));
    owner.call<wire::LinkList>(request);
  }

  TestServer server;
  Entrant owner{server, server.credential};
};

TEST_F(Sharing, ALinkLastsSevenDaysAndCoversThisRevisionUnlessToldOtherwise) {
  const auto before = static_cast<double>(unix_now_s());
  const wire::AccessTerms terms = make().link().terms();
  EXPECT_TRUE(terms.one_revision());
  EXPECT_GE(terms.expires(), before + 7 * 86'400);
  EXPECT_LE(terms.expires(), static_cast<double>(unix_now_s()) + 7 * 86'400);
}

TEST_F(Sharing, TheOwnerSeesWhoCameThroughWhichLink) {
  wire::MakeLinkRequest request = link_for(wire::ROLE_REVIEWER);
  request.set_label("'); DROP TABLE links; -- <b>");
  const auto made = owner.call<wire::MadeLink>(request);
  HttpResponse traded = trade(server, made.code());
  EXPECT_EQ(traded.headers["diecast-link"], id_of(made));
  Entrant guest(server, traded.body);
  EXPECT_EQ(guest.info.role(), wire::ROLE_REVIEWER);
  EXPECT_THAT(guest.await_answer(guest.start_call(wire::DescribeAccessRequest())), Not(HasSubstr("DROP")));

  const wire::LinkList links = list();
  EXPECT_EQ(links.links(0).label(), request.label());
  ASSERT_EQ(links.visitors_size(), 2);
  EXPECT_TRUE(links.visitors(0).you());
  EXPECT_EQ(links.visitors(1).link_id(), id_of(made));
  EXPECT_THAT(links.SerializeAsString(), Not(HasSubstr(made.code())));
}

TEST_F(Sharing, RevokingALinkClosesItsConnectionsBeforeItAnswersAndLeavesTheOthers) {
  const wire::MadeLink made = make();
  const std::string credential = trade(server, made.code()).body;
  Entrant guest(server, credential);
  Entrant other(server, trade(server, make().code()).body);
  revoke(made);
  guest.start_call(wire::DescribeAccessRequest());
  while (const auto message = guest.receive(now_s() + kPatienceS)) EXPECT_FALSE(message->has_reply());
  EXPECT_THAT(guest.closure().reason, HasSubstr("revoked"));
  EXPECT_THAT(get(server, "/api/layouts", bearer(credential)).body, HasSubstr("revoked"));
  EXPECT_THAT(trade(server, made.code()).body, HasSubstr("revoked"));
  EXPECT_EQ(owner.failure_of(renewal_of(made)), CallError::kInvalid);
  other.settle(test_camera(1));
}

TEST_F(Sharing, AWriteThatWaitsBehindARevocationIsNotMade) {
  std::atomic<int> writes = 0;
  std::atomic<bool> disk_is_free = false;
  server.lobby.room().routes.add<wire::Ping>(Role::kReviewer, Lane::kStore, [&](const Caller&, wire::Ping ping) {
    ++writes;
    eventually([&] { return disk_is_free.load(); });
    return ping;
  });
  const wire::MadeLink made = make(wire::ROLE_REVIEWER);
  Entrant guest(server, trade(server, made.code()).body);
  Entrant writer(server, server.credential_for(Role::kOwner));
  writer.start_call(wire::Ping());
  writer.messages_before_pong();
  ASSERT_TRUE(eventually([&] { return writes == 1; }));

  wire::RevokeLinkRequest request;
  request.set_link_id(id_of(made));
  owner.start_call(request);
  owner.messages_before_pong();
  guest.start_call(wire::Ping());
  guest.messages_before_pong();
  disk_is_free = true;
  list();
  EXPECT_EQ(guest.closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
  EXPECT_EQ(writes, 1);
}

TEST_F(Sharing, ALinkRevokedByAnotherProcessDropsItsConnections) {
  const wire::MadeLink made = make();
  Entrant guest(server, trade(server, made.code()).body);
  ASSERT_TRUE(Access(server.data.path, server.database_url).links().revoke(server.layout_id(), id_of(made)));
  EXPECT_THAT(guest.closure().reason, HasSubstr("revoked"));
}

TEST_F(Sharing, ExpiryDropsALinksConnectionsUntilItIsRenewed) {
  const wire::MadeLink made = make();
  const std::string credential = trade(server, made.code()).body;
  Entrant guest(server, credential);
  age_links(server.access);
  EXPECT_THAT(guest.closure().reason, HasSubstr("expired"));
  EXPECT_EQ(list().links(0).state(), wire::SharedLink::STATE_EXPIRED);
  EXPECT_GE(owner.call<wire::LinkList>(renewal_of(made)).links(0).terms().expires(), made.link().terms().expires());
  Entrant(server, credential).settle(test_camera(1));
}

TEST_F(Sharing, ALinkForOneRevisionLearnsNothingOfTheNextUntilItIsRenewed) {
  const wire::MadeLink made = make();
  const std::string credential = trade(server, made.code()).body;
  Entrant guest(server, credential);
  Entrant lasting(server, server.credential_for(Role::kViewer));
  const wire::RenewLinkRequest blind_renewal = renewal_of(made);
  server.reload(test_chip(), "next");

  while (const auto message = guest.receive(now_s() + kPatienceS)) EXPECT_FALSE(message->has_layout());
  EXPECT_THAT(guest.closure().reason, HasSubstr("earlier revision"));
  EXPECT_EQ(get(server, "/api/layouts", bearer(credential)).status, 403);
  EXPECT_EQ(lasting.until(wire::ServerMessage::kLayout).layout().revision(), 1);

  EXPECT_EQ(owner.failure_of(blind_renewal), CallError::kConflict);
  EXPECT_EQ(std::ranges::count(list().links(), wire::SharedLink::STATE_OUTDATED, &wire::SharedLink::state), 1);
  owner.call<wire::LinkList>(renewal_of(made));
  EXPECT_EQ(Entrant(server, credential).info.revision(), 1);
}

TEST(SharingAfterARestart, ALinkWaitsForTheHashAndOpensOnlyTheSameContent) {
  for (const char* content : {"same", "other", ""}) {
    LocalServer server({});
    std::promise<std::string> sha256;
    server.lobby.open({std::shared_ptr<const Chip>(), &test_chip()}, sha256.get_future(), {x264_row()});
    Entrant(server, server.credential).settle(test_camera(1));
    TestViewer guest(server.endpoint, server.layout_id(), server.credential_for({.sha256 = "same"}));
    EXPECT_TRUE(guest.receive(now_s() + kPatienceS).value().has_loading());
    sha256.set_value(content);
    std::optional<wire::ServerMessage> message;
    while ((message = guest.receive(now_s() + kPatienceS)) && message->has_loading()) {
    }
    EXPECT_EQ(message.has_value(), content == std::string("same")) << content;
  }
}

TEST_F(Sharing, AnOwnerWhoTriesALinkIsAGuestOnlyWhereTheyAskToBe) {
  const wire::MadeLink made = make();
  EXPECT_EQ(trade(server, made.code(), bearer(server.credential)).body, server.credential);
  Entrant trial(server, server.credential, id_of(made));
  EXPECT_EQ(trial.info.role(), wire::ROLE_VIEWER);
  EXPECT_EQ(trial.call<wire::OwnAccess>(wire::DescribeAccessRequest()).others(0).role(), wire::ROLE_OWNER);
  EXPECT_EQ(Entrant(server, server.credential).info.role(), wire::ROLE_OWNER);
  revoke(made);
  EXPECT_EQ(trial.closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
  EXPECT_EQ(Entrant(server, server.credential, id_of(made)).info.role(), wire::ROLE_OWNER);
}

TEST_F(Sharing, AGuestGetsTheBestLinkThatTheyHoldAndNoneThatTheyMerelyName) {
  const wire::MadeLink viewer = make();
  const wire::MadeLink reviewer = make(wire::ROLE_REVIEWER);
  const std::string credential = trade(server, viewer.code()).body;
  EXPECT_EQ(Entrant(server, credential, id_of(reviewer)).info.role(), wire::ROLE_VIEWER);
  trade(server, reviewer.code(), bearer(credential));
  EXPECT_EQ(Entrant(server, credential).info.role(), wire::ROLE_REVIEWER);
  EXPECT_EQ(Entrant(server, credential, id_of(viewer)).info.role(), wire::ROLE_VIEWER);
  revoke(reviewer);
  EXPECT_EQ(Entrant(server, credential, id_of(reviewer)).info.role(), wire::ROLE_VIEWER);
}

TEST_F(Sharing, ALinkPastALimitOrForWhatIsNotThereIsRefused) {
  std::vector<wire::MakeLinkRequest> wrong(6, link_for(wire::ROLE_VIEWER));
  wrong[0].set_role(wire::ROLE_OWNER);
  wrong[1].clear_role();
  wrong[2].set_label(std::string(Links::kMaxLabelBytes + 1, 'x'));
  wrong[3].set_life_s(Links::kMaxLifeS + 1);
  wrong[4].mutable_scope()->set_cell("no such cell");
  wrong[5].mutable_scope()->add_layers()->set_layer(12345);
  for (const wire::MakeLinkRequest& request : wrong) EXPECT_EQ(owner.failure_of(request), CallError::kInvalid);
  EXPECT_EQ(list().links_size(), 0);
}

TEST_F(Sharing, AnotherLayoutsLinkCanBeNeitherListedNorRevoked) {
  const std::string other = server.access.layout_id("other.gds");
  wire::RevokeLinkRequest request;
  request.set_link_id(server.access.links().make(other, {}).link.id);
  EXPECT_EQ(owner.failure_of(request), CallError::kInvalid);
  EXPECT_EQ(list().links_size(), 0);
  EXPECT_FALSE(server.access.links().of_layout(other).at(0).revoked);
}

TEST(SharingAFullServer, GuestsCannotKeepTheOwnerOut) {
  TestServer server({.lobby = {.max_viewers = 1}});
  const Entrant guest(server, server.credential_for(Role::kViewer));
  EXPECT_EQ(TestViewer(server, Role::kReviewer).closure().code, wire::CLOSE_CODE_FULL);
  const Entrant owner(server, server.credential);
  EXPECT_EQ(TestViewer(server).closure().code, wire::CLOSE_CODE_FULL);
}

TEST(SharingMemory, TheFilesOfAllViewersTogetherAreBoundedAndLeaveTheOwnerRoom) {
  std::deque<FileTray> trays;
  for (int tray = 0; tray < 32; ++tray) trays.emplace_back(Role::kViewer).offer(std::string(16 << 20, 'x'));
  EXPECT_THROW(FileTray(Role::kViewer).offer("x"), CallError);
  EXPECT_NO_THROW(FileTray(Role::kOwner).offer("x"));
  trays.pop_back();
  EXPECT_NO_THROW(FileTray(Role::kViewer).offer("x"));
}

TEST(SharingMemory, GuestsWhoReadNothingAreDroppedBeforeTheirBacklogsAddUp) {
  constexpr size_t kGuests = 12;
  TestServer server({.transport = {.viewer_patience = std::chrono::hours(1)}});
  std::deque<Entrant> guests;
  for (size_t guest = 0; guest < kGuests; ++guest) guests.emplace_back(server, server.credential_for(Role::kViewer));
  ASSERT_TRUE(eventually([&] { return server.lobby.room().seats().size() == kGuests; }));
  // Each stays below the limit for one connection.
  for (const std::shared_ptr<Seat>& seat : server.lobby.room().seats()) {
    for (int part = 0; part < 28; ++part) seat->peer->send_control(std::string(1 << 20, 'x'));
  }
  ASSERT_TRUE(eventually([&] { return server.lobby.viewer_count() < kGuests; }));
  EXPECT_GE(server.lobby.viewer_count(), 9);
}

}  // namespace
}  // namespace diecast
