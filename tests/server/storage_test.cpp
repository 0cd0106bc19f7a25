#include <gmock/gmock.h>
#include <soci/soci.h>

#include <future>
#include <latch>

#include "server/access/access.h"
#include "server/markers/ledger.h"
#include "server/storage/database_error.h"
#include "server/storage/postgres_url.h"
#include "server/storage/schema.h"
#include "server/storage/sqlite.h"
#include "tests/server/databases.h"
#include "tests/server/reviewer.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using soci::into;
using soci::session;
using soci::use;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const std::vector<const char*> kFirstStep = {"CREATE TABLE things (name TEXT)", "INSERT INTO things VALUES ('kept')"};
const std::vector<const char*> kSecondStep = {"UPDATE things SET name = name || ' and changed'"};

/// Such as "kept 1".
std::string name_and_version(Engine& engine) {
  std::string both;
  engine.read([&](session& sql) {
    sql << "SELECT name || ' ' || (SELECT MAX(version) FROM migrations) FROM things", into(both);
  });
  return both;
}

long long count_of(Database& database, const std::string& table) {
  long long count = 0;
  database.read([&](session& sql) { sql << "SELECT COUNT(*) FROM " << table, into(count); });
  return count;
}

void at_once(int threads, const std::function<void(int)>& work) {
  std::latch ready(threads);
  std::vector<std::future<void>> ends;
  for (int index = 0; index < threads; ++index) {
    ends.push_back(std::async(std::launch::async, [&, index] {
      ready.arrive_and_wait();
      work(index);
    }));
  }
  for (std::future<void>& end : ends) end.get();
}

TEST(SqliteMigration, BacksUpFirstInPrivateOnlyWhenThereIsSomethingToDoAndNeverStartsWithout) {
  const ScratchFolder folder;
  const fs::path backup = folder.path() / "diecast.sqlite.v1.backup";
  const std::unique_ptr<Engine> engine = open_engine(folder.path(), "");
  migrate(*engine, {kFirstStep});
  migrate(*engine, {kFirstStep});
  EXPECT_FALSE(fs::exists(backup));

  fs::create_directory(backup);
  EXPECT_THROW(migrate(*engine, {kFirstStep, kSecondStep}), fs::filesystem_error);
  EXPECT_EQ(name_and_version(*engine), "kept 1");
  fs::remove(backup);

  migrate(*engine, {kFirstStep, kSecondStep});
  EXPECT_EQ(name_and_version(*engine), "kept and changed 2");
  EXPECT_EQ(name_and_version(*open_sqlite(backup)), "kept 1");
  EXPECT_EQ(fs::status(backup).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(DatabaseUrl, KeepsItsPasswordOutOfEveryMessage) {
  EXPECT_EQ(PostgresUrl(" postgres://lead:hunter%402@127.0.0.1:6432/chips?sslmode=require\r\n").name,
            "postgresql://lead@127.0.0.1:6432/chips");
  EXPECT_EQ(PostgresUrl("postgresql:///chips?password=hunter").name, "postgresql:///chips");
  for (const char* wrong :
       {"host=127.0.0.1 password=hunter", "mysql://lead:hunter@127.0.0.1/chips", "postgresql://lead:a@hunter@127.0.0.1",
        "postgresql://lead:12/hunter@127.0.0.1/chips", "postgresql://lead:hunter%@127.0.0.1/chips",
        "postgresql://lead:hunter/chips", "postgresql://127.0.0.1/chips?password=a&hunter=b"}) {
    EXPECT_THAT([&] { PostgresUrl{wrong}; },
                ThrowsMessage<InputError>(AllOf(HasSubstr("--database takes"), Not(HasSubstr("hunter")))))
        << wrong;
  }
}

struct Storage : OnEitherDatabase {};
ON_BOTH_DATABASES(Storage);

TEST_P(Storage, AMigrationThatFailsInALaterStepChangesNothing) {
  const std::unique_ptr<Engine> engine = open_engine(store.data, store.url);
  migrate(*engine, {kFirstStep});
  EXPECT_THROW(migrate(*engine, {kFirstStep, kSecondStep, {"DROP TABLE things", "NOT SQL"}}), DatabaseError);
  EXPECT_EQ(name_and_version(*engine), "kept 1");
}

TEST_P(Storage, ServersThatStartTogetherMigrateOnce) {
  at_once(4, [&](int /*index*/) { migrate(*open_engine(store.data, store.url), {kFirstStep, kSecondStep}); });
  EXPECT_EQ(name_and_version(*open_engine(store.data, store.url)), "kept and changed 2");
}

TEST_P(Storage, AfterAnUpgradeAnOlderProgramReadsOnButNeitherWritesNorStarts) {
  migrate(*open_engine(store.data, store.url), {migrations().front()});
  Access older(store.data, store.url);
  EXPECT_EQ(count_of(older.database(), "migrations"), migrations().size());
  older.layout_id("/chip.gds");

  Migrations newer = migrations();
  newer.push_back(kFirstStep);
  migrate(*open_engine(store.data, store.url), newer);
  EXPECT_THAT([&] { older.layout_id("/other.gds"); },
              testing::Throws<DatabaseError>(testing::Field(&DatabaseError::cause, DatabaseError::kSuperseded)));
  EXPECT_EQ(older.layouts().size(), 1);
  EXPECT_THAT([&] { Database(store.data, store.url); }, ThrowsMessage<InputError>(HasSubstr("newer diecast")));
}

TEST_P(Storage, AnyBytesAndAnyNumberComeBackAsTheyWentIn) {
  Database database(store.data, store.url);
  database.write([](session& sql) { sql << "CREATE TABLE things (number BIGINT, name TEXT)"; });
  long long number = std::numeric_limits<long long>::min();
  for (const std::string& name :
       {""s, "a"s, "a\0b"s, "/chips/m\xfcller.gds"s, "µm 芯片"s, "\xed\xa0\x80\xe2\x82"s,
        "\U0010fe00\U0010fefc\U0010ffff"s, "'; -- :name \\x00"s, std::string(1 << 20, '\xff')}) {
    ++number;
    database.write([&](session& sql) { sql << "INSERT INTO things VALUES (:n, :name)", use(number), use(name); });
    long long found_number = 0;
    std::string found_name = "none";
    database.read([&](session& sql) {
      sql << "SELECT number, name FROM things WHERE name = :name", into(found_number), into(found_name), use(name);
    });
    EXPECT_EQ(found_number, number);
    EXPECT_TRUE(found_name == name) << name.substr(0, 20);
  }
}

TEST_P(Storage, AFailedWriteLeavesNothingQuotesNoValueAndIsCounted) {
  Database database(store.data, store.url);
  const auto add = [](session& sql) {
    const std::string secret = "hunter";
    sql << "INSERT INTO layouts VALUES (:id, '')", use(secret);
  };
  const auto add_twice = [&](session& sql) {
    add(sql);
    add(sql);
  };
  const auto add_and_regret = [&](session& sql) {
    add(sql);
    throw std::invalid_argument("no");
  };
  EXPECT_THAT([&] { database.write(add_twice); }, ThrowsMessage<DatabaseError>(Not(HasSubstr("hunter"))));
  EXPECT_THROW(database.write(add_and_regret), std::invalid_argument);
  EXPECT_EQ(count_of(database, "layouts"), 0);
  database.write(add);
  EXPECT_EQ(count_of(database, "layouts"), 1);
  EXPECT_EQ(database.health().failed_writes, 1);
  EXPECT_EQ(database.health().outages, 0);
}

TEST_P(Storage, WhatAWriteHasReadStaysTrueWhileOtherServersWrite) {
  Access(store.data, store.url).layout_id("");
  at_once(3, [&](int server) {
    Access access(store.data, store.url);
    const std::string id = access.layout_id("");
    MarkerLedger ledger(id);
    for (int round = 0; round < 15; ++round) {
      access.layout_id(fmt::format("/chip{}.gds", round));
      access.database().write([&](session& sql) {
        long long count = 0;
        sql << "SELECT COUNT(*) FROM revisions", into(count);
        const std::string key = std::to_string(count);
        sql << "INSERT INTO revisions VALUES (:layout, :key, 0, 0)", use(id), use(key);
        ledger.catch_up(sql);
        const LedgerEntry entry{{.kind = MarkerDecision::kWaive}, {static_cast<MarkerKey>(server * 100 + round)}};
        ledger.append(sql, {&entry, 1});
      });
    }
  });
  Database database(store.data, store.url);
  EXPECT_EQ(count_of(database, "layouts"), 16);
  EXPECT_EQ(count_of(database, "revisions"), 45);
  EXPECT_EQ(count_of(database, "marker_decisions"), 45);
}

TEST(SharedDatabase, CommentsOnTwoServersAtOnceGetANumberEachAndReachBoth) {
  TestPostgres postgres;
  TestServer one({.database_url = postgres.url()}, review_chip());
  TestServer other({.database_url = postgres.url()}, review_chip());
  Reviewer designer(one, Role::kReviewer);
  Reviewer lead(other, Role::kReviewer);
  const std::string thread = designer.make(comment("First"));
  at_once(2, [&](int index) {
    Reviewer& writer = index == 0 ? designer : lead;
    for (int round = 0; round < 8; ++round) {
      writer.make(comment("More"));
      writer.make(reply(thread, "Yes"));
    }
  });
  for (Reviewer* reader : {&designer, &lead}) {
    std::set<uint32_t> numbers;
    for (const auto& [id, note] : reader->notes()) numbers.insert(note.number());
    EXPECT_EQ(numbers.size(), 17);
    EXPECT_EQ(*numbers.rbegin(), 17);
    EXPECT_EQ(reader->notes().at(thread).entries_size(), 17);
  }
}

}  // namespace
}  // namespace diecast
