#include <regex>

#include "server/api/metrics_routes.h"
#include "server/base/terminal.h"
#include "tests/server/program.h"
#include "tests/server/script.h"
#include "tests/support/test_postgres.h"

namespace diecast {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kScrapersSecret = "0123456789abcdefghijklmnopqrstuv";

/// By name and labels. Fails the test on a line that is not of Prometheus's text format.
std::map<std::string, double> samples_of(const HttpResponse& response) {
  EXPECT_EQ(response.status, 200) << response.body;
  const std::regex sample(R"(([a-z_]+(\{[a-z]+="[^"]*"(,[a-z]+="[^"]*")*\})?) (\S+))");
  std::map<std::string, double> samples;
  std::istringstream lines(response.body);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# ")) continue;
    std::smatch parts;
    EXPECT_TRUE(std::regex_match(line, parts, sample) && samples.emplace(parts[1], std::stod(parts[4])).second) << line;
  }
  return samples;
}

struct Metrics : testing::Test {
  Metrics() {
    write_gds(test_chip().layout, folder.path() / "secret_name.gds");
    folder.write("broken.gds", contents_of(folder.path() / "secret_name.gds").substr(0, 2000));
    const std::string secret_file = folder.write("scraper.txt", kScrapersSecret + "\r\n");
    library.emplace(LocalLibrary::Options{{.places = {folder.path()}}, {.encoders = only_x264()}, [&](Site& site) {
                                            add_metrics_routes(site, secret_file);
                                          }});
    id = library->id_of("secret_name.gds");
  }

  HttpResponse scrape(const std::string& credential = kScrapersSecret) const {
    return fetch(library->endpoint, {"GET", "/metrics", bearer(credential)});
  }

  std::string token(std::optional<Role> role) {
    return ApiTokens(library->access.database()).make({.role = role}).secret;
  }

  ScratchFolder folder;
  std::optional<LocalLibrary> library;
  std::string id;
};

TEST_F(Metrics, OpenToScrapersAndToOwnersOfEverything) {
  EXPECT_EQ(scrape("").status, 401);
  EXPECT_EQ(scrape(kScrapersSecret + "0").status, 401);
  EXPECT_EQ(scrape(token(Role::kReviewer)).status, 403);
  EXPECT_EQ(scrape(library->owner_of(id)).status, 403);
  EXPECT_EQ(scrape(token(Role::kOwner)).status, 200);
  for (const std::string& scraper : {kScrapersSecret, token(std::nullopt)}) {
    EXPECT_EQ(scrape(scraper).status, 200);
    EXPECT_THAT((ApiUser{library->endpoint, scraper, id}.send("GET", "layout").status), testing::AnyOf(401, 403));
  }
}

TEST_F(Metrics, CountWhatHappensAndNameNoLayout) {
  const auto before = samples_of(scrape());
  TestViewer viewer(library->endpoint, id, library->owner_of(id));
  viewer.until(wire::ServerMessage::kLayout);
  viewer.settle(test_camera(1));
  const ApiUser lead{library->endpoint, token(Role::kOwner), id};
  lead.ask(201, "POST", "comments", "text=Hello&at=1,1");
  EXPECT_EQ((ApiUser{lead.endpoint, lead.credential, library->id_of("broken.gds")}.send("GET", "layout").status), 422);
  EXPECT_EQ(fetch(library->endpoint, {"GET", "/secret_name"}).status, 404);
  EXPECT_TRUE(eventually([&] { return library->rooms.counts().loaded == 1; }));

  const HttpResponse response = scrape();
  const auto after = samples_of(response);
  const auto rise = [&](const std::string& name) {
    return after.at(name) - (before.contains(name) ? before.at(name) : 0);
  };
  EXPECT_EQ(after.at("diecast_viewers"), 1);
  EXPECT_EQ(after.at(R"(diecast_rooms{state="open"})"), 1);
  EXPECT_EQ(after.at("diecast_layouts_loaded_total"), 1);
  EXPECT_EQ(after.at("diecast_layouts_failed_total"), 1);
  EXPECT_EQ(after.at("diecast_database_up"), 1);
  EXPECT_GT(after.at("diecast_host_memory_bytes"), 0);
  EXPECT_GT(after.at("process_resident_memory_bytes"), 1e6);
  EXPECT_GT(rise("process_threads"), 0);
  EXPECT_GE(rise(R"(diecast_pictures_sent_total{kind="piece"})"), viewer.pieces_received);
  EXPECT_GE(rise(R"(diecast_picture_bytes_sent_total{kind="frame"})"), viewer.frames.at(0).h264().size());
  EXPECT_GE(rise(R"(diecast_frame_seconds_count{step="draw"})"), viewer.frames.size());
  EXPECT_EQ(rise(R"(diecast_call_seconds_count{lane="store"})"), 1);
  EXPECT_EQ(rise(R"(diecast_http_responses_total{route="/api/v1/comments",status="201"})"), 1);
  EXPECT_EQ(rise(R"(diecast_http_responses_total{route="other",status="404"})"), 1);
  EXPECT_THAT(response.body, AllOf(Not(HasSubstr("secret")), Not(HasSubstr(id))));
}

TEST(MetricsOnPostgres, AreScrapedWhileItIsAway) {
  TestPostgres postgres;
  const ScratchFolder folder;
  const std::string secret_file = folder.write("scraper.txt", kScrapersSecret);
  LocalLibrary library({.catalogue = {.places = {folder.path()}},
                        .furnish = [&](Site& site) { add_metrics_routes(site, secret_file); },
                        .database_url = postgres.url()});
  const ApiUser script{library.endpoint, ApiTokens(library.access.database()).make({}).secret};
  const auto scrape = [&] { return samples_of(fetch(library.endpoint, {"GET", "/metrics", bearer(kScrapersSecret)})); };
  EXPECT_EQ(scrape().at("diecast_database_up"), 1);
  postgres.stop();
  EXPECT_TRUE(is_refusal(script.send("GET", "layouts"), 503, "database"));
  EXPECT_EQ(scrape().at("diecast_database_up"), 0);
  EXPECT_EQ(scrape().at("diecast_database_outages_total"), 1);
}

struct Logs : Commands {
  /// Throws if a line is not one.
  static std::vector<nlohmann::json> objects_of(const std::string& log) {
    std::vector<nlohmann::json> objects;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
      objects.push_back(nlohmann::json::parse(line));
      EXPECT_THAT(objects.back().at("time").get<std::string>(), testing::MatchesRegex("20..-..-..T..:..:..\\....Z"));
    }
    return objects;
  }
};

TEST_F(Logs, AreOneObjectALineToTheLastErrorWhateverAFileIsCalled) {
  const std::string file = home_.write("a\"b\\c\n\xff\x1b é.gds", contents_of(file_).substr(0, 2000));
  Process server = start({file, "--log-format", "json", "--device", "cpu", "--listen", "127.0.0.1:0"});
  EXPECT_EQ(server.exit_status(), 2);
  const nlohmann::json last = objects_of(server.err()).at(std::ranges::count(server.err(), '\n') - 1);
  EXPECT_EQ(last["level"], "critical");
  EXPECT_THAT(last["message"].get<std::string>(), testing::ContainsRegex(R"(a"b\\c\\x0.\\x..\\x1. é\.gds)"));
}

TEST_F(Logs, HoldNoCodeOrCredentialEvenAtTheLowestLevel) {
  Process server = serve({"--log-format", "JSON", "--log-level", "debug"});
  const std::string link = server.link();
  const Endpoint endpoint{port_of(link)};
  const std::string credential = credential_from(link, endpoint);
  EXPECT_EQ((ApiUser{endpoint, credential}.send("GET", "layout").status), 200);
  EXPECT_EQ(fetch(endpoint, {"GET", "/metrics", bearer(credential)}).status, 200);
  EXPECT_EQ(fetch(endpoint, {"GET", "/" + credential}).status, 404);
  server.send(SIGTERM);
  EXPECT_EQ(server.exit_status(), 0);
  EXPECT_GT(objects_of(server.err()).size(), 4);
  EXPECT_THAT(server.err(), AllOf(HasSubstr("/api/v1/layout with 200"), Not(HasSubstr(credential)),
                                  Not(HasSubstr(link.substr(link.size() - 32)))));
}

TEST_F(Logs, InTextCarryTheDateAndHeedTheLevel) {
  Process usual = serve();
  Process quiet = serve({"--log-level", "error"});
  EXPECT_FALSE(usual.link().empty() || quiet.link().empty());
  EXPECT_THAT(usual.err(), testing::ContainsRegex("^20..-..-.. ..:..:.. info: "));
  EXPECT_EQ(quiet.err(), "");
  EXPECT_TRUE(refuses({"--log-level", "loud"}, "--log-level takes"));
  EXPECT_TRUE(refuses({"--log-format", "xml"}, "--log-format takes"));
}

TEST_F(Logs, BlankOutSecretsThatAMessageQuotes) {
  EXPECT_TRUE(refuses({"postgresql://diecast:hunter2@db/reviews"}, "diecast:***@db/reviews"));
  EXPECT_EQ(without_secrets("no postgres://a:p@ss/w@h:5432/d or http://h:80/x"),
            "no postgres://a:***@h:5432/d or http://h:80/x");
  EXPECT_EQ(without_secrets("host=h PASSWORD='two words' ?password=x&user=u"),
            "host=h PASSWORD='***' ?password=***&user=u");
  EXPECT_EQ(without_secrets("see https://h/#code=0123"), "see https://h/#code=***");
}

}  // namespace
}  // namespace diecast
