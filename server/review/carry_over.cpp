#include "server/review/carry_over.h"

#include <algorithm>

#include "server/markers/carry_over.h"
#include "server/review/notebook.h"
#include "server/review/thread.h"

namespace diecast {
namespace {

using Entry = wire::NoteEntry;

Entry as_carried(Entry entry) {
  entry.set_carried_edit_id(entry.edit_id());
  return entry;
}

bool is_as_carried(const Entry& entry) {
  return entry.has_carried_edit_id() && entry.carried_edit_id() == entry.edit_id();
}

/// Gives a note that was carried over before what has since happened to the earlier one, except where that would undo
/// something done to the later one. False if that is nothing.
bool merge_thread(const wire::Note& earlier, wire::Note& later) {
  auto& entries = *later.mutable_entries();
  if (earlier.kind() == wire::Note::DELETED && std::ranges::all_of(entries, is_as_carried)) {
    later = tombstone_of(later);
    return true;
  }
  bool changed = false;
  for (const Entry& entry : earlier.entries()) {
    const auto own = std::ranges::find(entries, entry.id(), &Entry::id);
    if (own == entries.end()) {
      const auto next =
          std::ranges::upper_bound(entries.begin() + 1, entries.end(), entry.unix_s(), {}, &Entry::unix_s);
      const auto index = next - entries.begin();
      *entries.Add() = as_carried(entry);
      std::rotate(entries.pointer_begin() + index, entries.pointer_end() - 1, entries.pointer_end());
      changed = true;
    } else if (own->kind() == Entry::TEXT && is_as_carried(*own) &&
               (entry.kind() != Entry::TEXT || entry.edit_id() != own->edit_id())) {
      *own = as_carried(entry);
      changed = true;
    }
  }
  return changed;
}

/// The later layout's own keep their order, so that none of its links learns of a revision that was hidden from it.
Revisions joined(Revisions earlier, const Revisions& later) {
  std::erase_if(earlier, [&](const wire::KnownRevision& revision) { return holds(later, revision.sha256()); });
  earlier.insert(earlier.end(), later.begin(), later.end());
  return earlier;
}

}  // namespace

wire::CarriedOver carry_over(soci::session& sql, const std::string& earlier_layout, const std::string& later_layout) {
  const NoteTables earlier(sql, earlier_layout);
  NoteTables later(sql, later_layout);
  later.begin_change();

  std::unordered_map<std::string, wire::Note> own;
  std::set<uint32_t> taken_numbers;
  NoteTally before;
  for (wire::Note& note : later.notes_after(0)) {
    before.count(note, 1);
    taken_numbers.insert(note.number());
    own[note.id()] = std::move(note);
  }
  std::vector<wire::Note> offered = earlier.notes_after(0);
  std::ranges::sort(offered, {}, &wire::Note::number);
  uint32_t last_number = std::max(before.last_number, offered.empty() ? 0 : offered.back().number());

  wire::CarriedOver carried;
  std::vector<wire::Note> changed;
  NoteTally after = before;
  for (wire::Note& note : offered) {
    if (const auto found = own.find(note.id()); found != own.end()) {
      wire::Note merged = found->second;
      if (merged.kind() == wire::Note::DELETED || !merge_thread(note, merged)) continue;
      after.count(found->second, -1);
      note = std::move(merged);
    } else {
      for (Entry& entry : *note.mutable_entries()) entry = as_carried(entry);
      if (note.number() != 0 && taken_numbers.contains(note.number())) {
        if (note.kind() == wire::Note::DELETED) continue;
        note.set_former_number(note.number());
        note.set_number(++last_number);
      }
    }
    after.count(note, 1);
    if (note.kind() == wire::Note::COMMENT) {
      carried.set_comments(carried.comments() + 1);
    } else if (note.kind() != wire::Note::DELETED) {
      carried.set_other_notes(carried.other_notes() + 1);
    }
    changed.push_back(std::move(note));
  }
  after.check_growth_from(before);
  later.put_notes(changed);
  later.put_revisions(joined(earlier.revisions(), later.revisions()));
  for (const std::string& name : earlier.top_cells()) later.put_top_cell(name);
  carried.set_waivers(static_cast<uint32_t>(carry_over_waivers(sql, earlier_layout, later_layout)));
  return carried;
}

}  // namespace diecast
