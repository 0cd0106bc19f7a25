// Names, cursors and who follows whom, through real sockets.

#include <gmock/gmock.h>

#include <set>

#include "tests/server/room_harness.h"

namespace diecast {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A cell that the top cell places, and that places others in turn.
CellIndex block() {
  const std::vector<Cell>& cells = test_chip().layout.cells;
  const std::vector<Placement>& placements = cells[test_chip().top.value()].placements;
  return std::ranges::find_if(placements, [&](const Placement& placed) { return cells[placed.cell].levels_below > 0; })
      ->cell;
}

const std::string& name_of(CellIndex cell) {
  return test_chip().layout.cells[cell].name;
}

std::string all_heard_by(const Guest& guest) {
  std::string bytes;
  for (const wire::RoomNews& news : guest.news) bytes += news.SerializeAsString();
  return bytes;
}

bool has_heard_of_places(const Guest& guest) {
  return std::ranges::any_of(guest.news,
                             [](const auto& news) { return news.pointers_size() + news.sights_size() > 0; });
}

wire::Lead lead_on(CellIndex top_cell) {
  wire::Lead lead;
  lead.mutable_view()->set_top_cell(name_of(top_cell));
  (*lead.mutable_mirrored())["rulers"] = "a secret ruler";
  return lead;
}

struct Presence : testing::Test {
  TestServer server;
  Guest designer{server};
  Guest colleague{server};
};

TEST(Names, AreOneTidyLineOfBoundedLength) {
  Nameplate nameplate("somebody");
  const std::string made_up = nameplate.person().name();
  EXPECT_THAT(made_up, testing::MatchesRegex("Guest [0-9]{3}"));
  nameplate.rename("  <b>Zoë</b> \t O'Neil\r\n");
  EXPECT_EQ(nameplate.person().name(), "<b>Zoë</b> O'Neil");
  std::string longest;
  for (size_t letter = 0; letter < Nameplate::kMaxCharacters; ++letter) longest += "語";
  nameplate.rename(longest);
  for (const std::string& bad : {longest + "x", std::string("a\x1b[31m"), std::string("\xff")}) {
    EXPECT_THROW(nameplate.rename(bad), CallError);
  }
  EXPECT_EQ(nameplate.person().name(), longest);
  nameplate.rename(" ");
  EXPECT_EQ(nameplate.person().name(), made_up);
}

TEST(Names, AFullRoomHasNoColourTwice) {
  std::vector<uint32_t> taken;
  while (taken.size() < Lobby::Options().max_viewers) {
    Nameplate nameplate("person " + std::to_string(taken.size()));
    nameplate.choose_colour(taken);
    taken.push_back(nameplate.person().colour());
  }
  EXPECT_EQ(std::set(taken.begin(), taken.end()).size(), taken.size());
}

TEST_F(Presence, PeopleSeeEachOtherComeAndGoAndThenHearNothing) {
  uint32_t visitor_seat = 0;
  {
    Guest visitor(server, Role::kViewer);
    visitor_seat = visitor.seat;
    designer.hear_out(visitor);
    EXPECT_EQ(designer.member(visitor).role(), wire::ROLE_VIEWER);
    EXPECT_NE(designer.member(visitor).person().colour(), designer.member(colleague).person().colour());
    EXPECT_EQ(visitor.room.members.size(), 3U);
  }
  designer.await([&] { return !designer.room.members.contains(visitor_seat); });
  EXPECT_FALSE(designer.receive(now_s() + 0.5));
}

TEST_F(Presence, CursorsAndCamerasReachOnlyThoseOnTheSameCell) {
  Guest elsewhere(server);
  elsewhere.show(block());
  designer.hear_out(elsewhere);
  designer.tell(pointer_at(12.5, -7));
  designer.settle(test_camera(1));
  colleague.await(
      [&] { return colleague.room.pointers.contains(designer.seat) && colleague.room.sights.contains(designer.seat); });
  EXPECT_EQ(colleague.room.pointers.at(designer.seat).x(), 12.5);
  EXPECT_EQ(from_wire(colleague.room.sights.at(designer.seat).viewport()), test_camera(1).viewport);
  elsewhere.hear_out(designer);
  EXPECT_FALSE(has_heard_of_places(elsewhere));

  elsewhere.show(test_chip().top.value());
  elsewhere.await([&] { return elsewhere.room.pointers.contains(designer.seat); });
}

TEST_F(Presence, ASlowReaderGetsABoundedBacklogAndThenTheNewest) {
  Guest slow(server);
  slow.room.confirms = false;
  constexpr int kMoves = 60;
  for (int move = 1; move <= kMoves; ++move) {
    designer.tell(pointer_at(move, 0));
    designer.catch_up();
    colleague.await([&] { return colleague.room.pointers[designer.seat].x() == move; });
  }
  slow.catch_up();
  EXPECT_EQ(slow.news.size(), 24U);
  wire::NewsReceipt receipt;
  receipt.set_number(slow.news.back().number());
  slow.tell(receipt);
  slow.await([&] { return slow.room.pointers[designer.seat].x() == kMoves; });
  EXPECT_EQ(slow.news.size(), 25U);
}

TEST_F(Presence, AChainFollowsItsHeadAndACycleChangesTheLeader) {
  Guest third(server);
  colleague.follow(designer);
  third.follow(colleague, designer);
  designer.follow(third);
  third.await([&] { return third.room.guidance.leader() == 0; });
  colleague.await([&] { return colleague.room.guidance.leader() == third.seat; });
  EXPECT_EQ(colleague.member(colleague).follows(), designer.seat);
}

TEST_F(Presence, WhenALeaderLeavesTheNextInTheChainLeads) {
  {
    const Guest leader(server);
    designer.follow(leader);
    colleague.follow(designer, leader);
  }
  colleague.await([&] { return colleague.room.guidance.leader() == designer.seat; });
  designer.await([&] { return designer.room.guidance.leader() == 0; });
}

TEST_F(Presence, FollowersAloneAreToldWhatTheLeaderShows) {
  Guest bystander(server);
  colleague.follow(designer);
  designer.tell(lead_on(test_chip().top.value()));
  colleague.hear_out(designer);
  EXPECT_EQ(colleague.room.guidance.lead().mirrored().at("rulers"), "a secret ruler");
  bystander.hear_out(designer);
  EXPECT_THAT(all_heard_by(bystander), Not(HasSubstr("secret")));
}

TEST_F(Presence, OnlyReviewersSummonAndUseTheLaser) {
  Guest viewer(server, Role::kViewer);
  EXPECT_EQ(failure_of(viewer, wire::SummonRequest()), CallError::kForbidden);
  EXPECT_EQ(failure_of(viewer, pointer_at(1, 2, true)), CallError::kForbidden);
  EXPECT_EQ(failure_of(designer, wire::SummonRequest()), std::nullopt);
  EXPECT_EQ(failure_of(designer, pointer_at(1, 2, true)), std::nullopt);
  viewer.await([&] { return viewer.room.summoner == designer.seat && viewer.room.pointers[designer.seat].laser(); });
  colleague.hear_out(viewer);
  EXPECT_FALSE(colleague.room.pointers.contains(viewer.seat));
}

TEST_F(Presence, BadRequestsFailAlone) {
  wire::Lead huge;
  (*huge.mutable_mirrored())["rulers"].resize(70'000);
  EXPECT_EQ(failure_of(designer, huge), CallError::kInvalid);
  EXPECT_EQ(failure_of(designer, pointer_at(NAN, 0)), CallError::kInvalid);
  EXPECT_EQ(failure_of(designer, follow_request(designer.seat)), CallError::kInvalid);
  EXPECT_EQ(failure_of(designer, follow_request(9999)), CallError::kInvalid);
  TestViewer stranger(server);
  stranger.until(wire::ServerMessage::kLayout);
  EXPECT_EQ(failure_of(stranger, pointer_at(0, 0)), CallError::kInvalid);
  colleague.hear_out(designer);
}

TEST_F(Presence, AScopedFollowerLearnsNothingOfALeaderOutsideItsScope) {
  Guest vendor(server, Role::kReviewer, {name_of(block())});
  vendor.follow(designer);
  designer.tell(lead_on(test_chip().top.value()));
  designer.tell(pointer_at(1, 2, true));
  designer.tell(wire::SummonRequest());
  designer.settle(test_camera(1));
  colleague.await([&] { return colleague.room.sights.contains(designer.seat); });
  vendor.hear_out(designer);
  EXPECT_EQ(vendor.member(designer).top_cell(), "");
  EXPECT_FALSE(vendor.room.guidance.has_lead());
  EXPECT_EQ(vendor.room.summoner, 0U);

  // The last camera and pointer still tell where the leader was in the whole chip.
  designer.show(block());
  vendor.hear_out(designer);
  EXPECT_EQ(vendor.member(designer).top_cell(), name_of(block()));
  EXPECT_FALSE(has_heard_of_places(vendor));
  EXPECT_THAT(all_heard_by(vendor), Not(HasSubstr(name_of(test_chip().top.value()))));
  EXPECT_THAT(all_heard_by(vendor), Not(HasSubstr("secret")));
  EXPECT_TRUE(vendor.frames.empty());
}

TEST_F(Presence, InsideItsScopeAFollowerGetsOnlyItsOwnCellsAndLayers) {
  const Layout& layout = test_chip().layout;
  const CellIndex inner = layout.cells[block()].placements.at(0).cell;
  const Layer open = layout.layers.at(layout.cells[inner].rects.at(0).layer);
  Guest vendor(server, Role::kViewer, {name_of(block()), {{open.layer, open.datatype}}});
  vendor.follow(designer);

  const CellIndex top = test_chip().top.value();
  designer.show(block(), [&](wire::Show& show) {
    show.mutable_hidden_cells()->resize(layout.cells.size() / 8 + 1);
    for (const CellIndex cell : {inner, top})
      (*show.mutable_hidden_cells())[cell / 8] |= static_cast<char>(1 << cell % 8);
  });
  wire::Lead lead = lead_on(block());
  lead.mutable_view()->add_hidden_cells(name_of(top));
  lead.mutable_view()->add_hidden_globs("*secret*");
  for (const Layer& layer : layout.layers) {
    wire::LayerId& id = *lead.mutable_view()->mutable_visible()->add_layers();
    id.set_layer(layer.layer);
    id.set_datatype(layer.datatype);
  }
  designer.tell(lead);
  vendor.hear_out(designer);

  const wire::View& view = vendor.room.guidance.lead().view();
  EXPECT_EQ(view.top_cell(), name_of(block()));
  EXPECT_THAT(view.hidden_cells(), testing::ElementsAre(name_of(inner)));
  ASSERT_EQ(view.visible().layers_size(), 1);
  EXPECT_EQ(view.visible().layers(0).layer(), open.layer);
  EXPECT_THAT(all_heard_by(vendor), Not(HasSubstr(name_of(top))));
  EXPECT_THAT(all_heard_by(vendor), Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace diecast
