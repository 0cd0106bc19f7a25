#include "server/storage/moving.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include <algorithm>

#include "layout/error.h"
#include "server/base/fence.h"
#include "server/storage/schema.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using soci::into;
using soci::use;

struct PathMove {
  std::string from;
  std::string to;
};

std::string with_slash(const std::string& path) {
  return path.ends_with('/') ? path : path + '/';
}

/// What `whole` means for each path of a column, in an order in which none lands on one that has yet to move.
std::vector<PathMove> moves_in(soci::session& sql, const char* table, const char* column, const PathMove& whole) {
  const bool inwards = lies_in(whole.to, whole.from);
  std::vector<PathMove> moves;
  std::string path;
  soci::statement rows = (sql.prepare << "SELECT DISTINCT " << column << " FROM " << table, into(path));
  for (rows.execute(); rows.fetch();) {
    if (!lies_in(path, whole.from) || (inwards && lies_in(path, whole.to))) continue;
    const bool itself = path == whole.from;
    moves.push_back({path, itself ? whole.to : with_slash(whole.to) + path.substr(with_slash(whole.from).size())});
  }
  std::ranges::sort(moves, {}, [](const PathMove& move) { return move.from.size(); });
  return moves;
}

/// A library gives an id to each file that it sees, so the new path may have one already.
void set_aside(soci::session& sql, const PathMove& move, const std::map<std::string, std::string>& reviewed) {
  std::string id;
  sql << "SELECT id FROM layouts WHERE path = :path", into(id), use(move.to);
  if (!sql.got_data()) return;
  if (reviewed.contains(id)) {
    throw InputError(fmt::format(
        "{} has a review or links of its own, so nothing was moved; diecast revision can add the comments of {} to it",
        move.to, move.from));
  }
  const std::string aside = fmt::format("{} (replaced {})", move.to, id);
  sql << "UPDATE layouts SET path = :path WHERE id = :id", use(aside), use(id);
}

size_t carry_out(soci::session& sql, const PathMove& whole) {
  const std::vector<PathMove> layouts = moves_in(sql, "layouts", "path", whole);
  const std::map<std::string, std::string> reviewed = reviewed_layouts(sql);
  for (const PathMove& move : layouts) {
    set_aside(sql, move, reviewed);
    sql << "UPDATE layouts SET path = :later WHERE path = :earlier", use(move.to), use(move.from);
  }
  for (const auto& [table, column, holder] : kPlaceColumns) {
    for (const PathMove& move : moves_in(sql, table, column, whole)) {
      sql << fmt::format("DELETE FROM {0} WHERE {1} = :earlier AND {2} IN (SELECT {2} FROM {0} WHERE {1} = :later)",
                         table, column, holder),
          use(move.from), use(move.to);
      sql << fmt::format("UPDATE {0} SET {1} = :later WHERE {1} = :earlier", table, column), use(move.to),
          use(move.from);
    }
  }
  return layouts.size();
}

/// What `path` may have been stored as. It may be gone, or be a symbolic link to the new place by now.
std::array<std::string, 3> spellings_of(const fs::path& path) {
  fs::path plain = fs::absolute(path).lexically_normal();
  if (!plain.has_filename()) plain = plain.parent_path();
  return {plain, fs::weakly_canonical(plain.parent_path()) / plain.filename(), fs::weakly_canonical(plain)};
}

}  // namespace

std::map<std::string, std::string> reviewed_layouts(soci::session& sql) {
  std::map<std::string, std::string> paths;
  std::string id;
  std::string path;
  soci::statement rows =
      (sql.prepare
           << "SELECT id, path FROM layouts WHERE id IN (SELECT layout FROM notes WHERE kind <> 0"
              " UNION SELECT layout FROM links WHERE revoked = 0 UNION SELECT layout FROM marker_files"
              " UNION SELECT layout FROM marker_decisions WHERE kind > 2 UNION SELECT layout FROM technologies)",
       into(id), into(path));
  for (rows.execute(); rows.fetch();) paths[id] = path;
  return paths;
}

size_t move_stored_paths(soci::session& sql, const std::string& from, const std::string& to) {
  return from == to ? 0 : carry_out(sql, {from, to});
}

size_t move_paths(Engine& engine, const fs::path& from, const fs::path& to) {
  if (from.empty() || !fs::exists(to)) {
    throw InputError(to.string() + ": there is no such file or folder; move it first, and name the new place second");
  }
  engine.write([&](soci::session& sql) { engine.claim(sql); });  // Before a migration stops a running server's writes.
  migrate(engine, migrations());
  size_t layouts = 0;
  engine.write([&](soci::session& sql) {
    engine.claim(sql);
    for (const std::string& spelling : spellings_of(from)) {
      const PathMove whole{spelling, fs::canonical(to)};
      const std::vector<PathMove> moves = moves_in(sql, "layouts", "path", whole);
      if (moves.empty()) continue;
      if ((moves[0].from == whole.from) == fs::is_directory(to)) {
        throw InputError(fmt::format("of {} and {}, one is a file and the other a folder", whole.from, whole.to));
      }
      layouts = carry_out(sql, whole);
      return;
    }
    throw InputError(from.string() + ": no layout to move is known there; diecast revision --list names them all");
  });
  return layouts;
}

}  // namespace diecast
