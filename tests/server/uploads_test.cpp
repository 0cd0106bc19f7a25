#include <soci/soci.h>

#include "server/library/upload_folder.h"
#include "server/net/gzip.h"
#include "tests/markers/samples.h"
#include "tests/server/program.h"
#include "tests/server/shelf.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Uploading : ShelfTest {
  HttpResponse send(const std::string& query, const std::string& bytes, const std::string& credential) {
    return fetch(library->endpoint, {"PUT", "/api/uploads?" + query, bearer(credential), bytes});
  }

  unsigned discard(const std::string& query, const std::string& credential) {
    return fetch(library->endpoint, {"DELETE", "/api/uploads?" + query, bearer(credential)}).status;
  }

  /// As far as the site is concerned, a request whose body is yet to come.
  HttpResponse begin(const std::string& name, size_t bytes) {
    HttpHeaders headers = bearer(owner);
    headers["content-length"] = std::to_string(bytes);
    return library->site.respond({"PUT", "/api/uploads?name=" + name, headers});
  }

  /// Hidden ones too, but not the lock.
  [[nodiscard]] std::vector<std::string> files() const {
    std::vector<std::string> all;
    for (const auto& file : fs::recursive_directory_iterator(uploads)) {
      if (file.is_regular_file() && file.path().filename() != "turn")
        all.push_back(file.path().lexically_relative(uploads));
    }
    std::ranges::sort(all);
    return all;
  }

  static std::string padded(size_t bytes) { return gds() + std::string(bytes - gds().size(), '\0'); }
};

TEST_F(Uploading, AFileAppearsWholeWithItsCompanionsAndIsRecorded) {
  start();
  const std::string bytes = padded(1'000'000);
  const HttpResponse response = send("name=My%20%22chip%22.GDS", bytes, owner);
  ASSERT_EQ(response.status, 201) << response.body;
  const std::string id = library->id_of("My \"chip\".GDS");
  EXPECT_EQ(response.body, R"({"layout_id":")" + id + R"(","name":"My \"chip\".GDS"})" + "\n");
  EXPECT_EQ(contents_of(uploads / "My \"chip\".GDS"), bytes);
  EXPECT_TRUE(entry(id, owner).has_upload_folder());
  EXPECT_TRUE(fs::is_empty(chips));

  const std::string markers = lyrdb_with(lyrdb_item("width", "top", "box: (1,1;2,2)"), "<cell><name>top</name></cell>");
  EXPECT_EQ(send("name=b.lyp", lyp("metal"), owner).status, 201);
  EXPECT_EQ(send("name=b.lyrdb", markers, owner).status, 201);
  EXPECT_EQ(send("name=b.gds.gz", gzipped(gds()), owner).status, 201);
  const wire::Uploads state = list(owner).uploads();
  EXPECT_EQ(state.companions_size(), 2);
  EXPECT_EQ(state.quota_bytes() - state.free_bytes(),
            bytes.size() + lyp("metal").size() + markers.size() + gzipped(gds()).size());
  EXPECT_EQ(Comparer(library->endpoint, library->id_of("b.gds.gz"), owner).marker_sets().sets_size(), 1);

  int records = 0;
  library->access.database().read(
      [&](soci::session& sql) { sql << "SELECT COUNT(*) FROM audit WHERE deed = 'uploaded'", soci::into(records); });
  EXPECT_EQ(records, 4);
}

TEST_F(Uploading, BadNamesAndContentsAreRefusedAndLeaveNothing) {
  start();
  for (const std::string query :
       {"", "name=..%2Fa.gds", "name=%2Ftmp%2Fa.gds", "name=.a.gds", "name=a.txt", "name=a%00.gds", "name=a%0A.gds",
        "name=%FF.gds", "name=a%5Cb.gds", "name=a.gds&folder=..", "name=a.gds&folder=%2Ftmp",
        "name=a.gds&folder=.arriving", "name=a.gds&folder=x%2F..%2F..%2Fchips"}) {
    EXPECT_EQ(send(query, gds(), owner).status, 400) << query;
    EXPECT_EQ(discard(query, owner), 400) << query;
  }
  EXPECT_EQ(send("name=" + std::string(300, 'a') + ".gds", gds(), owner).status, 400);
  EXPECT_THAT(send("name=a.gds", "PK\3\4 and more", owner).body, HasSubstr("a.gds: this is a zip archive"));
  EXPECT_THAT(send("name=a.gds", "", owner).body, testing::AnyOf(HasSubstr("empty"), HasSubstr("length")));
  EXPECT_EQ(send("name=a.gds.gz", gzipped("text"), owner).status, 415);
  for (const std::string name : {"a.lyp", "a.lyt", "a.lyd25", "a.lyrdb"}) {
    const HttpResponse response = send("name=" + name, gds(), owner);
    EXPECT_EQ(response.status, 415) << name;
    EXPECT_THAT(response.body, testing::StartsWith(name));
  }
  EXPECT_EQ(begin("a.gds", 1 << 30).errand->take(std::string(20'000, 'x')).value().status, 415);
  EXPECT_TRUE(eventually([&] { return files().empty(); }));

  fs::create_symlink(outside, uploads / "link");
  put(outside / "kept.gds");
  EXPECT_EQ(send("name=a.gds&folder=link", gds(), owner).status, 409);
  EXPECT_EQ(discard("name=kept.gds&folder=link", owner), 404);
  EXPECT_TRUE(exists(outside / "kept.gds"));
}

TEST_F(Uploading, OnlyAnOwnerOfTheFolderMayAddSeeOrDelete) {
  put(chips / "chip.gds");
  start();
  const std::string team = owner_in({uploads / "team"});
  const std::string id = library->id_of("chip.gds");
  ASSERT_EQ(send("name=common.gds", gds(), owner).status, 201);
  ASSERT_EQ(send("name=common.lyp", lyp("metal"), owner).status, 201);
  ASSERT_EQ(send("name=own.gds", gds(), team).status, 201);
  EXPECT_THAT(names(team), ElementsAre("uploads/team/own.gds"));
  EXPECT_THAT(list(team).uploads().folders(), ElementsAre("team"));
  EXPECT_THAT(list(team).uploads().companions(), IsEmpty());

  const std::string guest = guest_of(library->id_of("common.gds"), {.role = Role::kReviewer});
  for (const std::string& other : {team, guest, owner_in({chips}), library->owner_of(id), std::string(32, '0')}) {
    const unsigned status = other == std::string(32, '0') ? 401 : 403;
    EXPECT_EQ(send("name=new.gds&folder=", gds(), other).status, status);
    EXPECT_EQ(ask("/api/uploads?name=common.gds&folder=&bytes=1", other).status, status);
    EXPECT_EQ(discard("name=common.gds&folder=", other), status);
  }
  EXPECT_FALSE(list(guest).layouts(0).has_upload_folder());

  const HttpResponse outlasting = begin("late.gds", gds().size());
  outlasting.errand->take(gds());
  library->access.revoke(owner);
  EXPECT_EQ(outlasting.errand->finish().status, 403);
  EXPECT_FALSE(exists(uploads / "late.gds"));
}

TEST_F(Uploading, OfTwoWithOneNameTheSecondIsRefused) {
  start();
  const HttpResponse first = begin("a.gds", gds().size());
  const HttpResponse second = begin("a.gds", gds(true).size());
  first.errand->take(gds());
  second.errand->take(gds(true));
  library->catalogue.refresh();
  EXPECT_THAT(names(owner), IsEmpty());
  const HttpResponse receipt = first.errand->finish();
  EXPECT_EQ(second.errand->finish().status, 409);
  EXPECT_EQ(contents_of(uploads / "a.gds"), gds());
  EXPECT_THAT(receipt.body, HasSubstr(library->access.layout_id(uploads / "a.gds")));
  EXPECT_EQ(begin("a.gds", 1).status, 409);
  EXPECT_EQ(ask("/api/uploads?name=a.gds&bytes=1", owner).status, 409);
}

TEST_F(Uploading, UploadsUnderWayOnAnyServerCountAgainstTheQuota) {
  options.catalogue.upload_quota_bytes = 100'000;
  start();
  UploadFolder other_server(uploads, 100'000);
  std::vector<std::future<std::unique_ptr<UploadFolder::Arrival>>> racers;
  for (int index = 0; index < 8; ++index) {
    racers.push_back(std::async(std::launch::async, [&, index] {
      try {
        return std::make_unique<UploadFolder::Arrival>(other_server, uploads / fmt::format("{}.gds", index), 30'000);
      } catch (const HttpError&) {
        return std::unique_ptr<UploadFolder::Arrival>();
      }
    }));
  }
  std::vector<std::unique_ptr<UploadFolder::Arrival>> under_way;
  for (auto& racer : racers) under_way.push_back(racer.get());
  EXPECT_EQ(std::count(under_way.begin(), under_way.end(), nullptr), 5);
  EXPECT_EQ(ask("/api/uploads?name=a.gds&bytes=10000", owner).status, 204);
  EXPECT_EQ(ask("/api/uploads?name=a.gds&bytes=10001", owner).status, 413);
  EXPECT_THAT(begin("a.gds", 10'001).body, HasSubstr("10000 bytes left"));

  under_way.clear();
  EXPECT_THAT(files(), IsEmpty());
  EXPECT_EQ(send("name=a.gds", padded(100'000), owner).status, 201);
  EXPECT_EQ(begin("b.gds", 1).status, 413);
  EXPECT_EQ(discard("name=a.gds", owner), 204);
  EXPECT_EQ(send("name=b.gds", gds(), owner).status, 201);
}

TEST_F(Uploading, WhatACrashHasLeftIsClearedAwayAndAShortFileNeverAppears) {
  put(uploads / ".arriving/0123", "half");
  start();
  EXPECT_THAT(files(), IsEmpty());
  {
    const HttpResponse cut_short = begin("a.gds", 50'000);
    cut_short.errand->take(gds());
    EXPECT_EQ(cut_short.errand->finish().status, 400);
  }
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(Uploading, TheNextFileOfANameInheritsNoLinksCommentsOrViewers) {
  start();
  for (const bool by_hand : {false, true}) {
    ASSERT_EQ(send("name=a.gds&folder=run", gds(), owner).status, 201);
    const std::string id = library->id_of("a.gds");
    const std::string guest = guest_of(id, {.role = Role::kReviewer});
    Reviewer visitor(library->endpoint, id, guest);
    visitor.make(comment("about the first"));
    EXPECT_TRUE(by_hand ? fs::remove(uploads / "run/a.gds") : discard("name=a.gds&folder=run", owner) == 204);

    ASSERT_EQ(send("name=a.gds&folder=run", gds(true), owner).status, 201);
    EXPECT_NE(visitor.closure().code, 0);
    EXPECT_NE(library->id_of("a.gds"), id);
    EXPECT_EQ(entry(library->id_of("a.gds"), owner).open_comments(), 0);
    EXPECT_EQ(ask("/api/layouts", guest).status, 401);
    EXPECT_EQ(ask("/api/layouts?layout=" + id, owner).status, 404);
    EXPECT_EQ(TestViewer(library->endpoint, id, owner).closure().code, wire::CLOSE_CODE_UNKNOWN_LAYOUT);
    EXPECT_EQ(discard("name=a.gds&folder=run", owner), 204);
    EXPECT_THAT(names(owner), IsEmpty());
  }
  EXPECT_EQ(discard("name=a.gds&folder=run", owner), 404);
}

TEST_F(Uploading, ALayoutThatWasLostGetsItsReviewBackButOneThatWasDeletedDoesNot) {
  start();
  EXPECT_THAT(send("name=a.gds&fodler=run", gds(), owner).body, HasSubstr("takes no \"fodler\""));
  ASSERT_EQ(send("name=a.gds", gds(), owner).status, 201);
  const std::string id = library->id_of("a.gds");
  Reviewer(library->endpoint, id, owner).make(comment("about the first"));
  fs::remove(uploads / "a.gds");
  EXPECT_THAT(send("name=a.gds", gds(), owner).body, HasSubstr(id));
  EXPECT_EQ(entry(id, owner).open_comments(), 1);

  EXPECT_EQ(discard("name=a.gds", owner), 204);
  ASSERT_EQ(send("name=a.gds", gds(), owner).status, 201);
  EXPECT_NE(library->id_of("a.gds"), id);
}

TEST_F(Commands, ALibraryKeepsUploadsInItsDataFolderUnlessTheyAreOff) {
  const std::string bytes = contents_of(file_);
  for (const auto& [quota, status] : {std::pair("0", 403U), std::pair("100", 201U)}) {
    const Process server =
        start({"serve", home_.path(), "--device", "cpu", "--listen", "127.0.0.1:0", "--upload-quota", quota});
    const Endpoint endpoint{port_of(server.link())};
    const HttpHeaders headers = bearer(credential_from(server.link(), endpoint));
    EXPECT_EQ(fetch(endpoint, {"PUT", "/api/uploads?name=sent.gds", headers, bytes}).status, status);
  }
  EXPECT_TRUE(contents_of(data_ / "uploads/sent.gds") == bytes);
  EXPECT_TRUE(refuses({"serve", home_.path(), "--listen", "127.0.0.1:0", "--uploads", home_.path()}, "--uploads"));
}

}  // namespace
}  // namespace diecast
