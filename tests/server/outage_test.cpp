#include <gmock/gmock.h>
#include <soci/soci.h>

#include <future>

#include "layout/tech/technology.h"
#include "protocol/sharing.pb.h"
#include "protocol/technology.pb.h"
#include "server/base/file_version.h"
#include "server/bench/local_library.h"
#include "server/steering/technology_wire.h"
#include "server/storage/database_error.h"
#include "tests/server/guests.h"
#include "tests/server/program.h"
#include "tests/server/reviewer.h"
#include "tests/support/test_postgres.h"

namespace diecast {
namespace {

using soci::session;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

auto finds_it_away() {
  return testing::Throws<DatabaseError>(testing::Field(&DatabaseError::cause, DatabaseError::kAway));
}

void do_nothing(session& /*sql*/) {}

struct Outage : testing::Test {
  TestPostgres postgres;
  ScratchFolder folder;
};

TEST_F(Outage, ARestartBetweenTwoWritesCostsNeither) {
  Access access(folder.path(), postgres.url());
  const std::string id = access.layout_id("/before.gds");
  postgres.crash();
  postgres.start();
  access.layout_id("/after.gds");
  EXPECT_EQ(access.layouts().size(), 2);
  EXPECT_EQ(access.layouts().at(id), "/before.gds");
  EXPECT_EQ(access.database().health().outages, 0);
}

TEST_F(Outage, ADatabaseThatHangsReleasesEveryCallerAndRunsNoMoreJobsUntilItIsBack) {
  Database database(folder.path(), postgres.url() + "?connect_timeout=3");
  std::vector<std::future<void>> callers;
  const auto hang_halfway = [&](session& sql) {
    sql << "INSERT INTO layouts VALUES ('half', '')";
    postgres.freeze();
    for (int caller = 0; caller < 12; ++caller) {
      callers.push_back(std::async(std::launch::async, caller % 2 == 0 ? &Database::read : &Database::write, &database,
                                   Database::Job(do_nothing)));
    }
  };
  EXPECT_THAT([&] { database.write(hang_halfway); }, finds_it_away());
  for (std::future<void>& caller : callers) EXPECT_THROW(caller.get(), DatabaseError);
  EXPECT_FALSE(database.health().reachable);
  EXPECT_THAT([&] { database.read([](session& /*sql*/) { ADD_FAILURE(); }); }, finds_it_away());

  postgres.thaw();
  ASSERT_TRUE(eventually([&] { return database.health().reachable; }));
  database.write([](session& sql) { sql << "INSERT INTO layouts VALUES ('half', '') ON CONFLICT DO NOTHING"; });
  EXPECT_EQ(database.health().outages, 1);
  EXPECT_EQ(database.health().failed_reads, 7);
}

TEST_F(Outage, AWriteIsNotAcknowledgedUnlessItIsCommittedToDisk) {
  Database database(folder.path(), postgres.url() + "?options=-c%20synchronous_commit%3Doff");
  std::string setting;
  database.write([&](session& sql) { sql << "SHOW synchronous_commit", soci::into(setting); });
  EXPECT_EQ(setting, "on");
  const auto overlook_a_failure = [](session& sql) { EXPECT_ANY_THROW(sql << "NOT SQL"); };
  EXPECT_THROW(database.write(overlook_a_failure), DatabaseError);
}

TEST_F(Outage, ViewersGoOnNobodyIsAdmittedAndWritesAndRevocationsFollow) {
  TestServer server({.database_url = postgres.url()}, review_chip());
  Reviewer lead(server, Role::kOwner);
  Reviewer guest(server, Role::kReviewer);
  lead.make(comment("Before"));
  wire::SaveTechnologyRequest stack;
  *stack.mutable_technology() = to_wire({.stack = {.slabs = {{"metal", parse_layer_expression("1/0"), 0, 1}}}});
  lead.call<wire::LayoutTechnology>(stack);

  postgres.stop();
  const wire::NoteChange meanwhile = comment("Meanwhile");
  EXPECT_EQ(lead.refusal_of(meanwhile), CallError::kUnavailable);
  EXPECT_THAT(lead.complaint, HasSubstr("cannot reach its database"));
  TestViewer newcomer(server.endpoint, server.layout_id(), server.credential);
  EXPECT_EQ(newcomer.closure().code, wire::CLOSE_CODE_SERVER_ERROR);
  EXPECT_EQ(get(server, "/readyz").status, 200);

  const std::string next_revision(64, 'b');
  server.reload(review_chip(), next_revision);
  lead.watch_next_revision();
  EXPECT_THAT(lead.threads(), ElementsAre("1 Before"));
  EXPECT_EQ(lead.call<wire::LayoutTechnology>(wire::TechnologyRequest()).saved().slabs_size(), 1);

  postgres.start();
  Access elsewhere(folder.path(), postgres.url());
  elsewhere.links().revoke(server.layout_id(), elsewhere.links().of_layout(server.layout_id()).at(0).id);
  EXPECT_EQ(guest.closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
  EXPECT_TRUE(eventually([&] {
    int saved = 0;
    elsewhere.database().read([&](session& sql) {
      sql << "SELECT COUNT(*) FROM revisions WHERE sha256 = :sha", soci::into(saved), soci::use(next_revision);
    });
    return saved == 1;
  }));
  lead.make(meanwhile);
  EXPECT_THAT(lead.threads(), ElementsAre("1 Before", "2 Meanwhile"));
}

TEST_F(Outage, ARevocationInThePageOutlastsItsRoomsIdleTime) {
  using namespace std::chrono_literals;
  write_gds(test_chip().layout, folder.path() / "chip.gds");
  LocalLibrary::Options options{.catalogue = {.places = {folder.path()}}, .database_url = postgres.url()};
  options.rooms.encoders = only_x264();
  options.rooms.idle_life = 10ms;
  LocalLibrary library(options);
  const std::string id = library.id_of("chip.gds");
  wire::RevokeLinkRequest revocation;
  revocation.set_link_id(library.access.links().make(id, {}).link.id);
  {
    Reviewer lead(library.endpoint, id, library.owner_of(id));
    postgres.stop();
    EXPECT_EQ(lead.refusal_of(revocation), CallError::kUnavailable);
  }
  ASSERT_TRUE(eventually([&] { return !library.rooms.is_open(id); }));
  postgres.start();
  ASSERT_TRUE(eventually([&] { return library.access.database().health().reachable; }));
  EXPECT_TRUE(library.access.links().of_layout(id).at(0).revoked);
}

TEST_F(Outage, TheNewestQueuedWriteOfANameIsMadeBeforeAnyLaterJob) {
  Database database(folder.path(), postgres.url());
  postgres.stop();
  for (const std::string id : {"older", "newer"}) {
    database.write_or_queue(
        {"a row", [id](session& sql) { sql << "INSERT INTO layouts VALUES ('" << id << "', '')"; }});
  }
  EXPECT_THAT(database.queued_writes(), ElementsAre("a row"));
  postgres.start();
  std::string found;
  ASSERT_TRUE(eventually([&] { return database.health().reachable; }));
  database.read([&](session& sql) { sql << "SELECT id FROM layouts", soci::into(found); });
  EXPECT_EQ(found, "newer");
  EXPECT_THAT(database.queued_writes(), testing::IsEmpty());
}

TEST_F(Commands, ARevocationDuringAnOutageOutlastsTheServer) {
  TestPostgres postgres;
  Process server = serve({"--database", postgres.url()});
  const Endpoint endpoint{.port = port_of(server.link())};
  Access elsewhere("", postgres.url());
  const std::string id = elsewhere.layout_id(file_);
  wire::RevokeLinkRequest revocation;
  revocation.set_link_id(elsewhere.links().make(id, {}).link.id);
  Reviewer lead(endpoint, id, credential_from(server.link(), endpoint));
  postgres.stop();
  EXPECT_EQ(lead.refusal_of(revocation), CallError::kUnavailable);
  EXPECT_THAT(lead.complaint, HasSubstr("not stored yet"));
  server.send(SIGKILL);
  server.exit_status();
  postgres.start();

  const Access of_another_database(data_);
  EXPECT_FALSE(elsewhere.links().of_layout(id).at(0).revoked);
  EXPECT_THAT(serve({"--database", postgres.url()}).link(), HasSubstr("Open: "));
  EXPECT_TRUE(elsewhere.links().of_layout(id).at(0).revoked);
  EXPECT_TRUE(std::filesystem::is_empty(data_ / "revocations"));
  Process audit = start({"audit", "--deed", "revoked", "--database", postgres.url()});
  EXPECT_EQ(audit.exit_status(), 0);
  EXPECT_THAT(audit.out(), AllOf(HasSubstr("link " + revocation.link_id()), HasSubstr("127.0.0.1")));
}

TEST_F(Commands, ARevisionThatWasLoadedDuringAnOutageIsAnnouncedAfterIt) {
  TestPostgres postgres;
  const Process server = serve({"--database", postgres.url()});
  ASSERT_THAT(server.link(), HasSubstr("Open: "));
  Access elsewhere("", postgres.url());
  const auto announces_the_file = [&] {
    return elsewhere.running_servers().at(0).sha256 == FileVersion(file_).sha256();
  };
  ASSERT_TRUE(eventually(announces_the_file));
  postgres.stop();
  write_gds(review_chip().layout, file_);
  ASSERT_TRUE(eventually([&] { return server.err().find("Reloaded") != std::string::npos; }));
  postgres.start();
  EXPECT_TRUE(eventually(announces_the_file));
}

TEST_F(Commands, AServerWaitsForItsDatabaseLogsAnOutageOnceAndNeverThePassword) {
  TestPostgres postgres;
  const std::string url = postgres.url();
  const size_t password_at = url.find(':', url.find("//")) + 1;
  const std::string password = url.substr(password_at, url.find('@') - password_at);
  postgres.stop();
  EXPECT_TRUE(refuses({"link", "--list", "--database", url}, "Connection refused"));
  Process server = serve({"--database", url});
  const auto has_logged = [&](const char* words) {
    return eventually([&] { return server.err().find(words) != std::string::npos; });
  };
  ASSERT_TRUE(has_logged("waiting up to 60 s for the database"));
  postgres.start();
  const std::string link = server.link();
  const Endpoint endpoint{.port = port_of(link)};
  credential_from(link, endpoint);
  EXPECT_FALSE(std::filesystem::exists(data_ / "diecast.sqlite"));
  EXPECT_TRUE(refuses({"link", "--list", "--database", url + "?password=a%20'b"}, "password authentication failed"));

  postgres.stop();
  for (int request = 0; request < 3; ++request) {
    EXPECT_EQ(fetch(endpoint, {"POST", "/api/credential", {}, "code"}).status, 503);
  }
  postgres.start();
  ASSERT_TRUE(has_logged("the database is back"));
  const std::string log = server.err();
  EXPECT_THAT(log, HasSubstr("the database is away"));
  EXPECT_EQ(log.find("the database is away"), log.rfind("the database is away")) << log;
  EXPECT_THAT(log, Not(HasSubstr(password)));
}

}  // namespace
}  // namespace diecast
