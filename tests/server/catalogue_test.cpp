#include "server/catalogue/catalogue.h"

#include <soci/soci.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layout/error.h"
#include "server/catalogue/folder_scan.h"
#include "tests/server/shelf.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Catalogues : ShelfTest {
  /// Each as "FOLDER/NAME", after a look at the disk.
  static std::vector<std::string> found(Catalogue& catalogue) {
    catalogue.refresh();
    std::vector<std::string> all;
    const auto layouts = catalogue.all();
    for (const Listed& layout : *layouts) all.push_back(layout.folder + "/" + layout.name);
    return all;
  }

  ScratchFolder data;
  const std::string database_url = LocalServer::new_database();
  Access access{data.path(), database_url};
};

TEST_F(Catalogues, ListLayoutsByNameInAnyCaseAndNothingHiddenOrOdd) {
  for (const char* name : {"a.gds", "B.GDS.Gz", "deep/er/c.Oas", "d.oasis.gz", "caf\xe9/e.gds2", "notes.txt", "f.gz",
                           "._a.gds", ".snapshot/a.gds", "folder.gds/g.gdsii"}) {
    put(chips / name, "x");
  }
  ASSERT_EQ(mkfifo((chips / "pipe.gds").c_str(), 0600), 0);
  ASSERT_EQ(mkfifo((chips / "pipe.lyp").c_str(), 0600), 0);
  Catalogue catalogue(access, {.places = {chips}});
  EXPECT_THAT(found(catalogue), ElementsAre("chips/B.GDS.Gz", "chips/a.gds", "chips/caf\xe9/e.gds2", "chips/d.oasis.gz",
                                            "chips/deep/er/c.Oas", "chips/folder.gds/g.gdsii"));
  EXPECT_THAT(catalogue.notices(), IsEmpty());
  EXPECT_EQ(catalogue.all()->at(1).id, access.layout_id(chips / "a.gds"));
  EXPECT_FALSE(catalogue.at(chips / "pipe.gds"));
  EXPECT_FALSE(catalogue.at(chips / "notes.txt"));
}

TEST_F(Catalogues, PlacesMayOverlapAndNamesakesAreToldApart) {
  for (const char* name : {"x/gds/a.gds", "x/gds/sub/b.gds", "x/gds/.old/c.gds", "y/gds/a.gds"}) put(root / name, "x");
  put(outside / "named.db", "x");
  put(outside / "other.gds", "x");
  Catalogue catalogue(access, {.places = {root / "x/gds/sub", root / "x/gds/", root / "y/../y/gds", root / "x/gds",
                                          root / "x/gds/.old", root / "x/gds/a.gds", outside / "named.db"}});
  EXPECT_THAT(found(catalogue),
              ElementsAre("/named.db", "x/gds/.old/c.gds", "x/gds/a.gds", "x/gds/sub/b.gds", "y/gds/a.gds"));
  EXPECT_FALSE(catalogue.find(access.layout_id(outside / "other.gds")));
}

TEST_F(Catalogues, LinksNeverLeadOutAndThoseThatStayInsideMeetOneId) {
  put(chips / "run5/chip.gds", "x");
  put(chips / ".store/0a1b", "x");
  put(outside / "secret.gds", "x");
  fs::create_symlink("run5/chip.gds", chips / "latest.gds");
  fs::create_symlink(".store/0a1b", chips / "stored.gds");
  fs::create_symlink("run5", chips / "current");
  fs::create_symlink("..", chips / "run5/up");
  fs::create_symlink("loop.gds", chips / "loop.gds");
  fs::create_symlink(outside / "secret.gds", chips / "out.gds");
  fs::create_symlink(outside, chips / "elsewhere");
  Catalogue catalogue(access, {.places = {chips}});
  EXPECT_THAT(found(catalogue), ElementsAre("chips/.store/0a1b", "chips/run5/chip.gds"));
  const std::string id = catalogue.all()->at(1).id;
  for (const char* way : {"latest.gds", "current/chip.gds"}) EXPECT_EQ(catalogue.at(chips / way).value().id, id);
  for (const char* way : {"out.gds", "elsewhere/secret.gds", "../outside/secret.gds", "loop.gds"}) {
    EXPECT_FALSE(catalogue.at(chips / way)) << way;
  }

  put(outside / "chip.gds", "x");
  fs::remove_all(chips / "run5");
  fs::create_symlink(outside, chips / "run5");
  EXPECT_FALSE(catalogue.find(id));
  EXPECT_THAT(found(catalogue), ElementsAre("chips/.store/0a1b"));
}

TEST_F(Catalogues, OfTheDataFolderOnlyUploadsCanBeReached) {
  const fs::path shut = chips / "data";
  put(shut / "kept.gds", "x");
  put(shut / "uploads/sent.gds", "x");
  fs::create_symlink(put(shut / "diecast.sqlite", "x"), chips / "database.gds");
  Catalogue catalogue(access, {.places = {chips}, .upload_folder = shut / "uploads", .data_folder = shut});
  EXPECT_THAT(found(catalogue), ElementsAre("uploads/sent.gds"));
  EXPECT_FALSE(catalogue.find(access.layout_id(shut / "kept.gds")));
  EXPECT_FALSE(catalogue.fence().holds(chips / "database.gds"));

  EXPECT_THROW(Catalogue(access, {.places = {shut}, .data_folder = shut}), InputError);
  EXPECT_THROW(Catalogue(access, {.places = {chips}, .upload_folder = chips}), InputError);
  EXPECT_THROW(Catalogue(access, {.places = {outside}, .upload_folder = chips, .data_folder = shut}), InputError);
}

TEST_F(Catalogues, NewChangedAndDeletedFilesShowWithoutARefresh) {
  put(chips / "changed.gds", "x");
  put(chips / "old/deleted.gds", "x");
  Catalogue catalogue(access, {.places = {chips}});
  catalogue.refresh();
  const auto before = catalogue.all();
  catalogue.refresh();
  EXPECT_EQ(catalogue.all(), before);

  put(chips / "changed.gds", "longer");
  put(chips / "new/er/added.gds", "x");
  fs::remove_all(chips / "old");
  EXPECT_TRUE(eventually([&] {
    const auto now = catalogue.all();
    return now->size() == 2 && now->at(0).bytes == 6 && now->at(1).name == "added.gds";
  }));
  EXPECT_EQ(catalogue.all()->at(0).id, before->at(0).id);
  EXPECT_NE(catalogue.all()->at(0).version, before->at(0).version);
}

TEST_F(Catalogues, EveryQuietFolderHasItsTurnWithinARound) {
  constexpr int kFolders = 4100;
  for (int index = 0; index < kFolders; ++index) {
    fs::create_directory(chips / std::to_string(index));
    fs::last_write_time(chips / std::to_string(index), fs::file_time_type::clock::now() - std::chrono::hours(24));
  }
  FolderScan scan({{chips}}, 1000, 10'000);
  scan.pass_within({"/"}, {});
  ASSERT_EQ(scan.passes_per_round(), 3);
  for (int index = 0; index < 100; ++index) put(chips / std::to_string(index) / "a.gds", "x");
  scan.pass({});
  EXPECT_LT(scan.files().size(), 100);
  scan.pass({});
  scan.pass({});
  EXPECT_EQ(scan.files().size(), 100);
}

TEST_F(Catalogues, ServersThatScanAtOnceAgreeAndFindWhatAnotherHasJustListed) {
  for (int index = 0; index < 450; ++index) put(chips / fmt::format("{}.gds", index), "x");
  Access other_access(data.path(), database_url);
  Catalogue one(access, {.places = {chips}});
  Catalogue other(other_access, {.places = {chips}});
  ASSERT_EQ(found(one).size(), 450);
  ASSERT_EQ(found(other).size(), 450);
  EXPECT_TRUE(std::ranges::equal(*one.all(), *other.all(), {}, &Listed::id, &Listed::id));
  EXPECT_EQ(access.layouts().size(), 450);

  const Listed added = one.at(put(chips / "added.gds", "x")).value();
  EXPECT_EQ(other.find(added.id).value().version, added.version);
  EXPECT_EQ(other.listed_path(added.id), added.path);
}

TEST_F(Catalogues, TheLastListStandsWhileTheDatabaseFails) {
  put(chips / "a.gds", "x");
  Catalogue catalogue(access, {.places = {chips}});
  const std::vector<std::string> before = found(catalogue);
  access.database().write([](soci::session& sql) { sql << "ALTER TABLE layouts RENAME TO away"; });
  put(chips / "b.gds", "x");
  EXPECT_EQ(found(catalogue), before);
  EXPECT_TRUE(catalogue.find(catalogue.all()->at(0).id));
  EXPECT_THAT(catalogue.notices(), ElementsAre(HasSubstr("out of date")));

  access.database().write([](soci::session& sql) { sql << "ALTER TABLE away RENAME TO layouts"; });
  EXPECT_THAT(found(catalogue), ElementsAre("chips/a.gds", "chips/b.gds"));
  EXPECT_THAT(catalogue.notices(), IsEmpty());
}

TEST_F(Catalogues, WhatIsPastALimitIsLeftOutWithANotice) {
  for (const char* name : {"a.gds", "b/b.gds", "b/c.gds", "d/d.gds"}) put(chips / name, "x");
  Catalogue few_layouts(access, {.places = {chips}, .max_layouts = 2});
  EXPECT_THAT(found(few_layouts), ElementsAre("chips/a.gds", "chips/b/b.gds"));
  EXPECT_THAT(few_layouts.notices(), ElementsAre(HasSubstr("more than 2 layouts")));
  Catalogue few_folders(access, {.places = {chips}, .max_folders = 2});
  EXPECT_EQ(found(few_folders).size(), 3);
  EXPECT_THAT(few_folders.notices(), ElementsAre(HasSubstr("more than 2 folders")));

  fs::path deep = outside;
  for (int depth = 0; depth < 10; ++depth) deep /= std::string(250, 'x');
  put(deep / "a.gds", "x");
  Catalogue too_long(access, {.places = {outside}});
  EXPECT_THAT(found(too_long), IsEmpty());
  EXPECT_THAT(too_long.notices(), ElementsAre(HasSubstr("2,000 bytes")));
}

TEST_F(Catalogues, AFolderThatCannotBeReadIsNamedAndTheRestAreListed) {
  put(chips / "a.gds", "x");
  put(outside / "b.gds", "x");
  Catalogue catalogue(access, {.places = {chips, outside}});
  fs::remove_all(outside);
  EXPECT_THAT(found(catalogue), ElementsAre("chips/a.gds"));
  EXPECT_THAT(catalogue.notices(), ElementsAre(HasSubstr("outside cannot be read")));

  put(outside / "locked/b.gds", "x");
  fs::permissions(outside / "locked", fs::perms::none);
  const bool reads_everything = geteuid() == 0;
  EXPECT_EQ(found(catalogue).size(), reads_everything ? 2 : 1);
  EXPECT_EQ(catalogue.notices().size(), reads_everything ? 0 : 1);
  fs::permissions(outside / "locked", fs::perms::owner_all);
  EXPECT_EQ(found(catalogue).size(), 2);
}

}  // namespace
}  // namespace diecast
