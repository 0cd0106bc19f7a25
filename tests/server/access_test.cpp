#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>

#include <deque>

#include "layout/error.h"
#include "protocol/library.pb.h"
#include "server/access/certificate.h"
#include "server/net/address.h"
#include "tests/server/guests.h"
#include "tests/support/files.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

constexpr WebAsset kAssets[] = {{"/index.html", "text/html", "page", "zipped page"},
                                {"/assets/a.js", "text/javascript", "script", "zipped script"}};

TEST(Site, WithoutACredentialNothingAboutTheLayoutCanBeHad) {
  TestServer server({.lobby = {.layout_name = "secret_name.gds"}, .assets = kAssets});
  const std::string code = server.access.make_code(server.layout_id());
  for (const std::string& wrong : {std::string(), std::string(32, '0'), code, server.layout_id(), {"' OR 1=1 --"}}) {
    const HttpResponse response = get(server, "/api/layouts", bearer(wrong));
    EXPECT_EQ(response.status, 401);
    EXPECT_EQ(response.body.find("secret"), std::string::npos);
    for (const std::string& layout_id : {server.layout_id(), std::string("other")}) {
      TestViewer stranger(server.endpoint, layout_id, wrong);
      stranger.look(test_camera(1));
      EXPECT_EQ(stranger.closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
      EXPECT_EQ(stranger.messages, 0);
    }
  }
  EXPECT_EQ(get(server, "/api/layouts?credential=" + server.credential).status, 401);
  EXPECT_EQ(get(server, "/assets/../diecast.sqlite").status, 404);
  EXPECT_EQ(get(server, "/healthz").body, "ok");
}

TEST(Site, AHelloComesFirstWithTheRightVersionAndLayout) {
  TestServer server;
  const auto close_code_after = [&](const wire::ClientMessage& first) {
    WebSocketClient socket(server.endpoint, "/socket?layout=" + server.layout_id());
    socket.send(first.SerializeAsString());
    EXPECT_FALSE(socket.receive(time_point_at(now_s() + kPatienceS)));
    return socket.closure().value().code;
  };
  wire::ClientMessage message;
  to_wire(test_camera(1), *message.mutable_camera());
  EXPECT_EQ(close_code_after(message), wire::CLOSE_CODE_BAD_MESSAGE);
  message.mutable_hello()->set_version(wire::VERSION_CURRENT + 1);
  EXPECT_EQ(close_code_after(message), wire::CLOSE_CODE_WRONG_VERSION);
  EXPECT_EQ(TestViewer(server.endpoint, "other", server.credential).closure().code, wire::CLOSE_CODE_UNKNOWN_LAYOUT);
}

TEST(Site, ACodeBuysEachBrowserItsOwnCredential) {
  TestServer server({.lobby = {.layout_name = "chip.gds"}, .tls = true});
  const std::string code = server.access.make_code(server.layout_id());
  const std::string credential = trade(server, code).body;
  EXPECT_EQ(credential.size(), 32);
  EXPECT_NE(trade(server, code).body, credential);
  EXPECT_EQ(trade(server, code, bearer(credential)).body, credential);
  EXPECT_NE(trade(server, code, bearer("chosen")).body, "chosen");

  HttpResponse response = get(server, "/api/layouts", bearer(credential));
  wire::LayoutList list;
  ASSERT_TRUE(list.ParseFromString(response.body));
  EXPECT_EQ(list.layouts(0).name(), "chip.gds");
  EXPECT_EQ(list.layouts(0).id(), server.layout_id());
  EXPECT_EQ(response.headers["cache-control"], "no-store");

  EXPECT_EQ(trade(server, credential).status, 401);
  EXPECT_EQ(trade(server, server.access.make_code(server.layout_id(), std::chrono::seconds(0))).status, 401);
  EXPECT_EQ(trade(server, server.access.make_code(server.access.layout_id("other.gds"))).status, 401);
}

TEST(Site, RevokingACredentialTurnsItsViewerOut) {
  TestServer server;
  TestViewer viewer(server);
  viewer.until(wire::ServerMessage::kLayout);
  EXPECT_EQ(fetch(server.endpoint, {"DELETE", "/api/credential", bearer(server.credential)}).status, 204);
  EXPECT_EQ(viewer.closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
}

TEST(Site, UpgradesAndWritesFromAnotherSitesPageAreForbidden) {
  TestServer server;
  const std::string code = server.access.make_code(server.layout_id());
  const std::string own = "http://127.0.0.1:" + std::to_string(server.endpoint.port);
  for (const std::string& origin : {std::string("https://elsewhere.test"), std::string("null"), own + "0"}) {
    EXPECT_EQ(trade(server, code, {{"origin", origin}}).status, 403);
    EXPECT_EQ(get(server, "/socket", {{"origin", origin}, {"upgrade", "websocket"}}).status, 403);
  }
  EXPECT_EQ(trade(server, code, {{"origin", own}}).status, 200);
}

TEST(Site, ThePageIsRevalidatedAndConfinedAndItsAssetsAreKept) {
  TestServer server({.assets = kAssets});
  HttpResponse page = get(server, "/", {{"host", "x; script-src *"}});
  EXPECT_EQ(page.body, "page");
  EXPECT_EQ(page.headers["cache-control"], "no-cache");
  EXPECT_TRUE(page.headers["content-security-policy"].starts_with("default-src 'none'"));
  EXPECT_EQ(page.headers["content-security-policy"].find('*'), std::string::npos);
  HttpResponse script = get(server, "/assets/a.js", {{"accept-encoding", "br, gzip"}});
  EXPECT_EQ(script.body, "zipped script");
  EXPECT_EQ(script.headers["content-encoding"], "gzip");
  EXPECT_TRUE(script.headers["cache-control"].ends_with("immutable"));
}

TEST(Transport, PlainHttpToATlsPortGetsOnlyAHint) {
  TestServer server({.tls = true});
  const HttpResponse response = fetch({server.endpoint.port}, {"GET", "/api/layouts", bearer(server.credential)});
  EXPECT_EQ(response.status, 400);
  EXPECT_NE(response.body.find("https://"), std::string::npos);
}

bool gets_dropped(WebSocketClient& socket) {
  return !socket.receive(time_point_at(now_s() + kPatienceS)) && socket.closure();
}

TEST(Transport, StrangersAreBoundedInNumberAndCannotLockAViewerOut) {
  TestServer server({.transport = {.max_strangers = 3, .stranger_patience = std::chrono::hours(1)}});
  TestViewer early(server);
  early.messages_before_pong();
  std::deque<WebSocketClient> strangers;
  for (int i = 0; i < 5; ++i) strangers.emplace_back(server.endpoint, "/socket");
  EXPECT_TRUE(gets_dropped(strangers[0]));
  EXPECT_TRUE(gets_dropped(strangers[1]));
  TestViewer(server).settle(test_camera(1));
  early.settle(test_camera(1));
}

TEST(Transport, StrangersAreBoundedInTime) {
  TestServer server(
      {.transport = {.stranger_patience = std::chrono::seconds(2), .viewer_patience = std::chrono::hours(1)}});
  WebSocketClient stranger(server.endpoint, "/socket");
  EXPECT_TRUE(gets_dropped(stranger));
}

TEST(Access, ACredentialSurvivesARestartIsStoredHashedAndOpensOnlyItsLayouts) {
  const ScratchFolder folder;
  const fs::path data = folder.path() / "a folder";
  fs::create_directory(data);
  fs::create_symlink(folder.write("chip.gds", ""), folder.path() / "alias.gds");
  std::optional<Access> access(data);
  const std::string chip = access->layout_id(folder.path() / "chip.gds");
  const std::string other = access->layout_id(folder.path() / "other.gds");
  const std::string code = access->make_code(chip);
  const std::string credential = access->trade(code, chip, "", "Tablet\x1b").credential;

  access.emplace(data);
  EXPECT_EQ(access->layout_id(data / ".." / "alias.gds"), chip);
  EXPECT_EQ(access->passes({credential}, chip).role, Role::kOwner);
  EXPECT_FALSE(access->passes({credential}, other).role);
  const std::string stored = contents_of(data / "diecast.sqlite");
  EXPECT_NE(stored.find(chip), std::string::npos);
  EXPECT_EQ(stored.find(credential), std::string::npos);
  EXPECT_EQ(stored.find(code), std::string::npos);
  EXPECT_EQ(fs::status(data / "diecast.sqlite").permissions(), fs::perms::owner_read | fs::perms::owner_write);

  const Access::Browser browser = access->browsers().at(0);
  EXPECT_EQ(browser.user_agent.find('\x1b'), std::string::npos);
  EXPECT_FALSE(access->revoke_browser("%"));
  EXPECT_TRUE(access->revoke_browser(browser.id));
  EXPECT_FALSE(access->passes({credential}, chip).role);
  access->revoke_all();
  EXPECT_EQ(access->trade(code, chip, "", "").credential, "");
}

TEST(Access, RefusesANewerSchemaOrAForeignFile) {
  const ScratchFolder folder;
  Access(folder.path()).browsers();
  soci::session(*soci::factory_sqlite3(), folder.path() / "diecast.sqlite") << "INSERT INTO migrations VALUES (999)";
  EXPECT_THROW(Access{folder.path()}, InputError);
  folder.write("diecast.sqlite", std::string(4096, 'x'));
  EXPECT_THROW(Access{folder.path()}, InputError);
}

TEST(Certificate, IsKeptUntilItLacksAName) {
  const ScratchFolder folder;
  const auto fingerprint_for = [&](const std::vector<std::string>& names) {
    return certificate_fingerprint(keep_certificate(folder.path(), names));
  };
  const std::string first = fingerprint_for({"chip.test", "192.0.2.1", "::1"});
  EXPECT_EQ(fingerprint_for({"chip.test", "192.0.2.1"}), first);
  EXPECT_NE(fingerprint_for({"chip.test", "192.0.2.2"}), first);
  EXPECT_EQ(fs::status(keep_certificate(folder.path(), {"chip.test"})).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Address, IsReadAsPeopleTypeIt) {
  EXPECT_TRUE(parse_listen_address("LocalHost:80").loopback());
  EXPECT_TRUE(parse_listen_address("[::1]:0").loopback());
  EXPECT_FALSE(parse_listen_address("0.0.0.0:1").loopback());
  for (const char* wrong : {"8642", ":8642", "127.0.0.1", "127.0.0.1:65536", "::1:80"}) {
    EXPECT_THROW(parse_listen_address(wrong), InputError) << wrong;
  }
  EXPECT_EQ(parse_web_address("HTTPS://Chip.Test:443/View").url, "https://chip.test/View/");
  EXPECT_EQ(parse_web_address("http://[::1]:8080").origin, "http://[::1]:8080");
  for (const char* wrong : {"chip.test", "https://", "https://a,b/", "https://chip.test/#x"}) {
    EXPECT_THROW(parse_web_address(wrong), InputError) << wrong;
  }
}

}  // namespace
}  // namespace diecast
