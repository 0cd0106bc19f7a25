#include "server/review/note_tables.h"

#include <soci/soci.h>

#include <algorithm>
#include <ctime>

#include "layout/error.h"
#include "server/base/base64.h"
#include "server/storage/batch_insert.h"

namespace diecast {

using soci::into;
using soci::use;

long long NoteTables::last_change() const {
  long long change = 0;
  sql_ << "SELECT COALESCE(MAX(last_change), 0) FROM reviews WHERE layout = :layout", into(change), use(layout_);
  return change;
}

std::vector<wire::Note> NoteTables::notes_after(long long change) const {
  std::vector<wire::Note> notes;
  std::string id;
  std::string body;
  soci::statement rows = (sql_.prepare << "SELECT id, body FROM notes WHERE layout = :layout AND last_change > :change",
                          into(id), into(body), use(layout_), use(change));
  for (rows.execute(); rows.fetch();) {
    wire::Note& note = notes.emplace_back();
    if (!note.ParseFromString(from_base64(body)) || note.id() != id) {
      throw InputError("the database is damaged: note " + id + " cannot be read");
    }
  }
  return notes;
}

Revisions NoteTables::revisions() const {
  Revisions revisions;
  std::string sha256;
  long long first_seen = 0;
  soci::statement rows =
      (sql_.prepare << "SELECT sha256, first_seen FROM revisions WHERE layout = :layout ORDER BY ordinal", into(sha256),
       into(first_seen), use(layout_));
  for (rows.execute(); rows.fetch();) {
    revisions.emplace_back().set_sha256(sha256);
    revisions.back().set_first_seen_unix_s(static_cast<double>(first_seen));
  }
  return revisions;
}

std::set<std::string> NoteTables::top_cells() const {
  std::set<std::string> names;
  std::string name;
  soci::statement rows =
      (sql_.prepare << "SELECT name FROM top_cells WHERE layout = :layout", into(name), use(layout_));
  for (rows.execute(); rows.fetch();) names.insert(name);
  return names;
}

long long NoteTables::begin_change() {
  const long long now = std::time(nullptr);
  sql_ << "INSERT INTO reviews VALUES (:layout, 1, :now) ON CONFLICT (layout)"
          " DO UPDATE SET last_change = reviews.last_change + 1, changed = excluded.changed",
      use(layout_), use(now);
  return change_ = last_change();
}

void NoteTables::put_notes(std::span<const wire::Note> notes) {
  BatchInsert put(sql_, "INSERT INTO notes",
                  "ON CONFLICT (layout, id) DO UPDATE SET last_change = excluded.last_change, kind = excluded.kind,"
                  " body = excluded.body");
  for (const wire::Note& note : notes) {
    put.add({layout_, note.id(), std::to_string(change_), std::to_string(static_cast<int>(note.kind())),
             to_base64(note.SerializeAsString())});
  }
  put.flush();
}

void NoteTables::put_revisions(const Revisions& revisions) {
  for (long long ordinal = 0; ordinal < std::ssize(revisions); ++ordinal) {
    const wire::KnownRevision& revision = revisions[static_cast<size_t>(ordinal)];
    const auto first_seen = static_cast<long long>(revision.first_seen_unix_s());
    sql_ << "INSERT INTO revisions VALUES (:layout, :sha256, :ordinal, :seen)"
            " ON CONFLICT (layout, sha256) DO UPDATE SET ordinal = excluded.ordinal",
        use(layout_), use(revision.sha256()), use(ordinal), use(first_seen);
  }
}

void NoteTables::put_top_cell(const std::string& name) {
  sql_ << "INSERT INTO top_cells VALUES (:layout, :name) ON CONFLICT DO NOTHING", use(layout_), use(name);
}

std::vector<StoredLayout> stored_layouts(Database& database) {
  std::vector<StoredLayout> layouts;
  database.read([&](soci::session& sql) {
    StoredLayout row;
    soci::statement rows =
        (sql.prepare << "SELECT layouts.id, path, COALESCE(changed, 0),"
                        " (SELECT COUNT(*) FROM notes WHERE notes.layout = layouts.id AND kind <> 0)"
                        " FROM layouts LEFT JOIN reviews ON reviews.layout = layouts.id ORDER BY 3 DESC, path",
         into(row.id), into(row.path), into(row.changed_unix_s), into(row.notes));
    for (rows.execute(); rows.fetch();) layouts.push_back(row);
  });
  return layouts;
}

std::string stored_layout_id(Database& database, const std::filesystem::path& file) {
  const std::vector<StoredLayout> layouts = stored_layouts(database);
  const auto found = std::ranges::find(
      layouts, file.empty() ? "" : std::filesystem::weakly_canonical(std::filesystem::absolute(file)).string(),
      &StoredLayout::path);
  if (found != layouts.end()) return found->id;
  throw InputError(
      (file.empty() ? "the demo chip" : file.string()) +
      " has never been served with this --data and --database; diecast revision --list names those that have");
}

}  // namespace diecast
