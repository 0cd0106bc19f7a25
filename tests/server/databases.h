#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "tests/support/files.h"
#include "tests/support/test_postgres.h"

namespace diecast {

/// Where a database is. It starts empty.
struct TestStore {
  explicit TestStore(std::string url = "") : url(std::move(url)) {}

  ScratchFolder folder;
  const std::filesystem::path data = folder.path();
  const std::string url;
};

/// Its parameter is "sqlite" or "postgresql".
struct OnEitherDatabase : testing::TestWithParam<std::string> {
  std::string new_url() {
    if (GetParam() == "sqlite") return "";
    return (postgres ? *postgres : postgres.emplace()).new_database();
  }

  std::optional<TestPostgres> postgres;
  const TestStore store{new_url()};
};

#define ON_BOTH_DATABASES(Suite)                                               \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("sqlite", "postgresql"), \
                           [](const testing::TestParamInfo<std::string>& test) { return test.param; })

}  // namespace diecast
