#include <future>

#include "tests/markers/samples.h"
#include "tests/server/comparer.h"
#include "tests/server/script.h"
#include "tests/support/picture.h"

namespace diecast {
namespace {

using nlohmann::json;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

struct Api : ScriptedLibrary {
  /// "width" has two markers in the top cell, the second of them from `x`, and "space" has one in the block.
  static std::string drc_results(const std::string& x = "30") {
    return lyrdb_with(lyrdb_item("width", "top", "box: (10,10;12,12)") +
                          lyrdb_item("width", "top", "box: (" + x + ",10;32,12)") +
                          lyrdb_item("space", "block", "box: (1,1;3,3)"),
                      "<cell><name>top</name></cell><cell><name>block</name></cell>");
  }

  Picture picture(const ApiUser& user, const std::string& fields) const {
    const HttpResponse response = user.send("GET", "picture?" + fields);
    if (response.status != 200) throw std::runtime_error(response.body);
    return read_png(pictures.write("picture.png", response.body));
  }

  ScratchFolder pictures;
};

TEST_F(Api, FindsAFileThatHasJustBeenWrittenWithoutLoadingIt) {
  ci.layout_id = "";
  EXPECT_EQ(ci.get("layouts")["layouts"].size(), 1);
  const std::string path = canonical(write_chip("run7/new.gds"));
  const json found = ci.get("find?path=" + path);
  EXPECT_EQ(found["path"], path);
  EXPECT_EQ(found["role"], "reviewer");
  write_chip("run8/new.gds");
  EXPECT_TRUE(is_refusal(ci.send("GET", "find?path=new.gds"), 409, "2 layouts"));
  EXPECT_EQ(ci.get("find?path=run7/new.gds")["id"], found["id"]);
  EXPECT_TRUE(is_refusal(ci.send("GET", "find?path=ew.gds"), 404, "ew.gds"));
  EXPECT_EQ(ci.get("layouts")["layouts"].size(), 3);
  EXPECT_TRUE(library->rooms.lobbies().empty());
}

TEST_F(Api, ATokenForOneFolderLearnsNothingOfAnother) {
  const std::string other = canonical(write_chip("other/theirs.gds").parent_path());
  ApiUser neighbour = with_token(Role::kOwner, "neighbour", other);
  for (const char* target : {"layout", "picture", "link", "comments", "markers", "marker-sets", "shared-links"}) {
    EXPECT_TRUE(is_refusal(neighbour.send("GET", target), 403, "no access")) << target;
  }
  neighbour.layout_id = "";
  EXPECT_THAT(neighbour.get("layouts").dump(), AllOf(HasSubstr("theirs.gds"), Not(HasSubstr("chip.gds"))));
  EXPECT_EQ(neighbour.send("GET", "find?path=chip.gds").status, 404);
  EXPECT_EQ(neighbour.send("GET", "find?path=" + canonical(folder.path() / "soc/chip.gds").string()).status, 404);
  EXPECT_TRUE(library->rooms.lobbies().empty());
}

TEST_F(Api, EachWriteTakesItsRole) {
  const ApiUser viewer = with_token(Role::kViewer);
  ci.ask(201, "POST", "comments", "text=Hello&at=1,1");
  ci.ask(201, "PUT", "marker-sets?name=drc", drc_results());
  EXPECT_EQ(viewer.send("POST", "comments", "text=Hello&at=1,1").status, 403);
  EXPECT_EQ(viewer.send("POST", "comments/reply", "text=Hello&comment=1").status, 403);
  EXPECT_EQ(viewer.send("POST", "comments/resolve", "comment=1").status, 403);
  EXPECT_EQ(viewer.send("PUT", "marker-sets?name=drc", drc_results("31")).status, 403);
  EXPECT_EQ(with_token(Role::kReviewer).send("DELETE", "marker-sets?set=drc").status, 403);
  EXPECT_EQ(ci.send("POST", "shared-links", "role=viewer").status, 403);
  EXPECT_EQ(ci.send("GET", "shared-links").status, 403);
  const std::string link_id = owner.ask(201, "POST", "shared-links", "role=viewer&cell=block&open_all=true")["id"];
  EXPECT_EQ(ci.send("DELETE", "shared-links?id=" + link_id).status, 403);
  EXPECT_EQ(owner.get("shared-links")["links"][0]["state"], "active");
  EXPECT_EQ(viewer.get("comments")["comments"].size(), 1);
  EXPECT_EQ(viewer.get("markers")["total"], 3);
}

TEST_F(Api, NamesWhatIsWrongWithARequest) {
  const std::vector<std::tuple<std::string, std::string, std::string, unsigned, std::string>> rows = {
      {"GET", "picture?sise=10x10", "", 400, "\"sise\""},
      {"GET", "picture?size=5000x10", "", 400, "4096"},
      {"GET", "picture?size=1x1&size=2x2", "", 400, "size is given twice"},
      {"GET", "picture?box=1,2,3", "", 400, "box takes four numbers"},
      {"GET", "picture?layers=9/9", "", 400, "no layer 9/9"},
      {"GET", "picture?cell=absent", "", 400, "no cell \"absent\""},
      {"GET", "picture?hide=absent*", "", 400, "absent*"},
      {"GET", "picture?theme=blue", "", 400, "dark or light"},
      {"GET", "picture?comment=7", "", 404, "no comment"},
      {"GET", "picture?marker=1-2", "", 404, "no such marker"},
      {"GET", "picture?marker=x", "", 400, "id of a marker"},
      {"GET", "markers?limit=1001", "", 400, "to 1000"},
      {"GET", "markers?rule=absent", "", 404, "absent"},
      {"POST", "comments", R"({"text": "a", "at": [1, 2], "colour": null})", 400, "\"colour\""},
      {"POST", "comments", R"({"text": "a", "at": {"x": 1}})", 400, "at takes"},
      {"POST", "comments", R"({"text": "a",})", 400, "not valid JSON"},
      {"POST", "comments", "text=a", 400, "needs a place"},
      {"POST", "comments", "at=1,1", 400, "\"text\""},
      {"POST", "comments", "at=1,1&text=50% done", 400, "%25"},
      {"POST", "comments", "at=1,1&text=\xb5m", 400, "text is not in UTF-8"},
      {"POST", "comments", "at=1,1&text=" + std::string(4001, 'a'), 400, "4000"},
      {"POST", "comments", std::string(70'000, 'a'), 413, "65536"},
      {"POST", "shared-links", "role=owner", 400, "viewer or a reviewer"},
      {"POST", "shared-links", "role=viewer&days=366", 400, "365"},
      {"POST", "shared-links", "role=viewer&only_cell=", 400, "only_cell is empty"},
      {"POST", "shared-links", R"({"role": "viewer", "only_cell": null})", 400, "only_cell is empty"},
      {"POST", "shared-links", "role=viewer&cell=block", 400, "give only_cell"},
      {"POST", "shared-links", "role=viewer&only_cell=block&layers=1/0", 400, "give only_layers"},
      {"DELETE", "shared-links?id=absent", "", 404, "no link"},
      {"PUT", "marker-sets", "top 1000\n", 400, "\"name\""},
  };
  for (const auto& [method, target, body, status, cause] : rows) {
    EXPECT_TRUE(is_refusal(owner.send(method, target, body), status, cause)) << target << " " << body.substr(0, 60);
  }
  EXPECT_TRUE(is_refusal(ApiUser{owner.endpoint, owner.credential}.send("GET", "layout"), 400, "?layout=ID"));
  EXPECT_TRUE(is_refusal(ApiUser{owner.endpoint, owner.credential, "0123"}.send("GET", "layout"), 404, "0123"));
  EXPECT_TRUE(is_refusal(ApiUser{owner.endpoint, "diecast_0", id}.send("GET", "layout"), 401, "token"));
  EXPECT_TRUE(owner.get("shared-links")["links"].empty());
}

TEST_F(Api, DrawsTheBoxAndTheLayersThatAreAskedFor) {
  const Picture block = picture(ci, "box=50,0,70,10&size=200x100&layers=2/0&theme=light");
  ASSERT_EQ(block.width_px, 200);
  EXPECT_EQ(block.color(95, 50), 0xffffff);
  EXPECT_NE(block.color(105, 50), 0xffffff);
  EXPECT_NE(picture(ci, "box=50,0,70,10&size=200x100&theme=light").color(95, 50), 0xffffff);
  EXPECT_EQ(picture(ci, "box=50,0,70,10&size=200x100&layers=2/0&theme=light&hide=bl*").color(105, 50), 0xffffff);
  EXPECT_NE(picture(ci, "cell=block&size=100x100&layers=2/0&theme=light").color(10, 10), 0xffffff);
}

TEST_F(Api, OutlinesAMarkerAndACommentWhereTheyAre) {
  constexpr uint32_t kInk = 0xffe14d;
  ci.ask(201, "PUT", "marker-sets?name=drc", drc_results());
  const json marker = ci.get("markers?rule=space")["markers"][0];
  const std::string marker_id = marker["id"];
  EXPECT_EQ(marker["places"], 2);
  ci.ask(201, "POST", "comments", "text=Here&marker=" + marker_id);
  for (const std::string& subject : {"marker=" + marker_id, std::string("comment=1")}) {
    const Picture drawn = picture(ci, subject + "&size=300x300");
    EXPECT_EQ(drawn.color(100, 150), kInk) << subject;
    EXPECT_EQ(drawn.color(150, 199), kInk) << subject;
    EXPECT_NE(drawn.color(150, 150), kInk) << subject;
  }
  // From afar it is a ring.
  const std::string far = "marker=" + ci.get("markers")["markers"][0]["id"].get<std::string>();
  EXPECT_EQ(picture(ci, far + "&size=200x200&box=-989,-989,1011,1011").color(113, 100), kInk);
}

TEST_F(Api, DrawsACommentOnAComparisonWithItsDifferences) {
  write_chip("soc/smaller.gds", 80);
  library->catalogue.refresh();
  Reviewer lead(library->endpoint, id, owner.credential);
  wire::NoteChange compared = comment("compared");
  *compared.mutable_create()->mutable_view()->mutable_comparison() = comparison_with(library->id_of("smaller.gds"));
  lead.make(comment("plain"));
  lead.make(compared);
  const std::string frame = "&size=100x100&box=0,0,100,100";
  EXPECT_NE(picture(owner, "comment=2" + frame).color(90, 50), picture(owner, "comment=1" + frame).color(90, 50));
}

TEST_F(Api, APlainLinkHoldsAViewAndNoCredential) {
  EXPECT_EQ(ci.get("link?box=0,0,500nm,1")["url"], "?layout=" + id + "#v=1&box=0,0,0.5,1");
  EXPECT_TRUE(library->rooms.lobbies().empty());
  EXPECT_THAT(ci.get("link?cell=top&layers=*/0&hide=bl*&depth=0")["url"],
              EndsWith("#v=1&top=top&depth=0&glob=bl%2A&layers=1/0,2/0"));
}

TEST_F(Api, ASharedLinkOpensItsScopeUntilItIsRevoked) {
  ci.ask(201, "POST", "comments", "text=About the top&at=1,1");
  ci.ask(201, "PUT", "marker-sets?name=drc", drc_results());
  ApiUser vendor = with_link(R"({"role": "reviewer", "only_cell": "block", "label": "Vendor", "days": 0.5})");
  EXPECT_EQ(vendor.get("layout")["top"], "block");
  EXPECT_TRUE(vendor.get("comments")["comments"].empty());
  EXPECT_EQ(vendor.get("markers")["total"], 1);
  EXPECT_EQ(vendor.send("GET", "picture?cell=top").status, 400);
  EXPECT_EQ(vendor.send("GET", "picture?comment=1").status, 404);
  EXPECT_EQ(vendor.send("PUT", "marker-sets?name=drc", drc_results("31")).status, 403);
  const ApiUser lister{vendor.endpoint, vendor.credential};
  const json heard = {lister.get("layouts"), vendor.get("layout"), vendor.get("marker-sets")};
  EXPECT_THAT(heard.dump(), AllOf(Not(HasSubstr("chip.gds")), Not(HasSubstr("width")), Not(HasSubstr("soc"))));
  EXPECT_EQ(lister.send("GET", "find?path=chip.gds").status, 404);

  const std::string link_id = owner.get("shared-links")["links"][0]["id"];
  EXPECT_EQ(owner.ask(200, "DELETE", "shared-links?id=" + link_id)["state"], "revoked");
  EXPECT_EQ(vendor.send("GET", "layout").status, 403);
}

TEST_F(Api, ALinkToSomeLayersIsToldThatItGetsNoMarkers) {
  const ApiUser vendor = with_link("role=viewer&only_layers=1/0");
  EXPECT_EQ(owner.get("shared-links")["links"][0]["shows_markers"], false);
  for (const char* target : {"markers", "marker-sets"}) {
    EXPECT_TRUE(is_refusal(vendor.send("GET", target), 403, "shows no markers")) << target;
  }
}

TEST_F(Api, ReadsCommentsWithoutLoadingUnlessTheirAreasMayHaveChanged) {
  const auto unload = [&] {
    library->rooms.close_if_idle(id);
    return !library->rooms.is_open(id);
  };
  ci.ask(201, "POST", "comments", "text=Hello&at=1,1");
  const json loaded = ci.get("comments");
  const ApiUser guest = with_link("role=viewer");
  ASSERT_TRUE(eventually(unload));
  EXPECT_EQ(ci.get("comments"), loaded);
  EXPECT_EQ(guest.get("comments"), loaded);
  EXPECT_EQ(ci.get("link?comment=1")["url"], loaded["comments"][0]["url"]);

  write_chip("soc/chip.gds", 200);
  const json later = ci.get("comments?areas=false");
  EXPECT_NE(later["sha256"], loaded["sha256"]);
  EXPECT_EQ(later["comments"][0]["revision"], "earlier");
  EXPECT_EQ(later["comments"][0]["area"], "unknown");
  EXPECT_FALSE(library->rooms.is_open(id));
  EXPECT_EQ(guest.send("GET", "comments?areas=false").status, 403);
  EXPECT_EQ(ci.get("comments")["comments"][0]["area"], "same");
}

TEST_F(Api, ARetryAddsNothingTwice) {
  const std::string body = "\xef\xbb\xbf{\"text\": \"Width < 0.14 µm\\r\\n& more\", \"box\": [1, 2, 3, 4]}\r\n";
  const json first = ci.ask(201, "POST", "comments", body);
  EXPECT_EQ(first["text"], "Width < 0.14 µm\n& more");
  EXPECT_EQ(first["author"], "ci");
  EXPECT_THAT(first["url"], EndsWith("#comment=" + first["id"].get<std::string>()));
  EXPECT_EQ(ci.ask(200, "POST", "comments", body), first);
  EXPECT_EQ(owner.ask(201, "POST", "comments", body)["number"], 2);
  EXPECT_EQ(ci.ask(201, "POST", "comments?key=run-7", body)["number"], 3);
  EXPECT_EQ(ci.ask(200, "POST", "comments?key=run-7", "text=Other words&at=0,0")["number"], 3);

  ci.ask(201, "POST", "comments/reply", "comment=1&text=Still there");
  EXPECT_EQ(ci.ask(200, "POST", "comments/reply", "comment=1&text=Still there")["thread"].size(), 1);
  ci.ask(201, "POST", "comments/reply", "comment=2&text=Still there");
  ci.ask(200, "POST", "comments/resolve?comment=1");
  EXPECT_EQ(ci.ask(200, "POST", "comments/resolve?comment=1")["thread"].size(), 2);
  EXPECT_EQ(ci.get("comments?status=open")["comments"].size(), 2);
  EXPECT_EQ(ci.ask(200, "POST", "comments/reopen?comment=1")["status"], "open");
}

TEST_F(Api, ANightlyUploadReplacesItsLastAndKeepsLinksToMarkersThatRemain) {
  const json first = ci.ask(201, "PUT", "marker-sets?name=drc", drc_results());
  EXPECT_EQ(first["failing"], 3);
  EXPECT_EQ(first["rules"][0]["count"], 2);
  EXPECT_EQ(first["first_failing"]["box_um"], json({10, 10, 12, 12}));
  const std::string stays = first["first_failing"]["id"];
  const std::string goes = ci.get("markers?offset=1&limit=1")["markers"][0]["id"];
  EXPECT_THAT(first["first_failing"]["url"], EndsWith("?layout=" + id + "#marker=" + stays));
  EXPECT_EQ(ci.ask(200, "PUT", "marker-sets?name=drc", drc_results()), first);

  EXPECT_TRUE(is_refusal(ci.send("PUT", "marker-sets?name=drc", "<report-database><items>"), 400, "drc"));
  EXPECT_EQ(ci.get("marker-sets")["sets"], json::array({first}));

  const json second = ci.ask(201, "PUT", "marker-sets?name=drc", drc_results("31"));
  EXPECT_EQ(ci.get("marker-sets")["sets"], json::array({second}));
  EXPECT_EQ(ci.send("GET", "link?marker=" + stays).status, 200);
  EXPECT_EQ(ci.send("GET", "link?marker=" + goes).status, 404);

  // Nor does an owner's script replace what somebody else has added.
  const json clean = owner.ask(201, "PUT", "marker-sets?name=drc", lyrdb_with(""));
  EXPECT_EQ(clean["failing"], 0);
  EXPECT_TRUE(clean["first_failing"].is_null());
  EXPECT_TRUE(is_refusal(owner.send("DELETE", "marker-sets?set=drc"), 409, "2 sets"));
  EXPECT_EQ(owner.send("DELETE", "marker-sets?set=" + second["id"].get<std::string>()).status, 204);
  EXPECT_EQ(ci.get("markers")["total"], 0);
}

TEST_F(Api, TheCleanResultOfAnotherLayoutDoesNotPassForClean) {
  const json set = ci.ask(201, "PUT", "marker-sets?name=drc",
                          "<report-database><top-cell>other</top-cell><cells><cell><name>other</name></cell></cells>"
                          "<items/></report-database>");
  EXPECT_THAT(set["problem"], testing::HasSubstr("other"));
  EXPECT_TRUE(set["failing"].is_null());
}

TEST_F(Api, PagesThroughALargeUpload) {
  std::string calibre = "top 1000\nspace\n30000 30000 0 Jan 1 00:00:00 2000\n";
  for (int marker = 0; marker < 30'000; ++marker) {
    calibre += "e " + std::to_string(marker + 1) + " 1\n" + std::to_string(marker) + " 0 40000 1000\n";
  }
  ci.ask(201, "PUT", "marker-sets?name=first", drc_results());
  EXPECT_EQ(ci.ask(201, "PUT", "marker-sets?name=second", calibre)["count"], 30'000);
  const json page = ci.get("markers?offset=2&limit=3&waived=false");
  EXPECT_EQ(page["total"], 30'003);
  EXPECT_EQ(page["markers"][0]["set"], "first");
  EXPECT_EQ(page["markers"][2]["box_um"], json({0.001, 0, 40, 1}));
  EXPECT_EQ(ci.get("markers?offset=30002")["markers"].size(), 1);
  EXPECT_EQ(ci.get("markers?rule=space")["total"], 30'001);
  EXPECT_EQ(ci.get("markers?set=first&waived=true")["total"], 0);
}

TEST_F(Api, NeverAnswersFromTheRevisionBeforeTheFileWasWritten) {
  EXPECT_EQ(ci.get("layout")["bbox_um"], json({0, 0, 100, 100}));
  write_chip("soc/chip.gds", 200);
  EXPECT_EQ(ci.get("layout")["bbox_um"], json({0, 0, 200, 200}));
  const std::string link_id = owner.ask(201, "POST", "shared-links", "role=viewer")["id"];

  resize_file(folder.path() / "soc/chip.gds", 150);
  const HttpResponse broken = ci.send("GET", "picture");
  EXPECT_TRUE(is_refusal(broken, 422, "chip.gds"));
  EXPECT_THAT(broken.body, Not(HasSubstr(folder.path().string())));
  EXPECT_EQ(owner.ask(200, "DELETE", "shared-links?id=" + link_id)["state"], "revoked");
  write_chip("soc/chip.gds", 300);
  EXPECT_EQ(ci.get("layout")["bbox_um"], json({0, 0, 300, 300}));
}

TEST(ApiOfOneFile, WaitsForTheLayoutUnseenAndWithinBounds) {
  LocalServer server({.lobby = {.max_viewers = 1}});
  const ApiUser script{server.endpoint, server.credential};
  const HttpResponse early = script.send("GET", "layout?wait=0");
  EXPECT_TRUE(is_refusal(early, 503, "still loading"));
  EXPECT_TRUE(early.headers.contains("retry-after"));

  // Of seventeen, one is turned away at once.
  std::vector<std::future<HttpResponse>> waiting;
  while (waiting.size() < 17) {
    waiting.push_back(std::async(std::launch::async, [&] { return script.send("GET", "layout"); }));
  }
  const auto is_done = [](const auto& answer) {
    return answer.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  EXPECT_TRUE(eventually([&] { return std::ranges::any_of(waiting, is_done); }));
  EXPECT_EQ(server.lobby.viewer_count(), 0);
  server.lobby.open(test_chip(), {x264_row()});
  const Entrant guest(server, server.credential_for(Role::kViewer));
  std::multiset<unsigned> statuses;
  for (auto& answer : waiting) statuses.insert(answer.get().status);
  EXPECT_EQ(statuses.count(200), 16);
  EXPECT_EQ(statuses.count(429), 1);
  EXPECT_EQ(script.get("layouts")["layouts"][0]["id"], server.layout_id());
  EXPECT_EQ(script.get("link")["url"], server.site.options.address);
}

}  // namespace
}  // namespace diecast
