#include "server/library/open_comments.h"

#include <soci/soci.h>
#include <spdlog/spdlog.h>

#include "layout/error.h"
#include "server/review/note_tables.h"
#include "server/review/thread.h"

namespace diecast {
namespace {

std::map<std::string, long long> last_changes(soci::session& sql) {
  std::map<std::string, long long> by_layout;
  std::string layout;
  long long change = 0;
  soci::statement rows = (sql.prepare << "SELECT layout, last_change FROM reviews"
                                         " WHERE EXISTS (SELECT 1 FROM notes WHERE notes.layout = reviews.layout)",
                          soci::into(layout), soci::into(change));
  for (rows.execute(); rows.fetch();) by_layout[layout] = change;
  return by_layout;
}

/// One damaged review must not take the whole list with it.
std::vector<wire::Note> readable_notes(soci::session& sql, const std::string& layout, long long after_change) {
  try {
    return NoteTables(sql, layout).notes_after(after_change);
  } catch (const InputError& error) {
    spdlog::error("{}", error.what());
    return {};
  }
}

}  // namespace

std::shared_ptr<const OpenComments::ByLayout> OpenComments::counts() {
  const std::scoped_lock lock(mutex_);
  long long changes = 0;
  std::map<std::string, long long> last;
  database_.read([&](soci::session& sql) {
    sql << "SELECT COALESCE(SUM(last_change), 0) FROM reviews", soci::into(changes);
    if (changes != changes_) last = last_changes(sql);
  });
  if (changes == changes_) return counts_;

  ByLayout counts;
  for (const auto& entry : last) {
    const std::string& layout = entry.first;
    Tally& tally = tallies_[layout];
    if (entry.second < tally.last_change) tally = {};  // The database has been restored.
    std::vector<wire::Note> notes;
    if (entry.second > tally.last_change) {
      database_.read([&](soci::session& sql) { notes = readable_notes(sql, layout, tally.last_change); });
    }
    for (const wire::Note& note : notes) {
      tally.open.erase(note.id());
      if (note.kind() != wire::Note::COMMENT || is_resolved(note)) continue;
      std::optional<std::string>& side = tally.open[note.id()];
      if (note.view().has_comparison()) side = note.view().comparison().other();
    }
    tally.last_change = entry.second;
    Count& count = counts[layout];
    for (const auto& [id, side] : tally.open) ++(side ? count.by_side[*side] : count.plain);
  }
  changes_ = changes;
  return counts_ = std::make_shared<const ByLayout>(std::move(counts));
}

}  // namespace diecast
