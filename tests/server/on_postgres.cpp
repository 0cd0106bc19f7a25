// With DIECAST_TEST_DATABASE=postgresql, each `LocalServer` gets a PostgreSQL database of its own instead of SQLite.

#include <gtest/gtest.h>

#include <cstdlib>
#include <optional>

#include "server/bench/local_server.h"
#include "tests/support/test_postgres.h"

namespace diecast {
namespace {

struct OnPostgres : testing::Environment {
  void SetUp() override {
    const char* choice = std::getenv("DIECAST_TEST_DATABASE");
    if (choice == nullptr) return;
    ASSERT_STREQ(choice, "postgresql");
    LocalServer::new_database = [&started = postgres.emplace()] { return started.new_database(); };
  }
  void TearDown() override { postgres.reset(); }

  std::optional<TestPostgres> postgres;
};

[[maybe_unused]] const testing::Environment* const kOnPostgres = testing::AddGlobalTestEnvironment(new OnPostgres);

}  // namespace
}  // namespace diecast
