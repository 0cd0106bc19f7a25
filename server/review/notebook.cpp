#include "server/review/notebook.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "server/base/call_error.h"
#include "server/review/area_print.h"
#include "server/review/change_checks.h"
#include "server/review/changes.h"
#include "server/review/limits.h"
#include "server/storage/saving.h"

namespace diecast {

void NoteTally::count(const wire::Note& note, int sign) {
  const auto bytes = static_cast<int64_t>(note.ByteSizeLong());
  stored_bytes += sign * bytes;
  last_number = std::max(last_number, note.number());
  if (note.kind() == wire::Note::DELETED) return;
  notes += sign;
  sent_bytes += sign * (bytes - note.area_print().GetCachedSize() -
                        (note.kind() == wire::Note::BOOKMARK ? 0 : note.view().GetCachedSize()));
}

void NoteTally::check_growth_from(const NoteTally& before) const {
  const auto passes = [&](int64_t NoteTally::* field, size_t limit) {
    return std::cmp_greater(this->*field, limit) && this->*field > before.*field;
  };
  if (passes(&NoteTally::notes, review_limits::kNotes)) {
    throw CallError(CallError::kInvalid,
                    fmt::format("A layout may have at most {} comments, drawings and bookmarks. Delete some first.",
                                review_limits::kNotes));
  }
  if (passes(&NoteTally::stored_bytes, review_limits::kStoredBytes) ||
      passes(&NoteTally::sent_bytes, review_limits::kSentBytes)) {
    throw CallError(CallError::kInvalid, "This layout's comments and drawings fill their space. Delete some first.");
  }
}

void Notebook::refresh() {
  database_.read([&](soci::session& sql) {
    const NoteTables tables(sql, layout_id_);
    catch_up(tables, tables.last_change());
  });
}

void Notebook::change(const wire::NoteChange& unchecked, const Audience& writer, const wire::Person& author,
                      const ChipFinder& whole_chip_of) {
  const wire::NoteChange change = checked(unchecked);
  // A change that was made before is answered without writing, so that a full disk does not call it lost.
  const std::optional<wire::Note> foreseen = after_change(find(change.note()), change, writer, author);
  if (!foreseen) return;
  const auto chip = change.create().kind() == wire::Note::COMMENT ? whole_chip_of(foreseen->sha256()) : nullptr;
  if (chip && std::exchange(hashed_chip_, chip).lock() != chip) cell_hashes_.clear();
  const std::optional<wire::AreaPrint> print = chip ? print_area(*chip, change.create(), cell_hashes_) : std::nullopt;
  add_revision(writer.sha256);

  std::optional<wire::Note> after;
  long long number = 0;
  save(database_, [&](soci::session& sql) {
    NoteTables tables(sql, layout_id_);
    number = tables.begin_change();
    catch_up(tables, number - 1);
    const wire::Note* before = find(change.note());
    after = after_change(before, change, writer, author);
    if (!after) return;
    if (before == nullptr && after->kind() == wire::Note::COMMENT) after->set_number(tally_.last_number + 1);
    if (print) *after->mutable_area_print() = *print;
    NoteTally tally = tally_;
    if (before != nullptr) tally.count(*before, -1);
    tally.count(*after, 1);
    tally.check_growth_from(tally_);
    tables.put_notes({&*after, 1});
  });
  last_change_ = number;
  if (after) keep(std::move(*after));
}

void Notebook::add_revision(const std::string& sha256, const std::string& main_cell) {
  if (holds(revisions_, sha256) && (main_cell.empty() || top_cells_.contains(main_cell))) return;
  save(database_, [&](soci::session& sql) {
    NoteTables tables(sql, layout_id_);
    tables.begin_change();
    if (!main_cell.empty()) tables.put_top_cell(main_cell);
    Revisions revisions = tables.revisions();
    if (holds(revisions, sha256)) return;
    revisions.emplace_back().set_sha256(sha256);
    revisions.back().set_first_seen_unix_s(static_cast<double>(std::time(nullptr)));
    tables.put_revisions(revisions);
  });
  refresh();
}

const wire::Note* Notebook::find(const std::string& id) const {
  const auto found = notes_.find(id);
  return found == notes_.end() ? nullptr : found->second.get();
}

void Notebook::catch_up(const NoteTables& tables, long long change) {
  if (change == last_change_) return;
  std::vector<wire::Note> notes = tables.notes_after(last_change_);
  Revisions revisions = tables.revisions();  // After the notes, so that each note's revision is among them.
  const auto hash = &wire::KnownRevision::sha256;
  news_.revisions |= !std::ranges::equal(revisions, revisions_, {}, hash, hash);
  revisions_ = std::move(revisions);
  top_cells_ = tables.top_cells();
  for (wire::Note& note : notes) keep(std::move(note));
  last_change_ = change;
}

void Notebook::keep(wire::Note note) {
  NotePointer& slot = notes_[note.id()];
  if (slot) tally_.count(*slot, -1);
  tally_.count(note, 1);
  const auto after = std::make_shared<const wire::Note>(std::move(note));
  news_.notes.emplace_back(std::exchange(slot, after), after);
}

}  // namespace diecast
