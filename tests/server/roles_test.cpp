// Every message, call and HTTP route, under every role and every kind of link that opens nothing.

#include <gmock/gmock.h>

#include "tests/server/guests.h"

namespace diecast {
namespace {

using enum Role;
using testing::HasSubstr;

/// The least role that may make each call. A route without a row fails the test.
const std::map<std::string, Role> kCalls = {
    // Files and styles.
    {"UploadRequest", kViewer},
    {"DownloadRequest", kViewer},
    {"ReadLypRequest", kViewer},
    {"WriteLypRequest", kViewer},
    {"EmptyRowsRequest", kViewer},
    {"StipplesRequest", kViewer},
    {"TechnologyRequest", kViewer},
    {"CheckTechnologyRequest", kViewer},
    {"ReadTechnologyRequest", kViewer},
    {"WriteTechnologyRequest", kViewer},
    {"SaveTechnologyRequest", kOwner},
    // Queries.
    {"PickRequest", kViewer},
    {"SnapRequest", kViewer},
    {"SpanRequest", kViewer},
    {"DistanceRequest", kViewer},
    {"DensityRequest", kViewer},
    {"LabelsRequest", kViewer},
    {"OutlinesRequest", kViewer},
    {"ChildrenRequest", kViewer},
    {"DescribeCellRequest", kViewer},
    {"ResolveCellsRequest", kViewer},
    {"PlacementsRequest", kViewer},
    {"SearchRequest", kViewer},
    {"OccurrenceRequest", kViewer},
    {"StackHeightsRequest", kViewer},
    {"ProbeRequest", kViewer},
    // Nets and cross-sections.
    {"NetProbe", kViewer},
    {"TraceRequest", kViewer},
    {"FullTraceRequest", kViewer},
    {"ReleaseNetsRequest", kViewer},
    {"SectionRequest", kViewer},
    // Sharing and reloading.
    {"DescribeAccessRequest", kViewer},
    {"ListLinksRequest", kOwner},
    {"MakeLinkRequest", kOwner},
    {"RevokeLinkRequest", kOwner},
    {"RenewLinkRequest", kOwner},
    {"QrCodeRequest", kOwner},
    {"ExportNotice", kViewer},
    {"FreshnessRequest", kViewer},
    {"PinRevisionRequest", kOwner},
    // Presence.
    {"Introduction", kViewer},
    {"Pointer", kViewer},
    {"FollowRequest", kViewer},
    {"Lead", kViewer},
    {"NewsReceipt", kViewer},
    {"SummonRequest", kReviewer},
    // Comments.
    {"WatchNotesRequest", kViewer},
    {"NoteViewRequest", kViewer},
    {"ReportRequest", kViewer},
    {"NoteChange", kReviewer},
    {"EarlierLayoutsRequest", kOwner},
    {"CarryOverRequest", kOwner},
    // Comparing.
    {"OtherSidesRequest", kViewer},
    {"CompareRequest", kViewer},
    {"OtherPictureRequest", kViewer},
    {"AdoptSideRequest", kOwner},
    {"ShareSideRequest", kOwner},
    // Markers.
    {"MarkerSetsRequest", kViewer},
    {"MarkerRowsRequest", kViewer},
    {"MarkerViewRequest", kViewer},
    {"FindMarkerRequest", kViewer},
    {"ExportMarkersRequest", kViewer},
    {"DecideMarkersRequest", kReviewer},
    {"AddMarkersRequest", kReviewer},
    {"RemoveMarkersRequest", kReviewer},
};

constexpr std::string_view kPackage = "diecast.wire.";
const std::string kTooLow = "Only the layout's owner can do that. This link is for viewing only.";

/// A call whose request has only default values.
wire::ClientMessage call_of(const std::string& type) {
  wire::ClientMessage message;
  message.mutable_call()->set_id(1);
  message.mutable_call()->set_type(std::string(kPackage) + type);
  return message;
}

/// A kind that is added to the protocol must be added here, or this does not compile.
wire::ClientMessage message_of(wire::ClientMessage::BodyCase kind) {
  wire::ClientMessage message;
  switch (kind) {
    case wire::ClientMessage::kCamera:
      to_wire(test_camera(1), *message.mutable_camera());
      break;
    case wire::ClientMessage::kShow:
      message.mutable_show()->set_generation(1);
      message.mutable_show()->mutable_row_visible()->Resize(static_cast<int>(test_chip().sheet.rows.size()), true);
      break;
    case wire::ClientMessage::kAck:
      message.mutable_ack();
      break;
    case wire::ClientMessage::kDecoder:
      message.mutable_decoder();
      break;
    case wire::ClientMessage::kVisibility:
      message.mutable_visibility();
      break;
    case wire::ClientMessage::kPing:
      message.mutable_ping();
      break;
    case wire::ClientMessage::kCancel:
      message.mutable_cancel();
      break;
    case wire::ClientMessage::kCall:
    case wire::ClientMessage::kHello:
    case wire::ClientMessage::BODY_NOT_SET:
      break;
  }
  return message;
}

/// One of each kind, apart from the hello and calls.
std::vector<wire::ClientMessage> plain_messages() {
  std::vector<wire::ClientMessage> messages;
  for (int kind = 1; kind < 16; ++kind) {
    const wire::ClientMessage message = message_of(static_cast<wire::ClientMessage::BodyCase>(kind));
    if (message.body_case() != wire::ClientMessage::BODY_NOT_SET) messages.push_back(message);
  }
  return messages;
}

wire::Reply reply_to(TestViewer& viewer, const std::string& type) {
  viewer.send(call_of(type));
  const auto is_last = [](const wire::ServerMessage& next) { return next.has_reply() && !next.reply().has_progress(); };
  return viewer.until(is_last).reply();
}

/// A browser that has opened a link, and what it should be told now.
struct Holder {
  std::string name;
  std::string code;
  std::string credential;
  std::optional<Role> role;  ///< Absent if it is shut out.
  unsigned trade_status = 200;
  unsigned list_status = 200;
};

struct Roles : testing::Test {
  Roles() {
    const std::string other = server.access.layout_id("other.gds");
    share("expired", {}, {.trade_status = 401, .list_status = 403});
    age_links(server.access);
    server.access.links().revoke(server.layout_id(), share("revoked", {}, {.trade_status = 401, .list_status = 401}));
    share("outdated", {.sha256 = "earlier"}, {.list_status = 403});
    share("viewer", {.role = kViewer}, {.role = kViewer});
    share("reviewer", {.role = kReviewer}, {.role = kReviewer});
    hold("owner", server.access.make_code(server.layout_id()), server.layout_id(), {.role = kOwner});
    const Holder stranger{.trade_status = 401, .list_status = 401};
    hold("guest of another layout", server.access.links().make(other, {.role = kReviewer}).code, other, stranger);
    hold("owner of another layout", server.access.make_code(other), other, stranger);
    hold("stranger", "", other, stranger);
  }

  std::string share(const std::string& name, const Link& link, const Holder& holder) {
    const Links::Made made = server.access.links().make(server.layout_id(), link);
    hold(name, made.code, server.layout_id(), holder);
    return made.link.id;
  }

  void hold(const std::string& name, const std::string& code, const std::string& layout_id, Holder holder) {
    holder.name = name;
    holder.code = code;
    holder.credential = server.access.trade(code, layout_id, "", "").credential;
    EXPECT_EQ(holder.credential.empty(), code.empty()) << name;
    holders.push_back(holder);
  }

  TestServer server{{.lobby = {.layout_name = "secret_name.gds"}}};
  std::vector<Holder> holders;
};

TEST_F(Roles, EveryCallHasARow) {
  std::map<std::string, Role> routes;
  for (const auto& [type, route] : server.lobby.room().routes.table())
    routes[type.substr(kPackage.size())] = route.role;
  EXPECT_THAT(routes, testing::ContainerEq(kCalls));
}

TEST_F(Roles, EachMayMakeItsOwnCallsAndNoOthers) {
  for (const Holder& holder : holders) {
    if (!holder.role) continue;
    Entrant viewer(server, holder.credential);
    EXPECT_EQ(viewer.info.role(), static_cast<wire::Role>(*holder.role));
    for (const wire::ClientMessage& message : plain_messages()) viewer.send(message);
    viewer.until(wire::ServerMessage::kComplete);
    for (const auto& [type, least] : kCalls) {
      // A handler may forbid an empty request for reasons of its own.
      const wire::Failure failure = reply_to(viewer, type).failure();
      const bool too_low =
          failure.kind() == wire::Failure::KIND_FORBIDDEN && kTooLow.find(failure.message()) != std::string::npos;
      EXPECT_EQ(too_low, *holder.role < least) << holder.name << ", " << type << ": " << failure.message();
      EXPECT_NE(failure.kind(), wire::Failure::KIND_UNAVAILABLE) << holder.name << ", " << type;
    }
  }
}

TEST_F(Roles, ThoseWhoAreShutOutGetNothingForAnyMessage) {
  std::vector<wire::ClientMessage> messages = plain_messages();
  for (const auto& [type, least] : kCalls) messages.push_back(call_of(type));
  for (const Holder& holder : holders) {
    if (holder.role) continue;
    for (const wire::ClientMessage& message : messages) {
      TestViewer viewer(server.endpoint, server.layout_id(), holder.credential);
      viewer.send(message);
      EXPECT_EQ(viewer.closure().code, wire::CLOSE_CODE_UNAUTHORIZED) << holder.name;
      EXPECT_EQ(viewer.messages, 0) << holder.name << ", " << message.body_case() << message.call().type();
    }
  }
}

TEST_F(Roles, EveryHttpRouteAnswersEachAsItShould) {
  for (const Holder& holder : holders) {
    const std::vector<std::tuple<std::string, std::string, unsigned>> rows = {
        {"GET", "/healthz", 200},
        {"GET", "/readyz", 200},
        {"GET", "/socket", 426},
        {"GET", "/api/layouts", holder.list_status},
        {"POST", "/api/credential", holder.trade_status},
        {"DELETE", "/api/credential", 204},
    };
    for (const Site::Route& route : server.site.routes()) {
      if (route.path.starts_with("/api/v1/")) continue;  // They have the next test.
      EXPECT_THAT(
          rows, testing::Contains(testing::FieldsAre(std::string(route.method), std::string(route.path), testing::_)));
    }
    for (const auto& [method, path, status] : rows) {
      const std::string body = method == "POST" ? holder.code : "";
      const HttpResponse response = fetch(server.endpoint, {method, path, bearer(holder.credential), body});
      EXPECT_EQ(response.status, status) << holder.name << ", " << method << " " << path;
      EXPECT_EQ(response.body.find("secret") != std::string::npos, holder.role && path == "/api/layouts");
    }
    EXPECT_EQ(get(server, "/api/layouts", bearer(holder.credential)).status, 401) << holder.name;
  }
}

TEST_F(Roles, EveryRequestOfAScriptTakesItsRole) {
  const std::vector<std::tuple<std::string, std::string, Role, unsigned>> rows = {
      {"GET", "layouts", kViewer, 200},
      {"GET", "find?path=secret_name.gds", kViewer, 200},
      {"GET", "layout", kViewer, 200},
      {"GET", "picture?size=16x16", kViewer, 200},
      {"GET", "link", kViewer, 200},
      {"GET", "shared-links", kOwner, 200},
      {"POST", "shared-links?role=viewer", kOwner, 201},
      {"DELETE", "shared-links?id=0", kOwner, 404},
      {"GET", "comments", kViewer, 200},
      {"POST", "comments?text=Hello&at=0,0", kReviewer, 201},
      {"POST", "comments/reply?comment=1&text=Hello", kReviewer, 201},
      {"POST", "comments/resolve?comment=1", kReviewer, 200},
      {"POST", "comments/reopen?comment=1", kReviewer, 200},
      {"GET", "marker-sets", kViewer, 200},
      {"PUT", "marker-sets?name=empty", kReviewer, 400},
      {"DELETE", "marker-sets?set=0", kViewer, 404},  // Who may remove a set depends on the set.
      {"GET", "markers", kViewer, 200},
  };
  for (const Site::Route& route : server.site.routes()) {
    const auto is_its_row = [&](const auto& row) {
      return std::get<0>(row) == route.method && HttpRequest{"", "/api/v1/" + std::get<1>(row)}.path() == route.path;
    };
    EXPECT_EQ(std::ranges::any_of(rows, is_its_row), route.path.starts_with("/api/v1/")) << route.path;
  }
  fetch(server.endpoint, {"POST", "/api/v1/comments?text=First&at=0,0", bearer(server.credential)});
  for (const Holder& holder : holders) {
    for (const auto& [method, target, least, status] : rows) {
      const HttpResponse response = fetch(server.endpoint, {method, "/api/v1/" + target, bearer(holder.credential)});
      SCOPED_TRACE(holder.name + ", " + method + " " + target + ": " + response.body);
      if (holder.role) {
        EXPECT_EQ(response.status, holder.role >= least ? status : 403);
      } else {
        EXPECT_THAT(response.status, testing::AnyOf(401, 403));
        EXPECT_THAT(response.body, Not(HasSubstr("secret")));
      }
    }
  }
}

TEST_F(Roles, NoAnswerOrEventNamesWhatLiesOutsideAScope) {
  const Layout& layout = test_chip().layout;
  const Cell& top = layout.cells[*test_chip().top];
  Entrant owner(server, server.credential);
  owner.settle(test_camera(1));
  for (const auto& [type, least] : kCalls) reply_to(owner, type);

  Entrant vendor(server, server.credential_for(kReviewer, {layout.cells[top.placements.at(0).cell].name}));
  std::string heard = vendor.info.SerializeAsString();
  for (const auto& [type, least] : kCalls) heard += reply_to(vendor, type).SerializeAsString();
  vendor.settle(test_camera(1));
  for (const wire::Event& event : vendor.events) heard += event.body();
  EXPECT_THAT(heard, AllOf(HasSubstr(vendor.info.name()), Not(HasSubstr(top.name)), Not(HasSubstr("secret"))));
}

TEST(Features, KeepNoRevisionAliveAfterTwoReloads) {
  LocalServer server({});
  std::shared_ptr<const Chip> chip = make_chip(test_chip().layout);
  const std::weak_ptr<const Chip> old = chip;
  server.lobby.open(std::move(chip), known_hash("first"), {x264_row()});
  Entrant owner(server, server.credential);
  for (const auto& [type, least] : kCalls) reply_to(owner, type);
  owner.settle(test_camera(1));
  server.reload(test_chip(), "next");
  server.reload(test_chip(), "third");  // The one before the last reload is kept, to compare with.
  EXPECT_TRUE(eventually([&] { return old.expired(); }));
}

}  // namespace
}  // namespace diecast
