#include <gmock/gmock.h>
#include <soci/soci.h>

#include "layout/error.h"
#include "server/storage/schema.h"
#include "server/storage/sqlite.h"
#include "tests/support/files.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

const std::vector<const char*> kFirstStep = {"CREATE TABLE things (name TEXT)", "INSERT INTO things VALUES ('kept')"};
const std::vector<const char*> kSecondStep = {"UPDATE things SET name = 'changed'"};

struct Migration : testing::Test {
  void migrate_to(const Migrations& steps) const { migrate(*open_sqlite(file), steps); }

  /// Such as "kept 1".
  static std::string name_and_version(const fs::path& database) {
    std::string both;
    open_sqlite(database)->read([&](soci::session& sql) {
      sql << "SELECT name || ' ' || (SELECT MAX(version) FROM migrations) FROM things", soci::into(both);
    });
    return both;
  }

  ScratchFolder folder;
  const fs::path file = folder.path() / "diecast.sqlite";
  const fs::path backup = folder.path() / "diecast.sqlite.v1.backup";
};

TEST_F(Migration, BacksUpFirstInPrivateAndOnlyWhenThereIsSomethingToDo) {
  migrate_to({kFirstStep});
  migrate_to({kFirstStep});
  EXPECT_FALSE(fs::exists(backup));
  migrate_to({kFirstStep, kSecondStep});
  EXPECT_EQ(name_and_version(file), "changed 2");
  EXPECT_EQ(name_and_version(backup), "kept 1");
  EXPECT_EQ(fs::status(backup).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Migration, ThatFailsInALaterStepChangesNothing) {
  migrate_to({kFirstStep});
  EXPECT_THROW(migrate_to({kFirstStep, kSecondStep, {"DROP TABLE things", "NOT SQL"}}), InputError);
  EXPECT_EQ(name_and_version(file), "kept 1");
  migrate_to({kFirstStep, kSecondStep});
  EXPECT_EQ(name_and_version(file), "changed 2");
}

TEST_F(Migration, DoesNotStartWithoutItsBackup) {
  migrate_to({kFirstStep});
  fs::create_directory(backup);
  EXPECT_THROW(migrate_to({kFirstStep, kSecondStep}), fs::filesystem_error);
  EXPECT_EQ(name_and_version(file), "kept 1");
}

TEST_F(Migration, ANewerSchemaIsRefusedAndLeftAlone) {
  Migrations newer = migrations();
  newer.push_back(kFirstStep);
  migrate_to(newer);
  const std::string bytes = contents_of(file);
  EXPECT_THAT([&] { Database{folder.path()}; },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("newer diecast")));
  EXPECT_EQ(contents_of(file), bytes);
}

TEST_F(Migration, TheProgramsOwnLeadFromItsFirstSchemaToItsLast) {
  migrate_to({migrations().front()});
  size_t steps = 0;
  Database(folder.path()).read([&](soci::session& sql) {
    sql << "SELECT COUNT(*) FROM migrations", soci::into(steps);
  });
  EXPECT_EQ(steps, migrations().size());
  EXPECT_TRUE(fs::exists(backup));
}

}  // namespace
}  // namespace diecast
