#include "server/storage/tables.h"

#include <fmt/core.h>
#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>

#include <algorithm>

#include "layout/error.h"
#include "server/storage/schema.h"

namespace diecast {
namespace {

std::string column_list(const StoredTable& table) {
  std::string list;
  for (const StoredTable::Column& column : table.columns) list += (list.empty() ? "" : ", ") + column.name;
  return list;
}

/// Returns how many there were.
size_t take_rows(soci::session& sql, const std::string& query, size_t columns,
                 const std::function<void(TextRow)>& take) {
  std::vector<std::string> values(columns);
  std::vector<soci::indicator> nulls(columns);
  soci::statement rows(sql);
  for (size_t column = 0; column < columns; ++column) rows.exchange(soci::into(values[column], nulls[column]));
  rows.alloc();
  rows.prepare(query, soci::details::st_one_time_query);
  rows.define_and_bind();
  size_t count = 0;
  for (rows.execute(); rows.fetch(); ++count) {
    TextRow row(columns);
    for (size_t column = 0; column < columns; ++column) {
      if (nulls[column] == soci::i_ok) row[column] = std::exchange(values[column], {});
    }
    take(std::move(row));
  }
  return count;
}

/// libpq holds a whole result in memory, so the table comes in parts that its widest row would not overfill.
void scan_by_cursor(soci::session& sql, const StoredTable& table, const std::string& query,
                    const std::function<void(TextRow)>& take) {
  constexpr long long kPartBytes = 32 << 20;
  std::string width = "1024";
  for (const auto& [name, type] : table.columns) {
    if (type == "TEXT") width += fmt::format(" + COALESCE(MAX(octet_length({})), 0)", name);
  }
  long long row_bytes = 0;
  sql << "SELECT " << width << " FROM " << table.name << " HAVING COUNT(*) >= 0", soci::into(row_bytes);
  const std::string fetch = fmt::format("FETCH {} FROM scan", std::max(kPartBytes / row_bytes, 1LL));
  sql << "DECLARE scan NO SCROLL CURSOR FOR " << query;
  while (take_rows(sql, fetch, table.columns.size(), take) > 0) {
  }
  sql << "CLOSE scan";
}

}  // namespace

std::vector<StoredTable> lasting_tables(long long version) {
  soci::session sql(*soci::factory_sqlite3(), ":memory:");
  for (long long step = 0; step < version; ++step) {
    for (const char* statement : migrations().at(static_cast<size_t>(step))) sql << statement;
  }
  std::vector<StoredTable> tables;
  std::string table;
  StoredTable::Column column;
  // PostgreSQL makes no table before those that it refers to, so the order of making will do.
  soci::statement rows =
      (sql.prepare << "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c"
                      " WHERE t.type = 'table' AND t.name NOT IN ('servers', 'libraries', 'occupancy')"
                      " ORDER BY t.rowid, c.cid",
       soci::into(table), soci::into(column.name), soci::into(column.type));
  for (rows.execute(); rows.fetch();) {
    if (tables.empty() || tables.back().name != table) tables.push_back({table});
    tables.back().columns.push_back(column);
  }
  return tables;
}

void scan_table(soci::session& sql, const StoredTable& table, const std::function<void(TextRow)>& take) {
  const std::string query = fmt::format("SELECT {} FROM {}", column_list(table), table.name);
  if (sql.get_backend_name() == "postgresql") return scan_by_cursor(sql, table, query, take);
  take_rows(sql, query, table.columns.size(), take);
}

void copy_table(const StoredTable& table, soci::session& from, soci::session& to, const std::string& to_name) {
  const auto writing = [&](const auto& step) {
    try {
      step();
    } catch (const soci::soci_error& error) {  // Or the engine of `from` might take the blame.
      throw InputError(fmt::format("{}: table {}: {}", to_name, table.name, in_one_line(error)));
    }
  };
  // With its usual 2 MB, SQLite would write the pages of an index of random ids again and again.
  if (to.get_backend_name() == "sqlite3") to << "PRAGMA cache_size = -65536";
  BatchInsert insert(to, fmt::format("INSERT INTO {} ({})", table.name, column_list(table)), "ON CONFLICT DO NOTHING");
  scan_table(from, table, [&](TextRow row) { writing([&] { insert.add(std::move(row)); }); });
  writing([&] { insert.flush(); });
}

}  // namespace diecast
