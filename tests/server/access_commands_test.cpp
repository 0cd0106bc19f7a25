#include <gmock/gmock.h>

#include <fstream>

#include "server/access/audit.h"
#include "tests/server/guests.h"
#include "tests/server/program.h"

namespace diecast {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

struct AccessCommands : Commands {
  AccessCommands() {
    create_directory(folder);
    std::filesystem::copy_file(file_, layout);
  }

  Process serve_library(Arguments more) {
    more.insert(more.begin(), {"serve", folder, "--device", "cpu", "--listen", "127.0.0.1:0"});
    return start(more);
  }

  static Endpoint endpoint_in_log(const Process& server) {
    const std::string words = "Listening on port ";
    EXPECT_TRUE(eventually([&] { return server.err().find(" of 127.0.0.1") != std::string::npos; })) << server.err();
    return {static_cast<uint16_t>(std::stoi(server.err().substr(server.err().find(words) + words.size())))};
  }

  static wire::Role role_by(const std::string& printed, const Endpoint& endpoint) {
    const std::string link = printed.substr(0, printed.find('\n'));
    TestViewer viewer(endpoint, link.substr(link.find("?layout=") + 8, 32), credential_from(link, endpoint));
    return viewer.until(wire::ServerMessage::kLayout).layout().role();
  }

  const std::filesystem::path folder = home_.path() / "chips";
  const std::string layout = folder / "adc.gds";
};

TEST_F(AccessCommands, AServicePrintsNoLinkAndItsOwnerMakesThemForTheLibraryOrOneLayout) {
  Process server = serve_library({"--no-link"});
  const Endpoint endpoint = endpoint_in_log(server);
  const std::string link = start({"link"}).link();
  EXPECT_THAT(fetch(endpoint, {"GET", "/api/layouts", bearer(credential_from(link, endpoint))}).body,
              HasSubstr("adc.gds"));
  EXPECT_TRUE(refuses({"link", "--role", "viewer"}, "name the file"));
  EXPECT_TRUE(refuses({"link", file_}, "no server"));
  EXPECT_TRUE(refuses({"link", folder / "absent.gds"}, "No such file"));
  EXPECT_EQ(role_by(output_of({"link", layout, "--role", "reviewer", "--label", "Fab"}), endpoint),
            wire::ROLE_REVIEWER);
  EXPECT_EQ(role_by(output_of({"link", layout}), endpoint), wire::ROLE_OWNER);

  const std::string list = output_of({"link", "--list"});
  const std::string id = list.substr(list.find("\n  ") + 3, 10);
  output_of({"link", "--renew", id});
  EXPECT_THAT(output_of({"link", "--revoke", id, "--list"}), HasSubstr("revoked"));
  EXPECT_THAT(output_of({"audit", layout, "--deed", "Revoked"}), HasSubstr("link " + id));
  EXPECT_EQ(server.out(), "");
  EXPECT_THAT(server.err(), Not(HasSubstr("code=")));
}

TEST_F(AccessCommands, ALinkForAServerElsewhereTakesItsAddress) {
  EXPECT_TRUE(refuses({"link", "--public-url", "https://chips.test/view"}, "name its folder"));
  EXPECT_THAT(output_of({"link", folder, "--public-url", "https://chips.test/view"}),
              StartsWith("Open: https://chips.test/view/#code="));
  const std::string link = output_of({"link", layout, "--public-url", "https://chips.test/view", "--role", "viewer"});
  EXPECT_THAT(link, StartsWith("Open: https://chips.test/view/?layout="));
  Process server = serve_library({});
  EXPECT_EQ(role_by(link, {port_of(server.link())}), wire::ROLE_VIEWER);
}

TEST_F(AccessCommands, NothingIsRevokedOrAuditedInADataFolderThatNoServerHasUsed) {
  EXPECT_TRUE(refuses({"link", "--revoke", "all"}, "has stored nothing"));
  EXPECT_TRUE(refuses({"token", "--revoke", "0123"}, "has stored nothing"));
  EXPECT_TRUE(refuses({"audit"}, "has stored nothing"));
  EXPECT_FALSE(exists(data_));
}

TEST_F(AccessCommands, LinksAreListedByLayoutWithTheirGuestsAndRenewedWithoutAServer) {
  const auto share = [&](const std::string& file) {
    const std::string link = output_of({"link", file, "--public-url", "https://chips.test", "--role", "viewer"});
    return link.substr(link.find("#code=") + 6, 32);
  };
  share(file_);
  const std::string code = share(layout);
  Access access(data_);
  const std::string id = access.trade(code, access.layout_id(layout), "", "Tablet").link_id;
  EXPECT_THAT(output_of({"link", folder, "--list"}),
              AllOf(HasSubstr("active"), HasSubstr("Tablet  by link " + id), Not(HasSubstr("chip.gds"))));
  EXPECT_TRUE(refuses({"link", layout, "--revoke", "all"}, "every layout"));

  std::ofstream(layout, std::ios::app) << std::string(4, '\0');
  EXPECT_THAT(output_of({"link", layout, "--list"}), HasSubstr("outdated"));
  EXPECT_THAT(output_of({"link", layout, "--renew", id, "--list"}), HasSubstr("active"));

  Process everything = start({"link", "--revoke", "all"});
  EXPECT_EQ(everything.exit_status(), 0);
  EXPECT_THAT(everything.err(), HasSubstr("Links: 2\n  Browsers: 1\n  Tokens: 0"));
  EXPECT_TRUE(refuses({"link", "--renew", id}, "has been revoked"));
}

TEST_F(AccessCommands, TheAuditOfALayoutFollowsItAndHasTheTokensThatMayOpenIt) {
  const std::string link =
      output_of({"link", layout, "--public-url", "https://chips.test", "--role", "viewer", "--label", "Fab"});
  ChildProcess by_sudo({ChildProcess::built("diecast"), "token", "--label", "ci", "--role", "viewer", "--data", data_},
                       {"SUDO_USER=lead"});
  ASSERT_EQ(by_sudo.exit_status(), 0);
  {
    Access access(data_);
    const std::string id = access.layout_id(layout);
    const Grant guest{.person = "ab", .link_id = access.links().of_layout(id).at(0).id};
    audit(access.database(), guest, Deed::kOpened, id);
  }
  const std::filesystem::path moved = home_.path() / "moved";
  rename(folder, moved);
  output_of({"data", "move", folder, moved});
  for (const std::filesystem::path& place : {folder, moved}) {
    EXPECT_EQ(std::ranges::count(output_of({"audit", place}), '\n'), 3) << place;
  }
  EXPECT_THAT(output_of({"audit", file_}), AllOf(HasSubstr("token"), Not(HasSubstr("adc.gds"))));
  EXPECT_THAT(output_of({"audit", "--user", "fab"}), AllOf(HasSubstr("opened"), HasSubstr("\"Fab\"")));
  EXPECT_THAT(output_of({"audit", "--user", "lead"}), HasSubstr("from command line as "));
}

TEST_F(AccessCommands, ATokenIsShownOnceAndStoredOnlyAsAHash) {
  EXPECT_TRUE(refuses({"token", "--role", "viewer"}, "--label"));
  EXPECT_TRUE(refuses({"token", "--label", "ci"}, "--role"));
  EXPECT_TRUE(refuses({"token", "--label", "ci", "--role", "viewer", folder / "absent"}, "No such file"));
  EXPECT_TRUE(refuses({"token", "--label", "ci", "--role", "viewer", "--days", "0"}, "--days"));
  const std::string token = output_of({"token", "--label", "ci\n\"job\"", "--role", "Reviewer", folder}).substr(0, 40);
  EXPECT_THAT(contents_of(data_ / "diecast.sqlite"), Not(HasSubstr(token.substr(8))));
  Process server = serve_library({});
  const Endpoint endpoint{port_of(server.link())};
  EXPECT_EQ(fetch(endpoint, {"GET", "/api/layouts", bearer(token)}).status, 200);

  const std::string list = output_of({"token", "--list"});
  EXPECT_THAT(list, AllOf(HasSubstr("reviewer  active"), Not(HasSubstr(token.substr(8)))));
  output_of({"token", "--revoke", list.substr(0, list.find(' '))});
  EXPECT_EQ(fetch(endpoint, {"GET", "/api/layouts", bearer(token)}).status, 401);

  EXPECT_EQ(std::ranges::count(output_of({"audit", "--since", "1h"}), '\n'), 2);
  EXPECT_THAT(output_of({"audit", "--json", "--deed", "shared"}),
              AllOf(StartsWith(R"({"time":"2)"), HasSubstr(R"(ci\\x0)")));
  EXPECT_EQ(output_of({"audit", "--until", "2020-01-31T14:00Z"}), "");
  EXPECT_EQ(output_of({"audit", "--user", "nobody else"}), "");
  EXPECT_TRUE(refuses({"audit", "--since", "2027-02-30"}, "--since"));
}

TEST_F(AccessCommands, SignInStartsOnlyWhenItIsSetUpWholeAndPrintsNoLink) {
  const std::string secret = home_.path() / "secret";
  const auto with = [&](Arguments more) {
    more.insert(more.begin(), {"serve", folder, "--device", "cpu", "--listen", "127.0.0.1:0"});
    return more;
  };
  const std::string rule = "viewer everyone " + folder.string();
  const Arguments whole = {"--proxy-secret-file", secret, "--grant", rule, "--public-url", "https://chips.test"};
  EXPECT_TRUE(refuses(with({"--grant", rule}), "--proxy-secret-file"));
  EXPECT_TRUE(refuses(with({"--proxy-secret-file", secret, "--grant", rule}), "--public-url"));
  EXPECT_TRUE(refuses(with(whole), "cannot read"));
  std::ofstream(secret) << "short\n";
  EXPECT_TRUE(refuses(with(whole), "32"));
  std::ofstream(secret) << "\xef\xbb\xbf" << std::string(32, 's') << "\r\n\r\n";
  Process server = start(with(whole));
  const HttpHeaders headers = {{"diecast-proxy-secret", std::string(32, 's')}, {"x-forwarded-user", "guest"}};
  EXPECT_THAT(fetch(endpoint_in_log(server), {"GET", "/api/layouts", headers}).body, HasSubstr("adc.gds"));
  EXPECT_EQ(server.out(), "");
}

}  // namespace
}  // namespace diecast
