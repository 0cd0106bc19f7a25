#include "protocol/review.pb.h"
#include "protocol/technology.pb.h"
#include "server/access/api_tokens.h"
#include "server/access/audit_keeper.h"
#include "server/access/token.h"
#include "server/storage/schema.h"
#include "tests/server/team.h"
#include "tests/support/test_postgres.h"

namespace diecast {
namespace {

using enum Role;
using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

struct Standings : Team {
  Standings() { start(); }
};

TEST_F(Standings, ALibrarysLinkMakesAnOwnerOfEachOfItsPlaces) {
  const std::string owner = owner_of({at("a/b"), at("elsewhere")});
  EXPECT_EQ(role_in("adc.gds", owner), kOwner);
  EXPECT_EQ(role_in("pll.gds", owner), std::nullopt);
  const std::string more = library->access.make_library_code({at("a/bc")});
  const HttpResponse traded = ask("POST", "/api/credential", bearer(owner), more);
  EXPECT_EQ(traded.body, owner);
  EXPECT_FALSE(traded.headers.contains("diecast-layout"));
  EXPECT_EQ(role_in("pll.gds", owner), kOwner);
  EXPECT_EQ(role_in("adc.gds", owner), kOwner);
  EXPECT_EQ(ask("POST", "/api/credential", {}, library->access.make_library_code({at("a")}, {})).status, 401);
}

TEST_F(Standings, ACodeForAnyServedLayoutIsTradedAndSaysWhich) {
  const std::string id = library->id_of("pll.gds");
  const HttpResponse traded = ask("POST", "/api/credential", {}, library->access.links().make(id, {}).code);
  EXPECT_EQ(traded.headers.at("diecast-layout"), id);
  EXPECT_EQ(role_in("pll.gds", traded.body), kViewer);
  const std::string outside = library->access.layout_id(at("outside.gds"));
  EXPECT_EQ(ask("POST", "/api/credential", {}, library->access.make_code(outside)).status, 401);
}

TEST_F(Standings, NoSideAndNoOwnershipReachesPastWhatIsServed) {
  std::filesystem::copy_file(at("a/top.gds"), at("outside.gds"));
  const std::string owned = library->access.layout_id(at("outside.gds"));
  const std::string below = library->access.layout_id(at("below.gds"));
  const std::string owner = owner_of({root});
  library->access.trade(library->access.make_code(owned), owned, owner, "");
  const auto viewer = enter("adc.gds", owner);
  const Grant grant = library->rooms.lobbies().at(0)->check({owner}).grant.value();
  EXPECT_TRUE(grant.sides->get()->has(library->id_of("pll.gds")));
  EXPECT_FALSE(grant.sides->get()->has(owned));
  EXPECT_FALSE(grant.sides->get()->has(below));
  EXPECT_THAT(library->access.owned_layouts(grant),
              AllOf(testing::Contains(library->id_of("pll.gds")), Not(testing::Contains(below))));
}

TEST_F(Standings, ATokenOpensItsFoldersUntilItExpiresOrIsRevoked) {
  ApiTokens tokens(library->access.database());
  const ApiTokens::Made made = tokens.make({.label = "ci", .role = kReviewer, .places = {at("a/b")}});
  EXPECT_EQ(role_in("adc.gds", made.secret), kReviewer);
  EXPECT_EQ(role_in("pll.gds", made.secret), std::nullopt);
  EXPECT_EQ(role_in("adc.gds", tokens.make({.label = "old", .expires_unix_s = unix_now_s()}).secret), std::nullopt);
  const std::string scraper = tokens.make({.label = "scraper", .role = std::nullopt}).secret;
  EXPECT_EQ(role_in("adc.gds", scraper), std::nullopt);
  EXPECT_TRUE(holdings_of(library->access.database(), Applicant{scraper}).reads_metrics);

  const auto script = enter("adc.gds", made.secret);
  EXPECT_TRUE(tokens.revoke(made.token.id));
  EXPECT_EQ(script->closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
  EXPECT_EQ(ask("GET", "/api/layouts", bearer(made.secret)).status, 401);
}

TEST_F(Standings, WhileRechecksFailViewersStayNobodyComesAndARevocationCountsAfterwards) {
  const std::string owner = owner_of({at("a")});
  const auto staying = enter("adc.gds", owner);
  const std::string other = owner_of({at("a")});
  const auto revoked = enter("adc.gds", other);
  run_sql("ALTER TABLE token_places RENAME TO away");
  library->access.revoke(other);
  const uint64_t failures = library->access.database().health().failed_reads;
  EXPECT_TRUE(eventually([&] { return library->access.database().health().failed_reads > failures; }));
  EXPECT_EQ(knock("adc.gds", owner)->closure().code, wire::CLOSE_CODE_SERVER_ERROR);
  run_sql("ALTER TABLE away RENAME TO token_places");
  EXPECT_EQ(revoked->closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
  staying->settle(test_camera(1));
}

struct TeamInAnOutage : Team {
  ~TeamInAnOutage() override { library.reset(); }
  TestPostgres postgres;
};

TEST_F(TeamInAnOutage, ALinkRevokedWhileTheDatabaseIsAwayEndsAtOnceAndForGood) {
  start({}, postgres.new_database());
  const auto owner = enter("adc.gds", owner_of({at("a")}));
  const auto made = owner->call<wire::MadeLink>(link_for(wire::ROLE_VIEWER));
  const std::string credential = ask("POST", "/api/credential", {}, made.code()).body;
  const auto guest = enter("adc.gds", credential);
  guest->messages_before_pong();
  postgres.stop();
  wire::RevokeLinkRequest revoke;
  revoke.set_link_id(made.link().terms().link_id());
  EXPECT_EQ(failure_of(*owner, revoke), CallError::kUnavailable);
  EXPECT_THAT(guest->closure().reason, HasSubstr("revoked"));
  postgres.start();
  EXPECT_TRUE(eventually([&] { return ask("GET", "/api/layouts", bearer(credential)).status == 401; }));
  EXPECT_EQ(role_in("adc.gds", credential), std::nullopt);
}

TEST(ReleasedAccess, OwnersAndGuestsOfAVersion5DatabaseStay) {
  const ScratchFolder folder;
  {
    soci::session sql("sqlite3", (folder.path() / "diecast.sqlite").native());
    sql << "CREATE TABLE migrations (version BIGINT PRIMARY KEY)";
    for (size_t step = 0; step < 5; ++step) {
      for (const char* statement : migrations().at(step)) sql << statement;
      sql << "INSERT INTO migrations VALUES (" << step + 1 << ")";
    }
    sql << "INSERT INTO layouts VALUES ('1d', '/chips/top.gds')";
    sql << "INSERT INTO browsers VALUES ('0a', '" << hash_of_token("of an owner") << "', 1, ''), ('0b', '"
        << hash_of_token("of a guest") << "', 1, '')";
    sql << "INSERT INTO owners VALUES ('0a', '1d')";
    sql << "INSERT INTO links VALUES ('0c', '" << hash_of_token("code")
        << "', '1d', '', 2, '', '', '', 1, 9999999999, 0)";
    sql << "INSERT INTO guests VALUES ('0b', '0c')";
  }
  Access access(folder.path());
  const auto role_of = [&](const std::string& credential) {
    return choose_pass(access.passes({credential}, "1d"), "", {}).grant.value().role;
  };
  EXPECT_EQ(role_of("of an owner"), kOwner);
  EXPECT_EQ(role_of("of a guest"), kReviewer);
  EXPECT_EQ(role_of(access.trade("code", access.layout_of_code("code"), "", "").credential), kReviewer);
}

struct AuditLog : Team {
  static auto did(const std::string& deed, const std::string& what) {
    return AllOf(Field(&AuditRecord::deed, deed), Field(&AuditRecord::what, HasSubstr(what)));
  }

  /// Whatever opening writes has been written once this returns.
  std::unique_ptr<TestViewer> seated(const std::string& credential, const std::string& query = "") {
    std::unique_ptr<TestViewer> viewer = enter("adc.gds", credential, query);
    viewer->messages_before_pong();
    return viewer;
  }
};

TEST_F(AuditLog, SaysWhoOpenedSharedRevokedAndExportedWhatFromWhere) {
  start_signed_in();
  seated("", "&as=lead");
  const auto lead = seated("", "&as=lead");
  wire::MakeLinkRequest request = link_for(wire::ROLE_VIEWER);
  request.set_label("Fab\n\x1b");
  wire::RevokeLinkRequest revoke;
  revoke.set_link_id(lead->call<wire::MadeLink>(request).link().terms().link_id());
  lead->call<wire::LinkList>(revoke);
  wire::ReportRequest report;
  report.set_format(wire::ReportRequest::CSV);
  lead->call<wire::ReportFile>(report);
  lead->call<wire::FileHandle>(wire::WriteTechnologyRequest());
  for (int repeats = 0; repeats < 3; ++repeats) lead->call<wire::ExportRecorded>(wire::ExportNotice());

  const std::vector<AuditRecord> all = records();
  EXPECT_THAT(all, ElementsAre(did("opened", ""), did("shared", "Fab\\x0"), did("revoked", revoke.link_id()),
                               did("exported", "report as CSV"), did("exported", ""), did("exported", "picture")));
  for (const AuditRecord& record : all) {
    EXPECT_EQ(record.user, "lead");
    EXPECT_EQ(record.address, "192.0.2.7");
    EXPECT_EQ(record.path, at("a/b/adc.gds"));
  }
}

TEST_F(AuditLog, TakesNoForwardedAddressWithoutTheSecret) {
  start();
  seated(owner_of({at("a")}), "&as=lead");
  EXPECT_THAT(records(), ElementsAre(AllOf(Field(&AuditRecord::address, "127.0.0.1"), Field(&AuditRecord::user, ""))));
}

TEST_F(AuditLog, WithoutARecordNothingLeavesButAnOwnerCanEnterAndRevoke) {
  start();
  wire::RevokeLinkRequest revoke;
  revoke.set_link_id(library->access.links().make(library->id_of("adc.gds"), {}).link.id);
  run_sql("DROP TABLE audit");
  const auto owner = seated(owner_of({at("a")}));
  EXPECT_EQ(failure_of(*owner, link_for(wire::ROLE_VIEWER)), CallError::kUnavailable);
  EXPECT_EQ(failure_of(*owner, wire::WriteTechnologyRequest()), CallError::kUnavailable);
  EXPECT_EQ(failure_of(*owner, revoke), std::nullopt);
  for (const Link& link : library->access.links().of_layout(library->id_of("adc.gds"))) EXPECT_TRUE(link.revoked);
}

TEST_F(AuditLog, KeepsRecordsForAsLongAsWasLastAskedFor) {
  start();
  Database& database = library->access.database();
  for (const int days : {10, 400, 900}) {
    audit(database, {}, Deed::kShared, "", std::to_string(days));
    run_sql("UPDATE audit SET at_us = at_us - 86400000000 * " + std::to_string(days) + " WHERE what = '" +
            std::to_string(days) + "'");
  }
  const auto left_by = [&](const std::string& days) {
    {
      const AuditKeeper keeper(database, days);
    }
    return records().size();
  };
  EXPECT_EQ(left_by("0"), 3);
  EXPECT_EQ(left_by(""), 3);
  EXPECT_EQ(left_by("500"), 2);
  run_sql("DELETE FROM audit_retention");
  EXPECT_EQ(left_by(""), 1);
}

}  // namespace
}  // namespace diecast
