#include "layout/error.h"
#include "protocol/compare.pb.h"
#include "protocol/presence.pb.h"
#include "server/access/api_tokens.h"
#include "server/access/rules.h"
#include "server/base/base64.h"
#include "tests/server/team.h"

namespace diecast {
namespace {

using enum Role;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

struct SignIn : Team {
  std::string session(const HttpHeaders& headers) { return ask("GET", "/api/session", headers).body; }

  unsigned renew(const std::string& lease, const HttpHeaders& headers) {
    return ask("POST", "/api/lease?layout=" + library->id_of("adc.gds") + "&lease=" + lease, headers).status;
  }
};

TEST_F(SignIn, HeadersCountOnlyTogetherWithTheSecret) {
  start_signed_in();
  HttpHeaders headers = from_proxy("lead");
  EXPECT_THAT(session(headers), HasSubstr(R"("user":"lead")"));
  EXPECT_EQ(ask("GET", "/api/layouts", headers).status, 200);
  for (const std::string& wrong : {std::string(), std::string(kSecret + 1), kSecret + std::string("0")}) {
    headers["diecast-proxy-secret"] = wrong;
    EXPECT_THAT(session(headers), HasSubstr(R"("user":"")"));
    EXPECT_EQ(ask("GET", "/api/layouts", headers).status, 401);
    EXPECT_EQ(ask("GET", "/healthz", headers).status, 200);
  }
  headers["authorization"] = "Basic " + to_base64(std::string("urn:lead:") + kSecret);
  EXPECT_EQ(ask("GET", "/api/layouts", headers).status, 200);
}

TEST_F(SignIn, HeadersCountForNothingUnlessItIsSetUp) {
  start();
  EXPECT_EQ(session(from_proxy("lead")), R"({"sign_in":false})");
  EXPECT_EQ(role_in("adc.gds", "", "&as=lead"), std::nullopt);
}

TEST_F(SignIn, TheHighestRuleForAFolderCountsAndAnUnlistedOneGrantsNothing) {
  start_signed_in();
  EXPECT_EQ(role_in("pll.gds", "", "&as=lead"), std::nullopt);  // a/bc is not below a/b.
  EXPECT_EQ(role_in("top.gds", "", "&as=lead"), std::nullopt);
  EXPECT_EQ(role_in("adc.gds", "", "&as=guest"), std::nullopt);
  EXPECT_EQ(library->rooms.lobbies().size(), 0);
  EXPECT_EQ(role_in("adc.gds", "", "&as=lead"), kOwner);
  EXPECT_EQ(role_in("adc.gds", "", "&as=designer"), kReviewer);
  EXPECT_EQ(role_in("pll.gds", "", "&as=designer"), kViewer);
  EXPECT_THAT(ask("GET", "/api/layouts", from_proxy("lead")).body, AllOf(HasSubstr("dac.gds"), Not(HasSubstr("pll"))));
}

TEST_F(SignIn, AUserIsOnePersonWhomTheProxyNames) {
  start_signed_in();
  wire::Introduction typed;
  typed.set_name("The lead");
  const wire::Person one = enter("adc.gds", "", "&as=visitor")->call<wire::Member>(typed).person();
  const wire::Person other = enter("adc.gds", "", "&as=visitor")->call<wire::Member>(typed).person();
  EXPECT_EQ(one.name(), "The visitor");
  EXPECT_EQ(one.id(), other.id());
  EXPECT_NE(one.id(), enter("adc.gds", "", "&as=lead")->call<wire::Member>(typed).person().id());
}

TEST_F(SignIn, OneWithoutALinkIsNoOwnerForThat) {
  start_signed_in();
  const auto lead = enter("adc.gds", "", "&as=lead");
  const auto visitor = enter("adc.gds", "", "&as=visitor");
  EXPECT_EQ(failure_of(*visitor, link_for(wire::ROLE_VIEWER)), CallError::kForbidden);
  EXPECT_EQ(visitor->call<wire::OwnAccess>(wire::DescribeAccessRequest()).in_use().role(), wire::ROLE_VIEWER);
  const auto list = lead->call<wire::LinkList>(wire::ListLinksRequest());
  ASSERT_EQ(list.visitors_size(), 2);
  EXPECT_EQ(list.visitors(1).user(), "visitor");
  EXPECT_EQ(list.visitors(1).role(), wire::ROLE_VIEWER);
}

TEST_F(SignIn, ASharedLinkGoesToTheUserAndIsNoWayRoundSigningIn) {
  start_signed_in();
  const auto lead = enter("adc.gds", "", "&as=lead");
  const auto made = lead->call<wire::MadeLink>(link_for(wire::ROLE_REVIEWER));
  EXPECT_EQ(ask("POST", "/api/credential", {}, made.code()).status, 401);
  const HttpResponse traded = ask("POST", "/api/credential", from_proxy("guest"), made.code());
  EXPECT_EQ(traded.status, 200);
  EXPECT_EQ(traded.body, "");
  EXPECT_EQ(role_in("adc.gds", "", "&as=guest"), kReviewer);
  EXPECT_EQ(role_in("dac.gds", "", "&as=guest"), std::nullopt);

  ask("POST", "/api/credential", from_proxy("visitor"), made.code());
  EXPECT_EQ(role_in("adc.gds", "", "&as=visitor"), kReviewer);
  const auto guest = enter("adc.gds", "", "&as=guest");
  wire::RevokeLinkRequest revoke;
  revoke.set_link_id(made.link().terms().link_id());
  lead->call<wire::LinkList>(revoke);
  EXPECT_EQ(guest->closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
  EXPECT_EQ(role_in("adc.gds", "", "&as=visitor"), kViewer);
}

TEST_F(SignIn, OwnersLinksAndOldCredentialsOpenNothing) {
  start_signed_in();
  const std::string credential = library->owner_of(library->id_of("adc.gds"));
  EXPECT_EQ(role_in("adc.gds", credential), std::nullopt);
  EXPECT_EQ(role_in("adc.gds", credential, "&as=visitor"), kViewer);
  EXPECT_EQ(ask("POST", "/api/credential", from_proxy("guest"), library->access.make_library_code({at("a")})).status,
            401);
}

TEST_F(SignIn, ATokenNeedsNoProxyAndGainsNothingFromOne) {
  start_signed_in();
  const std::string token = ApiTokens(library->access.database()).make({.label = "ci", .places = {at("a/bc")}}).secret;
  EXPECT_EQ(role_in("pll.gds", token), kViewer);
  EXPECT_EQ(role_in("adc.gds", token, "&as=lead"), std::nullopt);
  const HttpHeaders beside_the_proxys = {{"authorization", "Bearer of.the.proxy"}, {"diecast-token", token}};
  EXPECT_THAT(ask("GET", "/api/layouts", beside_the_proxys).body, HasSubstr("pll.gds"));
}

TEST_F(SignIn, AnotherSitesPageCannotBorrowTheCookieEvenToRead) {
  start_signed_in();
  const auto status_with = [&](const std::string& name, const std::string& value) {
    HttpHeaders headers = from_proxy("lead");
    headers[name] = value;
    return ask("GET", "/api/layouts", headers).status;
  };
  EXPECT_EQ(status_with("sec-fetch-site", "same-origin"), 200);
  EXPECT_EQ(status_with("sec-fetch-site", "none"), 200);
  EXPECT_EQ(status_with("referer", "https://chips.test/?layout=1"), 200);
  EXPECT_EQ(status_with("sec-fetch-site", "same-site"), 403);
  EXPECT_EQ(status_with("sec-fetch-site", "cross-site"), 403);
  EXPECT_EQ(status_with("origin", "https://wiki.chips.test"), 403);
  EXPECT_EQ(status_with("referer", "https://chips.test.example/"), 403);
}

TEST_F(SignIn, OnlyItsOwnUserRenewsALeaseAndOtherRolesEndIt) {
  start_signed_in();
  const auto designer = enter("adc.gds", "", "&as=designer&lease=1");
  EXPECT_EQ(renew("1", from_proxy("designer", groups.at("designer"))), 204);
  EXPECT_EQ(renew("2", from_proxy("designer", groups.at("designer"))), 404);
  EXPECT_EQ(renew("1", from_proxy("visitor", groups.at("designer"))), 404);
  EXPECT_EQ(renew("1", {{"x-forwarded-user", "designer"}}), 401);
  EXPECT_EQ(renew("1", from_proxy("designer", "Site Staff")), 404);
  EXPECT_THAT(designer->closure().reason, HasSubstr("roles"));
}

TEST_F(SignIn, ASocketEndsWhenItsOwnLeaseLapses) {
  start_signed_in(4);
  const auto kept = knock("adc.gds", "", "&as=lead&lease=1");
  kept->until([](const auto&) { return true; });
  const auto left = knock("adc.gds", "", "&as=lead&lease=2");
  left->until([](const auto&) { return true; });
  EXPECT_TRUE(eventually([&] {
    renew("1", from_proxy("lead"));
    left->socket.receive(std::chrono::steady_clock::now() + std::chrono::milliseconds(20));
    return left->socket.closure().has_value();
  }));
  EXPECT_THAT(left->closure().reason, HasSubstr("signed in"));
  EXPECT_EQ(renew("2", from_proxy("lead")), 404);
  EXPECT_EQ(renew("1", from_proxy("lead")), 204);
}

TEST_F(SignIn, ASideTakesARoleInItsFolderAndOnlyItsOwnerPassesItOn) {
  start(
      {.secret_file = at("secret"), .grants = {"owner user:lead " + at("a/b"), "viewer user:lead " + at("a/top.gds")}});
  const auto lead = enter("adc.gds", "", "&as=lead");
  lead->messages_before_pong();  // It has its seat by then.
  wire::ShareSideRequest share;
  share.set_shared(true);
  const auto sharing = [&](const std::string& name) {
    share.set_side(library->id_of(name));
    return failure_of(*lead, share);
  };
  const std::shared_ptr<const Sides> sides = library->rooms.lobbies().at(0)->room().seats().at(0)->grant.sides->get();
  EXPECT_TRUE(sides->has(library->id_of("top.gds")));
  EXPECT_FALSE(sides->has(library->id_of("pll.gds")));
  EXPECT_EQ(sharing("dac.gds"), std::nullopt);
  EXPECT_EQ(sharing("top.gds"), CallError::kForbidden);
  EXPECT_EQ(sharing("pll.gds"), CallError::kForbidden);
}

TEST_F(SignIn, ARuleMayBeTypedLooselyButNotMisspelt) {
  create_directory(root / "a/with blank");
  create_directory_symlink(root / "a/b", root / "alias");
  const Rules rules({"  Owner\tGROUP:/cad team   " + at("a/with blank/ \r"), "viewer Everyone " + at("alias"),
                     "reviewer user:lead /"},
                    {at("a")});
  EXPECT_EQ(rules.standing_of("guest", {"/cad team"}),
            (Standing{{{at("a/with blank"), kOwner}, {at("a/b"), kViewer}}}));
  EXPECT_EQ(rules.standing_of("lead", {}).in(at("a/top.gds")), kReviewer);
  EXPECT_EQ(rules.standing_of("lead", {}).in(at("secret")), std::nullopt);

  const std::map<std::string, std::string> refused = {{"admin user:lead " + at("a"), "ROLE is"},
                                                      {"owner lead " + at("a"), "WHO is"},
                                                      {"owner group: " + at("a"), "WHO is"},
                                                      {"owner group:x,y " + at("a"), "comma"},
                                                      {"owner " + at("a"), "ROLE WHO /FOLDER"},
                                                      {"owner everyone a/b", "whole path"},
                                                      {"", "ROLE WHO /FOLDER"},
                                                      {"owner everyone " + at("a/B"), "No such file"},
                                                      {"owner everyone " + at("secret"), "serves nothing"}};
  for (const auto& entry : refused) {
    EXPECT_THAT([&] { Rules({entry.first}, {at("a")}); }, ThrowsMessage<InputError>(HasSubstr(entry.second)));
  }
}

}  // namespace
}  // namespace diecast
