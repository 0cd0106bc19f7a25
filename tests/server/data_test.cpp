#include <gmock/gmock.h>
#include <soci/soci.h>

#include <future>

#include "layout/error.h"
#include "server/access/api_tokens.h"
#include "server/access/audit.h"
#include "server/markers/summary.h"
#include "server/review/note_tables.h"
#include "server/storage/backup.h"
#include "server/storage/moving.h"
#include "server/storage/schema.h"
#include "server/storage/sqlite.h"
#include "server/storage/tables.h"
#include "server/technology/saved_technology.h"
#include "tests/server/databases.h"
#include "tests/server/program.h"
#include "tests/server/reviewer.h"
#include "tests/support/refusals.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using soci::session;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

std::vector<StoredTable> all_tables() {
  return lasting_tables(std::ssize(migrations()));
}

std::unique_ptr<Engine> engine_of(const TestStore& store) {
  return open_engine(store.data, store.url);
}

std::map<std::string, std::set<TextRow>> rows_of(Engine& engine) {
  std::map<std::string, std::set<TextRow>> rows;
  engine.read([&](session& sql) {
    for (const StoredTable& table : all_tables()) {
      scan_table(sql, table, [&](TextRow row) { rows[table.name].insert(std::move(row)); });
    }
  });
  return rows;
}

/// Row n has the same text in each column of each table, which satisfies every reference.
void fill_every_table(Database& database, long long rows) {
  constexpr long long kBeyondDoubles = -9007199254740993;
  database.write([&](session& sql) {
    for (const StoredTable& table : all_tables()) {
      BatchInsert insert(sql, "INSERT INTO " + table.name);
      for (long long number = 0; number < rows; ++number) {
        TextRow row;
        for (const StoredTable::Column& column : table.columns) {
          row.emplace_back(column.type == "TEXT" ? "µ\xff\0'"s + std::to_string(number)
                                                 : std::to_string(kBeyondDoubles - number));
        }
        insert.add(std::move(row));
      }
      insert.flush();
    }
  });
}

void load_sql(Engine& engine, const fs::path& file) {
  engine.write([&](session& sql) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("--")) sql << line;
    }
  });
}

/// What tests/server/schema_5.sql holds.
void expect_the_old_review(const TestStore& store) {
  Access access(store.data, store.url);
  ASSERT_EQ(access.layouts().size(), 1);
  const std::string id = access.layouts().begin()->first;
  EXPECT_EQ(access.passes({"4d9d8e49ebd613f8734d4c1c565d3f79"}, id).role, Role::kOwner);
  const Passes guest = access.passes({"87f896e25d99f47ef7d83dc1c7b53b32"}, id);
  EXPECT_EQ(guest.role, std::nullopt);
  ASSERT_EQ(guest.links.size(), 1);
  EXPECT_EQ(guest.links[0].label, "Foundry");
  EXPECT_EQ(guest.links[0].role, Role::kReviewer);
  EXPECT_EQ(std::ranges::count(access.links().of_layout(id), true, &Link::revoked), 1);

  std::vector<std::string> texts;
  access.database().read([&](session& sql) {
    for (const wire::Note& note : NoteTables(sql, id).notes_after(0)) {
      for (const wire::NoteEntry& entry : note.entries()) texts.push_back(std::to_string(note.number()) + entry.text());
    }
    EXPECT_EQ(NoteTables(sql, id).revisions().size(), 1);
  });
  EXPECT_THAT(texts, UnorderedElementsAre("1Is 0.14 µm enough?", "1It is", "1", "2Widen this"));

  const std::vector<MarkerSummary> markers = summarize_markers(access.database(), id, review_chip().layout, {});
  EXPECT_EQ(markers.at(0).rules.at(0).count, 2);
  EXPECT_EQ(markers.at(0).rules.at(0).waived, 1);
  EXPECT_EQ(markers.at(0).waivers.at(0).why, "Agreed with the foundry");
  const std::optional<SavedTechnology> saved = load_technology(access.database(), id);
  EXPECT_EQ(saved ? saved->technology->stack.slabs.at(0).thickness_um : 0, 1.5);
}

TEST(Schema, HasOnlyColumnsThatABackupCopiesExactlyAndNoPathThatAMoveMisses) {
  std::set<std::string> paths;
  for (const StoredTable& table : all_tables()) {
    for (const auto& [name, type] : table.columns) {
      EXPECT_THAT(type, testing::AnyOf("TEXT", "BIGINT")) << table.name << '.' << name;
      if (name.ends_with("path") || name.ends_with("place") || name.ends_with("folder")) {
        paths.insert(table.name + '.' + name);
      }
    }
  }
  std::set<std::string> known = {"layouts.path", "audit.path"};
  for (const PathColumn& place : kPlaceColumns) known.insert(place.table + "."s + place.column);
  EXPECT_EQ(paths, known);
}

struct Data : OnEitherDatabase {
  fs::path restore_into(const TestStore& target, RestoreOptions options) const {
    options.folder = target.data;
    return restore(*engine_of(target), backup, options).replaced;
  }

  ScratchFolder files;
  const fs::path root = fs::canonical(files.path());
  const fs::path backup = root / "backup.sqlite";
};
ON_BOTH_DATABASES(Data);

TEST_P(Data, OfSchema5OpensWholeAndSoDoesItsBackup) {
  const TestStore released;
  load_sql(*engine_of(released), "tests/server/schema_5.sql");
  back_up(*engine_of(released), backup);
  engine_of(released)->read([](session& sql) { EXPECT_EQ(schema_version(sql), 5); });
  const std::string bytes = contents_of(backup);
  restore_into(store, {.keep_access = true});
  expect_the_old_review(store);
  expect_the_old_review(released);
  EXPECT_TRUE(contents_of(backup) == bytes);
}

TEST_P(Data, ComesBackRowForRowFromABackupThatIsPrivateAndAlone) {
  Database running(store.data, store.url);
  fill_every_table(running, 120);
  running.write([](session& sql) {
    const std::string large(9 << 20, 'x');
    sql << "UPDATE marker_files SET content = :large WHERE name LIKE '%''7'", soci::use(large);
  });
  back_up(*engine_of(store), backup);
  EXPECT_EQ(fs::status(backup).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(root), {}), 1);
  EXPECT_THAT([&] { back_up(*engine_of(store), backup); }, refuses_with("is there already"));

  const TestStore other(new_url());
  EXPECT_EQ(restore_into(other, {.keep_access = true}), "");
  const auto rows = rows_of(*engine_of(other));
  EXPECT_EQ(rows.at("notes").size(), 120);
  EXPECT_EQ(rows.size(), all_tables().size());
  EXPECT_TRUE(rows == rows_of(*engine_of(store)));
}

TEST_P(Data, IsBackedUpAtOneMomentWhileAServerWrites) {
  Database running(store.data, store.url);
  std::atomic<bool> done = false;
  std::atomic<int> written = 0;
  const auto writer = std::async(std::launch::async, [&] {
    for (; !done && written < 2000; ++written) {
      running.write([id = std::to_string(written)](session& sql) {
        sql << "INSERT INTO layouts VALUES (:id, :path)", soci::use(id), soci::use(id);
        sql << "INSERT INTO technologies VALUES (:id, '', '')", soci::use(id);
      });
      std::this_thread::sleep_for(std::chrono::milliseconds(2));  // SQLite lets a reader in only between writes.
    }
  });
  ASSERT_TRUE(eventually([&] { return written > 0; }));
  back_up(*engine_of(store), backup);
  done = true;
  const auto rows = rows_of(*open_sqlite(backup));
  EXPECT_EQ(rows.at("layouts").size(), rows.at("technologies").size());
}

TEST_P(Data, IsReplacedOnlyWhenAskedAndIdleAndNoRevokedAccessComesBack) {
  std::optional<Access> access(std::in_place, store.data, store.url);
  const std::string id = access->layout_id("/chip.gds");
  const std::string owner = access->trade(access->make_code(id), id, "", "").credential;
  const Links::Made kept = access->links().make(id, {.role = Role::kViewer});
  const Links::Made leaked = access->links().make(id, {.role = Role::kViewer});
  const std::string token = ApiTokens(access->database()).make({.label = "CI"}).secret;
  back_up(*engine_of(store), backup);
  access->links().revoke(id, leaked.link.id);
  access->database().write(
      [](session& sql) { sql << "INSERT INTO audit VALUES (1, 'later', 'revoked', '', '', '', '', '', '', '', '')"; });
  access->layout_id("/later.gds");
  EXPECT_THAT([&] { restore_into(store, {.replace = true}); }, refuses_with("stop the servers"));
  access.reset();
  EXPECT_THAT([&] { restore_into(store, {}); }, refuses_with("--replace"));

  const fs::path replaced = restore_into(store, {.replace = true, .keep_access = true});
  EXPECT_EQ(rows_of(*open_sqlite(replaced)).at("layouts").size(), 2);
  EXPECT_EQ(rows_of(*engine_of(store)).at("audit").size(), 1);
  const auto opens = [&](Access& in, const Links::Made& link) {
    return !in.trade(link.code, id, "", "").credential.empty();
  };
  Access same(store.data, store.url);
  EXPECT_EQ(same.layouts().size(), 1);
  EXPECT_EQ(same.passes({owner}, id).role, Role::kOwner);
  EXPECT_TRUE(opens(same, kept));
  EXPECT_FALSE(opens(same, leaked));

  const TestStore empty(new_url());
  restore_into(empty, {});
  Access fresh(empty.data, empty.url);
  EXPECT_EQ(fresh.passes({owner}, id).role, std::nullopt);
  EXPECT_EQ(fresh.passes({token}, id).role, std::nullopt);
  EXPECT_FALSE(opens(fresh, kept));
  fresh.links().renew(id, kept.link.id, "");
  EXPECT_TRUE(opens(fresh, kept));
  EXPECT_FALSE(opens(fresh, leaked));
}

TEST_P(Data, ThatWasRestoredWithoutAccessGetsAllOfItBackFromASecondRestore) {
  std::optional<Access> access(std::in_place, store.data, store.url);
  const std::string id = access->layout_id("/chip.gds");
  const std::string token = ApiTokens(access->database()).make({.label = "CI"}).secret;
  const std::string guest = access->trade(access->links().make(id, {}).code, id, "", "").credential;
  access.reset();
  back_up(*engine_of(store), backup);
  restore_into(store, {.replace = true});
  restore_into(store, {.replace = true, .keep_access = true});
  access.emplace(store.data, store.url);
  EXPECT_EQ(access->passes({token}, id).role, Role::kViewer);
  EXPECT_EQ(access->passes({guest}, id).links.at(0).state({}), Link::State::kActive);
}

TEST_P(Data, IsLeftAloneByWhatIsNoWholeBackup) {
  EXPECT_THAT([&] { back_up(*engine_of(store), backup); }, refuses_with("has stored nothing"));
  EXPECT_THAT([&] { restore_into(store, {}); }, refuses_with("No such file"));
  Access(store.data, store.url).layout_id("/chip.gds");
  back_up(*engine_of(store), backup);
  const std::string whole = contents_of(backup);
  open_sqlite(backup)->write([](session& sql) { sql << "INSERT INTO migrations VALUES (999)"; });
  EXPECT_THAT([&] { restore_into(store, {.replace = true}); }, refuses_with("newer diecast"));
  for (const std::string& bytes : {""s, "\x1f\x8b"s + whole, whole.substr(0, whole.size() / 2)}) {
    files.write("backup.sqlite", bytes);
    EXPECT_THAT([&] { restore_into(store, {.replace = true}); }, refuses_with("backup.sqlite"));
  }
  EXPECT_EQ(Access(store.data, store.url).layouts().size(), 1);
}

TEST_P(Data, TakesItsUploadsAlongToAnotherFolderWithTheirLinks) {
  const UploadPlace earlier{root / "uploads"};
  const std::string large = "\0\xff"s + std::string(4 << 20, 'x') + "end\0"s;
  fs::create_directories(earlier.folder / "team");
  fs::create_directories(earlier.folder / ".arriving");
  files.write("uploads/team/µ\xff.gds", large);
  files.write("uploads/empty.lyp", "");
  files.write("uploads/chip.gds", "first");
  files.write("uploads/.arriving/half", "half");
  fs::create_symlink(root / "uploads/chip.gds", earlier.folder / "link.gds");
  const std::string id = Access(store.data, store.url).layout_id(earlier.folder / "chip.gds");
  EXPECT_THAT([&] { back_up(*engine_of(store), earlier.folder / "team/b", earlier); },
              refuses_with("among the uploads"));
  EXPECT_EQ(back_up(*engine_of(store), backup, earlier).files, 3);

  const TestStore other(new_url());
  const UploadPlace later{root / "new/uploads"};
  restore_into(other, {.uploads = later});
  EXPECT_TRUE(contents_of(later.folder / "team/µ\xff.gds") == large);
  EXPECT_EQ(fs::file_size(later.folder / "empty.lyp"), 0);
  EXPECT_EQ(Access(other.data, other.url).layout_id(later.folder / "chip.gds"), id);

  files.write("new/uploads/chip.gds", "second");
  restore_into(other, {.replace = true, .uploads = later});
  EXPECT_EQ(contents_of(later.folder / "chip.gds"), "first");
  EXPECT_EQ(contents_of(later.folder / "before-restore-1-chip.gds"), "second");
  EXPECT_EQ(std::distance(fs::directory_iterator(later.folder), {}), 4);

  open_sqlite(backup)->write([](session& sql) { sql << "UPDATE upload_parts SET name = '../' || name"; });
  EXPECT_THAT([&] { restore_into(other, {.replace = true, .uploads = later}); }, refuses_with("would lie outside"));
}

TEST_F(Commands, BackUpUploadsUnlessToldNotToAndNameThoseThatTheyMiss) {
  const fs::path home = fs::canonical(home_.path());
  for (const fs::path& folder : {data_ / "uploads", home / "shared"}) {
    fs::create_directories(folder);
    fs::copy_file(file_, folder / "sent.gds");
  }
  {
    Access access(data_);
    audit(access.database(), {}, Deed::kUploaded, access.layout_id(home / "shared/sent.gds"), home / "shared/sent.gds");
    audit(access.database(), {}, Deed::kUploaded, access.layout_id(file_), "markers");
  }
  const auto run = [&](const Arguments& arguments) {
    Process process = start(arguments);
    EXPECT_EQ(process.exit_status(), 0) << process.err();
    return process.out() + process.err();
  };
  EXPECT_THAT(run({"data", "backup", home / "usual"}),
              AllOf(HasSubstr("and 1 upload to"), HasSubstr("shared/sent.gds")));
  run({"data", "restore", home / "usual", "--data", home / "second"});
  EXPECT_TRUE(contents_of(home / "second/uploads/sent.gds") == contents_of(file_));
  EXPECT_THAT(run({"data", "backup", home / "bare", "--no-uploads"}), HasSubstr("and 0 uploads"));

  const fs::path config = home_.write("team.toml", "uploads = 'shared'\n");
  EXPECT_THAT(run({"data", "backup", home / "named", "--config", config}), testing::Not(HasSubstr("NOT")));
  EXPECT_TRUE(refuses({"data", "restore", home / "named", "--data", home / "third"}, "say where they go"));
  EXPECT_TRUE(refuses({"data", "backup", home / "other", "--uploads", home / "unmounted"}, "is not there"));
}

TEST_P(Data, FollowsAFolderThatHasMovedButNeverOverwritesAReview) {
  const std::string earlier = root / "old";
  const std::string later = root / "new\xff";
  std::optional<Access> access(std::in_place, store.data, store.url);
  const std::string chip = access->layout_id(earlier + "/a/chip.gds");
  const std::string beside = access->layout_id(earlier + "er/chip.gds");
  const std::string newcomer = access->layout_id(later + "/a/chip.gds");
  const std::string link = access->links().make(newcomer, {.role = Role::kViewer}).link.id;
  ApiTokens(access->database()).make({.label = "CI", .places = {earlier, earlier + "/a", later}});
  const auto move = [&] { return move_paths(*engine_of(store), earlier + "/", later); };
  EXPECT_THAT(move, refuses_with("no such file or folder"));
  fs::create_directory(later);
  fs::create_directory_symlink(later, earlier);
  EXPECT_THAT(move, refuses_with("stop the servers"));
  access.reset();
  EXPECT_THAT(move, refuses_with("links of its own"));
  Access(store.data, store.url).links().revoke(newcomer, link);
  EXPECT_EQ(move(), 1);
  EXPECT_THAT(move, refuses_with("no layout to move"));

  Access after(store.data, store.url);
  EXPECT_EQ(after.layout_id(later + "/a/chip.gds"), chip);
  EXPECT_EQ(after.path_of(beside), earlier + "er/chip.gds");
  EXPECT_THAT(ApiTokens(after.database()).all().at(0).places, UnorderedElementsAre(later, later + "/a"));
}

TEST_F(Commands, RefuseToBackUpTheEmptyDatabaseThatASlipHasLeft) {
  EXPECT_TRUE(refuses({"link"}, "no server"));
  EXPECT_TRUE(refuses({"data", "backup", home_.path() / "backup"}, "has stored nothing"));
}

TEST_F(Commands, CarryDataFromSqliteIntoPostgresqlAndBack) {
  TestPostgres postgres;
  const TestStore first;
  const TestStore second(postgres.url());
  const TestStore third;
  load_sql(*engine_of(first), "tests/server/schema_5.sql");
  const std::string backup = home_.path() / "backup";
  const auto run = [&](const Arguments& arguments) {
    Process process = start(arguments);
    EXPECT_EQ(process.exit_status(), 0) << process.err();
    return process.out();
  };
  EXPECT_TRUE(refuses({"data", "backup", backup}, "has stored nothing"));
  EXPECT_TRUE(refuses({"data", "import", "--data", first.data}, "needs --database"));
  EXPECT_THAT(run({"data", "import", "--data", first.data, "--database", second.url}),
              HasSubstr("data move OLD NEW.\n  /chips/chip.gds\n"));
  EXPECT_THAT(run({"data", "move", "/chips/chip.gds", file_, "--database", second.url}), HasSubstr("1 layout is"));
  run({"data", "backup", backup, "--database", second.url});
  EXPECT_THAT(run({"data", "restore", backup, "--data", third.data, "--keep-access"}), testing::Not(HasSubstr(file_)));
  expect_the_old_review(third);
  EXPECT_THAT(run({"revision", "--list", "--database", second.url}), HasSubstr("2 notes  " + file_));
}

}  // namespace
}  // namespace diecast
