#include <webp/decode.h>

#include "layout/demo/demo_chip.h"
#include "server/compare/side_rights.h"
#include "server/library/thumbnails.h"
#include "tests/markers/samples.h"
#include "tests/server/shelf.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

struct Listings : ShelfTest {
  HttpResponse thumbnail(const std::string& id, const std::string& credential) {
    HttpResponse response;
    eventually([&] { return (response = ask("/api/thumbnail?layout=" + id, credential)).status != 202; });
    return response;
  }

  /// Red less blue, over all pixels.
  static int64_t redness(const HttpResponse& response) {
    int width = 0;
    int height = 0;
    const std::unique_ptr<uint8_t, decltype(&WebPFree)> rgb(
        WebPDecodeRGB(reinterpret_cast<const uint8_t*>(response.body.data()), response.body.size(), &width, &height),
        WebPFree);
    EXPECT_EQ(std::pair(width, height), std::pair(480, 320)) << response.status;
    int64_t sum = 0;
    for (int at = 0; rgb && at < 3 * width * height; at += 3) sum += rgb.get()[at] - rgb.get()[at + 2];
    return sum;
  }

  static std::vector<std::string> marker_names(Comparer& viewer) {
    std::vector<std::string> all;
    const wire::MarkerSets sets = viewer.marker_sets();
    for (const wire::MarkerSetInfo& set : sets.sets()) all.push_back(fmt::format("{} {}", set.name(), set.count()));
    std::ranges::sort(all);
    return all;
  }
};

TEST_F(Listings, EachSeesOnlyWhatTheyMayOpen) {
  for (const char* name : {"a/one.gds", "ab/two.gds", "b/\xff\n.gds"}) put(chips / name);
  start();
  EXPECT_THAT(names(owner), ElementsAre("chips/a/one.gds", "chips/ab/two.gds", "chips/b/\\xff\\x0a.gds"));
  const std::string of_a = owner_in({chips / "a"});
  EXPECT_THAT(names(of_a), ElementsAre("chips/a/one.gds"));
  EXPECT_FALSE(list(of_a).has_uploads());
  EXPECT_THAT(names(owner_in({chips / "empty"})), IsEmpty());

  const std::string two = library->id_of("two.gds");
  for (const std::string path : {"/api/layouts", "/api/thumbnail"}) {
    EXPECT_EQ(ask(path + "?layout=" + two, of_a).status, 404);
    EXPECT_EQ(ask(path + "?layout=" + two, of_a).body, ask(path + "?layout=" + std::string(32, '0'), of_a).body);
    EXPECT_EQ(ask(path + "?layout=" + two, std::string(32, '0')).status, 401);
  }
  EXPECT_EQ(ask("/api/layouts", owner_in({outside})).status, 401);
  const wire::LayoutList::Entry seen = entry(two, owner);
  EXPECT_EQ(seen.role(), wire::ROLE_OWNER);
  EXPECT_EQ(seen.bytes(), gds().size());
  EXPECT_NEAR(seen.changed(), static_cast<double>(unix_now_s()), 600);
  EXPECT_FALSE(seen.has_upload_folder());
  EXPECT_TRUE(library->rooms.lobbies().empty());
}

TEST_F(Listings, OpenCommentsAndVisitorsAreCountedAndALimitedGuestLearnsOfNeither) {
  put(chips / "secret/chip.gds");
  put(chips / "other.gds");
  start();
  const std::string id = library->id_of("chip.gds");
  EXPECT_FALSE(entry(id, owner).loaded());
  Reviewer reviewer(library->endpoint, id, owner);
  const std::string first = reviewer.make(comment("one"));
  reviewer.make(comment("two"));
  wire::NoteChange compared = comment("three");
  *compared.mutable_create()->mutable_view()->mutable_comparison() = comparison_with(library->id_of("other.gds"));
  reviewer.make(compared);
  EXPECT_EQ(entry(id, owner).open_comments(), 3);
  reviewer.make(resolve(first));
  EXPECT_EQ(entry(id, owner).open_comments(), 2);
  EXPECT_TRUE(eventually([&] { return entry(id, owner).loaded() && entry(id, owner).visitors_size() == 1; }));

  const std::string of_one_side = owner_in({chips / "secret"});
  EXPECT_EQ(entry(id, of_one_side).open_comments(), 1);
  SideRights(library->access.database(), id).share(library->id_of("other.gds"), "", true);
  EXPECT_EQ(entry(id, of_one_side).open_comments(), 2);

  const std::string guest = guest_of(id, {.role = Role::kReviewer});
  EXPECT_THAT(names(guest), ElementsAre("/chip.gds"));
  EXPECT_EQ(entry(id, guest).open_comments(), 1);
  EXPECT_EQ(thumbnail(id, guest).status, 200);

  const std::string sha256 = library->rooms.open(id)->room().revision()->sha256.get();
  for (const Link& link : {Link{.scope = {"vendor"}}, Link{.scope = {"", {{1, 0}}}}, Link{.sha256 = sha256}}) {
    const std::string limited = guest_of(id, link);
    wire::LayoutList expected;
    expected.set_library(true);
    wire::LayoutList::Entry& only = *expected.add_layouts();
    only.set_id(id);
    only.set_name(link.scope.cell.empty() ? "chip.gds" : "vendor");
    only.set_role(wire::ROLE_VIEWER);
    only.set_link_id(entry(id, limited).link_id());
    EXPECT_EQ(ask("/api/layouts", limited).body, expected.SerializeAsString());
    EXPECT_EQ(thumbnail(id, limited).status, 403);
  }
  EXPECT_EQ(ask("/api/layouts?layout=" + id, guest_of(id, {.sha256 = sha256_of('a')})).status, 403);
  age_links(library->access);
  EXPECT_THAT(ask("/api/layouts", guest).body, HasSubstr("expired"));
}

TEST_F(Listings, AnUnchangedListIsNotSentAgainAndALargeOneIsCompressed) {
  for (int index = 0; index < 50; ++index) put(chips / fmt::format("{}.gds", index));
  start();
  library->catalogue.refresh();
  const HttpResponse plain = ask("/api/layouts", owner);
  const HttpResponse packed = ask("/api/layouts", owner, {{"accept-encoding", "gzip"}});
  EXPECT_EQ(packed.headers.at("content-encoding"), "gzip");
  EXPECT_LT(packed.body.size(), plain.body.size() / 2);

  std::string tag = plain.headers.at("etag");
  const auto has_changed = [&](const std::string& credential) {
    const HttpResponse response = ask("/api/layouts", credential, {{"if-none-match", tag}});
    if (response.status == 200) tag = response.headers.at("etag");
    return response.status != 304;
  };
  EXPECT_FALSE(has_changed(owner));
  put(chips / "new.gds");
  library->catalogue.refresh();
  EXPECT_TRUE(has_changed(owner));
  EXPECT_FALSE(has_changed(owner));
  thumbnail(library->id_of("new.gds"), owner);
  EXPECT_TRUE(has_changed(owner));
  const Reviewer visitor(library->endpoint, library->id_of("new.gds"), owner);
  EXPECT_TRUE(has_changed(owner));
  EXPECT_TRUE(has_changed(owner_in({chips / "new.gds"})));
}

TEST_F(Listings, AThumbnailIsDrawnWithoutARoomInTheLayoutsStyleAndAgainWhenThatChanges) {
  put(chips / "chip.gds");
  put(chips / "chip.lyp", lyp("red"));
  start();
  const std::string id = library->id_of("chip.gds");
  const std::string tag = entry(id, owner).thumbnail();
  const int64_t red = redness(thumbnail(id, owner));
  EXPECT_GT(red, 0);
  EXPECT_NE(entry(id, owner).thumbnail(), tag);
  EXPECT_EQ(std::pair(entry(id, owner).width_um(), entry(id, owner).height_um()), std::pair(15.0, 11.0));
  EXPECT_EQ(library->rooms.counts().loaded, 0);
  EXPECT_EQ(library->rooms.residents().usage().host_bytes, 0);

  // Another server of the same database has it at once.
  Catalogue catalogue(library->access, options.catalogue);
  Rooms rooms(library->access, catalogue, options.rooms);
  Site site(library->access, catalogue, rooms, {});
  EXPECT_EQ(redness(Thumbnails(site).answer(catalogue.find(id).value())), red);

  put(chips / "chip.lyp", lyp("blue", "#0000ff"));
  library->catalogue.refresh();
  EXPECT_LT(redness(thumbnail(id, owner)), 0);
}

TEST_F(Listings, ACorruptFileSaysWhyAndIsNotTriedAgainUntilItChanges) {
  put(chips / "secret/chip.gds", gds().substr(0, 200));
  start();
  const std::string id = library->id_of("chip.gds");
  const HttpResponse refusal = thumbnail(id, owner);
  EXPECT_EQ(refusal.status, 422);
  EXPECT_THAT(refusal.body, testing::StartsWith("chip.gds: byte "));
  EXPECT_EQ(ask("/api/thumbnail?layout=" + id, owner).status, 422);
  EXPECT_EQ(entry(id, owner).problem(), refusal.body);
  const std::string guest = guest_of(id, {});
  EXPECT_THAT(entry(id, guest).problem() + thumbnail(id, guest).body, Not(HasSubstr("byte")));

  put(chips / "secret/chip.gds");
  EXPECT_EQ(thumbnail(id, owner).status, 200);
  EXPECT_EQ(entry(id, owner).problem(), "");
}

TEST_F(Listings, ALargeFileGetsItsThumbnailWhenItIsOpened) {
  fs::resize_file(put(chips / "chip.gds"), Thumbnails::kMaxFileBytes + 2048);  // Zeros may follow the end.
  start();
  const std::string id = library->id_of("chip.gds");
  EXPECT_THAT(thumbnail(id, owner).body, HasSubstr("when it is opened"));
  const Reviewer visitor(library->endpoint, id, owner);
  EXPECT_TRUE(eventually([&] { return entry(id, owner).width_um() == 15; }));
  EXPECT_EQ(thumbnail(id, owner).status, 200);
}

TEST_F(Listings, NoRoomLeavesForAThumbnail) {
  put(chips / "idle.gds");
  write_gds(make_demo_chip(1), chips / "large.gds");
  options.rooms.residents = std::make_shared<Residents>(Residents::Options{{.max_memory_mb = 16}});
  start();
  Reviewer(library->endpoint, library->id_of("idle.gds"), owner).notes();
  ASSERT_TRUE(eventually([&] { return library->rooms.viewer_count() == 0; }));
  EXPECT_THAT(thumbnail(library->id_of("large.gds"), owner).body, HasSubstr("when it is opened"));
  EXPECT_TRUE(library->rooms.is_open(library->id_of("idle.gds")));
}

TEST_F(Listings, StyleAndTechnologyFilesArePickedUpButNotThroughLinksThatLeadOut) {
  const std::string stack =
      "<klayout-macro><text>m = input(1, 0)\nz(m, zstart: 1.0, height: 2.0)</text></klayout-macro>";
  put(chips / "kit/named.lyp", lyp("inner"));
  put(chips / "kit/named.lyd25", stack);
  put(outside / "named.lyp", lyp("outer"));
  put(outside / "named.lyd25", stack);
  for (const auto& [name, kit] : {std::pair("in", chips / "kit"), std::pair("out", outside)}) {
    put(chips / name / (std::string(name) + ".gds"));
    for (const char* file : {"named.lyp", "named.lyd25"}) fs::create_symlink(kit / file, chips / name / file);
  }
  start();
  for (const auto& [name, taken] : {std::pair("in.gds", true), std::pair("out.gds", false)}) {
    const Reviewer visitor(library->endpoint, library->id_of(name), owner);
    const std::shared_ptr<const Chip> chip = library->rooms.open(library->id_of(name))->room().revision()->chip;
    EXPECT_EQ(chip->sheet.origin.find("named.lyp") != std::string::npos, taken) << name;
    EXPECT_EQ(chip->technology->stack.nominal, !taken) << name;
  }
}

TEST_F(Listings, MarkerFilesNamedAfterALayoutComeAndGoWithTheDisk) {
  const std::string lyrdb = lyrdb_with(lyrdb_item("width", "top", "box: (1,1;2,2)"), "<cell><name>top</name></cell>");
  const std::string calibre = "top 1000\nwidth\n1 1 0 Jan 1 00:00:00 2027\np 1 4\n0 0\n0 10\n10 10\n10 0\n";
  for (const char* name : {"chip.gds", "chip.v2.gds"}) put(chips / name);
  for (const char* name :
       {"Chip.LYRDB", "chip_drc.lyrdb", "chip.v2.lyrdb", "chip_v3.lyrdb", "chips.lyrdb", "a.lyrdb"}) {
    put(chips / name, lyrdb);
  }
  put(chips / "chip.drc.results", calibre);
  fs::create_symlink(put(outside / "other.lyrdb", lyrdb), chips / "chip.out.lyrdb");
  fs::create_symlink(outside, chips / "chip.drc.results.waived");  // Reading this would fail.
  start();
  Comparer viewer(library->endpoint, library->id_of("chip.gds"), owner);
  EXPECT_EQ(viewer.marker_sets().sets_size(), 3);
  const auto shows = [&](const std::vector<std::string>& wanted) {
    return eventually([&] { return marker_names(viewer) == wanted; });
  };
  EXPECT_TRUE(shows({"Chip.LYRDB 1", "chip.drc.results 1", "chip_drc.lyrdb 1"}));

  fs::remove(chips / "Chip.LYRDB");
  put(chips / "chip.late.lyrdb", lyrdb);
  put(chips / "chip.broken.lyrdb", "<report-database><items>");
  EXPECT_TRUE(shows({"chip.broken.lyrdb 0", "chip.drc.results 1", "chip.late.lyrdb 1", "chip_drc.lyrdb 1"}));
  const std::string sets = viewer.marker_sets().SerializeAsString();
  EXPECT_THAT(sets, HasSubstr("chip.broken.lyrdb: "));
  EXPECT_THAT(sets, Not(testing::AnyOf(HasSubstr("/proc/"), HasSubstr(root.string()))));
}

TEST_F(Listings, CompareOffersTheNearestOfWhatOneMayOpen) {
  put(chips / "a/run2/chip.gds", gds(true));
  for (const char* name : {"a/run2/beside.gds", "a/run1/earlier.gds", "b/far.gds"}) put(chips / name);
  for (int index = 0; index < 500; ++index) put(chips / fmt::format("b/deep/{}.gds", index), "x");
  options.catalogue.places.push_back(put(outside / "named.gds"));
  start();
  library->catalogue.refresh();
  const std::string id = library->id_of("chip.gds");
  const auto offered = [](Comparer& viewer) {
    std::vector<std::string> all;
    const wire::OtherSides sides = viewer.sides();
    for (const wire::OtherSide& side : sides.sides()) all.push_back(side.folder() + "/" + side.name());
    return all;
  };
  Comparer everywhere(library->endpoint, id, owner);
  std::vector<std::string> all = offered(everywhere);
  EXPECT_EQ(all.size(), 501);
  EXPECT_EQ(everywhere.sides().left_out(), 4);
  all.resize(4);
  EXPECT_THAT(all,
              ElementsAre("/This layout", "chips/a/run2/beside.gds", "chips/a/run1/earlier.gds", "chips/b/far.gds"));
  for (const char* other : {"earlier.gds", "named.gds"}) {
    EXPECT_THAT(layers_of(everywhere.compare(library->id_of(other))), ElementsAre("1/0 +1 -0", "2/0 +0.04 -0.04"));
  }

  Comparer in_a(library->endpoint, id, owner_in({chips / "a"}));
  EXPECT_THAT(offered(in_a),
              UnorderedElementsAre("/This layout", "chips/a/run2/beside.gds", "chips/a/run1/earlier.gds"));
  EXPECT_EQ(in_a.refusal_of(in_a.request_for(comparison_with(library->id_of("far.gds")))), CallError::kForbidden);
  Comparer guest(library->endpoint, id, guest_of(id, {}));
  EXPECT_THAT(offered(guest), ElementsAre("/This layout"));
}

}  // namespace
}  // namespace diecast
