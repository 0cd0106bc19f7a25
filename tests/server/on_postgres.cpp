// With DIECAST_TEST_DATABASE=postgresql, each `LocalServer` gets a schema of its own in PostgreSQL instead of SQLite.

#include <gtest/gtest.h>
#include <soci/soci.h>

#include <cstdlib>
#include <optional>

#include "server/bench/local_server.h"
#include "server/storage/postgres.h"
#include "tests/support/test_postgres.h"

namespace diecast {
namespace {

struct OnPostgres : testing::Environment {
  void SetUp() override {
    const char* choice = std::getenv("DIECAST_TEST_DATABASE");
    if (choice == nullptr) return;
    ASSERT_STREQ(choice, "postgresql");
    // A schema takes a fraction of the time and files of a database.
    LocalServer::new_database = [url = postgres.emplace().url(), count = 0]() mutable {
      const std::string schema = "test" + std::to_string(++count);
      open_postgres(url)->write([&](soci::session& sql) { sql << "CREATE SCHEMA " << schema; });
      return url + "?options=-c%20search_path%3D" + schema;
    };
  }
  void TearDown() override { postgres.reset(); }

  std::optional<TestPostgres> postgres;
};

[[maybe_unused]] const testing::Environment* const kOnPostgres = testing::AddGlobalTestEnvironment(new OnPostgres);

}  // namespace
}  // namespace diecast
