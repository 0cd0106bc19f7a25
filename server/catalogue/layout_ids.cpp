#include "server/catalogue/layout_ids.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include <unordered_set>
#include <utility>

#include "layout/text.h"
#include "server/access/token.h"
#include "server/storage/batch_insert.h"

namespace diecast {
namespace {

using soci::into;
using soci::use;
using IdsByPath = std::unordered_map<std::string, std::string>;

constexpr size_t kMaxPathsNamed = 200;     ///< For more, reading the whole table is quicker.
constexpr size_t kPathsPerWrite = 10'000;  ///< All other writers wait for one.
constexpr size_t kMaxPathBytes = 2000;     ///< PostgreSQL indexes no row over 2,704 bytes.

/// Moves those of `missing` that have an id into `ids`.
void find_ids(Database& database, std::vector<std::string>& missing, IdsByPath& ids) {
  if (missing.empty()) return;
  const std::unordered_set<std::string_view> wanted(missing.begin(), missing.end());
  database.read([&](soci::session& sql) {
    std::string id;
    std::string path;
    std::string query = "SELECT id, path FROM layouts";
    soci::statement rows(sql);
    rows.exchange(into(id));
    rows.exchange(into(path));
    for (size_t index = 0; missing.size() <= kMaxPathsNamed && index < missing.size(); ++index) {
      query += fmt::format(" {} path = :p{}", index == 0 ? "WHERE" : "OR", index);
      rows.exchange(use(std::as_const(missing[index])));
    }
    rows.alloc();
    rows.prepare(query, soci::details::st_one_time_query);
    rows.define_and_bind();
    for (rows.execute(); rows.fetch();) {
      if (wanted.contains(path)) ids[path] = id;
    }
  });
  std::erase_if(missing, [&](const std::string& path) { return ids.contains(path); });
}

}  // namespace

IdsByPath layout_ids(Database& database, std::vector<std::string> paths) {
  IdsByPath ids;
  std::erase_if(paths, [](const std::string& path) { return displayable(path).size() > kMaxPathBytes; });
  find_ids(database, paths, ids);
  for (size_t first = 0; first < paths.size(); first += kPathsPerWrite) {
    database.write([&](soci::session& sql) {
      BatchInsert rows(sql, "INSERT INTO layouts (id, path)", "ON CONFLICT DO NOTHING");
      for (size_t index = first; index < std::min(paths.size(), first + kPathsPerWrite); ++index) {
        rows.add({random_token(), paths[index]});
      }
      rows.flush();
    });
  }
  find_ids(database, paths, ids);  // Another server may have been first.
  return ids;
}

std::set<std::string> known_revisions(Database& database, const std::string& path) {
  std::set<std::string> hashes;
  database.read([&](soci::session& sql) {
    for (const char* table : {"revisions", "links"}) {
      std::string sha256;
      soci::statement rows =
          (sql.prepare << "SELECT sha256 FROM " << table
                       << " WHERE sha256 <> '' AND layout IN (SELECT id FROM layouts WHERE path = :path)",
           into(sha256), use(path));
      for (rows.execute(); rows.fetch();) hashes.insert(sha256);
    }
  });
  return hashes;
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
