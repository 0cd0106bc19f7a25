#include "server/review/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "server/base/call_error.h"
#include "server/review/limits.h"
#include "server/review/thread.h"

namespace diecast {
namespace {

using Entry = wire::NoteEntry;
using Outcome = std::optional<wire::Note>;

[[noreturn]] void conflict(const std::string& sentence) {
  throw CallError(CallError::kConflict, sentence);
}

[[noreturn]] void forbid(const std::string& sentence) {
  throw CallError(CallError::kForbidden, sentence);
}

const Entry* find_entry(const wire::Note& note, const std::string& id) {
  const auto found = std::ranges::find(note.entries(), id, &Entry::id);
  return found == note.entries().end() ? nullptr : &*found;
}

/// One change, on its way into a copy of a note.
class Changing {
public:
  Changing(const wire::NoteChange& change, const Audience& writer, const wire::Person& author)
      : change_(change), writer_(writer), author_(author), sha256_(revision_seen(change, writer)) {}

  Outcome create() {
    const wire::NewNote& wanted = change_.create();
    note_.set_id(change_.id());
    note_.set_kind(wanted.kind());
    note_.set_sha256(sha256_);
    note_.set_top_cell(wanted.view().top_cell());
    if (wanted.has_figure()) *note_.mutable_figure() = wanted.figure();
    *note_.mutable_view() = wanted.view();
    writer_.confine_layers(*note_.mutable_view());
    if (!writer_.covers(note_)) forbid("That lies outside what this link covers.");
    return append(Entry::TEXT, wanted.text());
  }

  Outcome alter(const wire::Note& note) {
    note_ = note;
    seen_ = writer_.shown(note);
    if (change_.has_remove()) return remove();
    if (change_.has_edit()) return edit();
    if (note.kind() != wire::Note::COMMENT) throw CallError(CallError::kInvalid, "Only a comment has a thread.");
    if (change_.has_remove_entry()) return remove_entry();
    if (find_entry(note, change_.id()) != nullptr) return std::nullopt;
    if (change_.has_resolve()) return resolve();
    return change_.has_assign() ? assign() : append(Entry::TEXT, change_.reply());
  }

private:
  /// A page that was offline may have been looking at an earlier one.
  static std::string revision_seen(const wire::NoteChange& change, const Audience& writer) {
    return writer.grant.revision.empty() && holds(writer.revisions, change.sha256()) ? change.sha256() : writer.sha256;
  }

  [[nodiscard]] bool wrote(const Entry& entry) const { return entry.author().id() == author_.id(); }
  [[nodiscard]] bool is_owner() const { return writer_.grant.role == Role::kOwner; }

  Outcome append(Entry::Kind kind, const std::string& text) {
    // A full thread can still be resolved.
    const bool room_left = std::cmp_less(note_.entries_size(), review_limits::kThreadEntries) &&
                           note_.ByteSizeLong() + text.size() <= review_limits::kThreadBytes;
    if (!room_left && kind != Entry::RESOLVED) {
      throw CallError(CallError::kInvalid, "This thread is full. Start another comment.");
    }
    Entry& entry = *note_.add_entries();
    entry.set_id(change_.id());
    entry.set_kind(kind);
    *entry.mutable_author() = author_;
    entry.set_unix_s(static_cast<double>(std::time(nullptr)));
    entry.set_text(text);
    entry.set_sha256(sha256_);
    return std::move(note_);
  }

  Outcome resolve() {
    if (is_resolved(seen_) == change_.resolve()) return std::nullopt;
    const Entry& last = last_resolution(seen_);
    if (last.id() != change_.base()) {
      conflict(fmt::format("{} has {} this comment meanwhile.", last.author().name(),
                           change_.resolve() ? "reopened" : "resolved"));
    }
    return append(change_.resolve() ? Entry::RESOLVED : Entry::REOPENED, "");
  }

  Outcome assign() {
    const Entry& last = last_assignment(seen_);
    if (last.text() == change_.assign()) return std::nullopt;
    if (last.id() != change_.base()) {
      conflict(fmt::format("{} has assigned this comment to {} meanwhile.", last.author().name(),
                           last.text().empty() ? "nobody" : last.text()));
    }
    return append(Entry::ASSIGNED, change_.assign());
  }

  /// Null unless the writer can see it, and it still has its text.
  Entry* text_entry(const std::string& id) {
    if (find_entry(seen_, id) == nullptr) return nullptr;
    Entry& entry = *std::ranges::find(*note_.mutable_entries(), id, &Entry::id);
    return entry.kind() == Entry::TEXT ? &entry : nullptr;
  }

  Outcome edit() {
    Entry* entry = text_entry(change_.edit().entry());
    if (entry == nullptr) conflict("That has been deleted meanwhile.");
    const bool renaming = note_.kind() == wire::Note::BOOKMARK;
    if (!wrote(*entry) && !(renaming && is_owner())) forbid("Only its author can edit that.");
    if (entry->edit_id() == change_.id()) return std::nullopt;
    if (entry->edit_id() != change_.base()) conflict("That has been edited elsewhere meanwhile.");
    if (entry->sha256() != sha256_) {
      Entry former = *entry;
      former.clear_former();
      auto& formers = *entry->mutable_former();
      formers.erase(std::remove_if(formers.begin(), formers.end(),
                                   [&](const Entry& other) { return other.sha256() == former.sha256(); }),
                    formers.end());
      formers.Add(std::move(former));
    }
    entry->set_text(change_.edit().text());
    entry->set_sha256(sha256_);
    entry->set_edit_id(change_.id());
    return std::move(note_);
  }

  Outcome remove_entry() {
    Entry* entry = text_entry(change_.remove_entry());
    if (entry == nullptr) return std::nullopt;
    if (!wrote(*entry) && !is_owner()) forbid("Only its author or the layout's owner can delete that.");
    if (entry->edit_id() != change_.base()) conflict("That has been edited meanwhile.");
    const auto blank = [](Entry& version) {
      version.set_kind(Entry::REMOVED);
      version.clear_text();
    };
    blank(*entry);
    std::ranges::for_each(*entry->mutable_former(), blank);  // Whoever saw it sees it go.
    return std::move(note_);
  }

  Outcome remove() {
    if (!is_owner() && !wrote(note_.entries(0))) forbid("Only its author or the layout's owner can delete that.");
    const auto by_another = [&](const Entry& entry) { return entry.kind() == Entry::TEXT && !wrote(entry); };
    if (!is_owner() && std::ranges::any_of(note_.entries(), by_another)) {
      forbid("Others have replied, so only the layout's owner can delete the whole thread.");
    }
    if (seen_.entries().rbegin()->id() != change_.base()) conflict("Somebody has added to this thread meanwhile.");
    return tombstone_of(note_);
  }

  const wire::NoteChange& change_;
  const Audience& writer_;
  const wire::Person& author_;
  const std::string sha256_;
  wire::Note note_;
  wire::Note seen_;
};

}  // namespace

Outcome after_change(const wire::Note* note, const wire::NoteChange& change, const Audience& writer,
                     const wire::Person& author) {
  if (change.has_create()) return note == nullptr ? Changing(change, writer, author).create() : std::nullopt;
  if (note != nullptr && writer.covers(*note)) return Changing(change, writer, author).alter(*note);
  // A note outside the scope is answered like one that is gone.
  if (change.has_remove() || change.has_remove_entry()) return std::nullopt;
  conflict("That has been deleted meanwhile.");
}

}  // namespace diecast
