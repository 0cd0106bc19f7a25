#include "server/library/layout_ids.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include <span>
#include <utility>

#include "layout/text.h"
#include "server/access/token.h"
#include "server/storage/database.h"

namespace diecast {
namespace {

using soci::into;
using soci::use;
using IdsByPath = std::unordered_map<std::string, std::string>;
using Paths = std::span<const std::string>;

constexpr size_t kBatchPaths = 200;     ///< In one statement.
constexpr size_t kWritePaths = 10'000;  ///< In one transaction, which all other writers wait for.
constexpr size_t kMaxPathBytes = 2000;  ///< PostgreSQL indexes no row over 2,704 bytes.

template <class Job>
void in_batches(Paths paths, size_t most, const Job& job) {
  for (size_t at = 0; at < paths.size(); at += most) {
    job(paths.subspan(at, std::min(most, paths.size() - at)));
  }
}

void prepare(soci::statement& statement, const std::string& query) {
  statement.alloc();
  statement.prepare(query, soci::details::st_one_time_query);
  statement.define_and_bind();
}

void select_ids(soci::session& sql, Paths paths, IdsByPath& ids) {
  std::string id;
  std::string path;
  std::string list;
  soci::statement rows(sql);
  rows.exchange(into(id));
  rows.exchange(into(path));
  for (size_t index = 0; index < paths.size(); ++index) {
    list += fmt::format("{}:p{}", index == 0 ? "" : ", ", index);
    rows.exchange(use(paths[index]));
  }
  prepare(rows, "SELECT id, path FROM layouts WHERE path IN (" + list + ")");
  for (rows.execute(); rows.fetch();) ids[path] = id;
}

void insert_ids(soci::session& sql, Paths paths) {
  std::vector<std::string> ids(paths.size());
  std::string list;
  soci::statement insertion(sql);
  for (size_t index = 0; index < paths.size(); ++index) {
    list += fmt::format("{}(:i{}, :p{})", index == 0 ? "" : ", ", index, index);
    ids[index] = random_token();
    insertion.exchange(use(std::as_const(ids[index])));
    insertion.exchange(use(paths[index]));
  }
  prepare(insertion, "INSERT INTO layouts (id, path) VALUES " + list + " ON CONFLICT DO NOTHING");
  insertion.execute(true);
}

}  // namespace

IdsByPath layout_ids(Database& database, std::vector<std::string> paths) {
  IdsByPath ids;
  std::erase_if(paths, [](const std::string& path) { return displayable(path).size() > kMaxPathBytes; });
  if (paths.empty()) return ids;
  database.read(
      [&](soci::session& sql) { in_batches(paths, kBatchPaths, [&](Paths batch) { select_ids(sql, batch, ids); }); });
  std::erase_if(paths, [&](const std::string& path) { return ids.contains(path); });
  in_batches(paths, kWritePaths, [&](Paths part) {
    database.write([&](soci::session& sql) {
      in_batches(part, kBatchPaths, [&](Paths batch) {
        insert_ids(sql, batch);
        select_ids(sql, batch, ids);
      });
    });
  });
  return ids;
}

std::string retire_layout_id(Database& database, const std::string& path) {
  std::string id;
  database.write([&](soci::session& sql) {
    sql << "SELECT id FROM layouts WHERE path = :path", into(id), use(path);
    if (id.empty()) return;
    const std::string former = fmt::format("{} (deleted {})", path, id.substr(0, 8));
    sql << "UPDATE layouts SET path = :path WHERE id = :id", use(former), use(id);
    sql << "UPDATE links SET revoked = 1 WHERE layout = :id", use(id);
    sql << "DELETE FROM shared_sides WHERE side = :id", use(id);
    for (const char* table : {"owners", "codes", "thumbnails"}) {
      sql << fmt::format("DELETE FROM {} WHERE layout = :id", table), use(id);
    }
  });
  return id;
}

}  // namespace diecast
