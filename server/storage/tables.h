#pragma once

#include <string>
#include <vector>

#include "server/storage/batch_insert.h"

namespace diecast {

struct StoredTable {
  struct Column {
    std::string name;
    std::string type;  ///< TEXT or BIGINT.
  };

  std::string name;
  std::vector<Column> columns;
};

/// The tables that the first `version` migrations make, each after those that it refers to. Those that only say which
/// servers are running are left out.
std::vector<StoredTable> lasting_tables(long long version);

/// Gives `take` every row, in no set order, with no more than some tens of megabytes or one row in memory.
void scan_table(soci::session& sql, const StoredTable& table, const std::function<void(TextRow)>& take);

/// Adds the rows of `from` to `to`, but for those whose keys are there. If `to` fails, the `InputError` has `to_name`.
void copy_table(const StoredTable& table, soci::session& from, soci::session& to, const std::string& to_name);

}  // namespace diecast
