#pragma once

#include <fmt/core.h>

#include "protocol/files.pb.h"
#include "protocol/review.pb.h"
#include "tests/server/harness.h"
#include "tests/support/layout_builder.h"

namespace diecast {

/// "top" places "vendor" and "secret", and "vendor" places "via". Each has a shape on layers 1/0 and 2/0.
inline const Chip& review_chip() {
  static const std::unique_ptr<Chip> chip = [] {
    LayoutBuilder builder(2);
    const CellIndex vendor = builder.add_cell("vendor");
    const CellIndex secret = builder.add_cell("secret");
    const CellIndex via = builder.add_cell("via");
    for (const CellIndex cell : {kTop, vendor, secret, via}) {
      builder.add_rect(cell, 0, {0, 0, 4000, 1000});
      builder.add_rect(cell, 1, {0, 0, 1000, 4000});
    }
    builder.place(kTop, vendor, {5000, 0});
    builder.place(kTop, secret, {0, 5000});
    builder.place(vendor, via, {2000, 2000});
    return make_chip(builder.finish());
  }();
  return *chip;
}

/// A change with a new id, and nothing else.
inline wire::NoteChange change_to(const std::string& note_id, const std::string& base = "") {
  static std::atomic<int> count = 0;
  wire::NoteChange change;
  change.set_id(fmt::format("change{:06}", ++count));
  change.set_note(note_id);
  change.set_base(base);
  return change;
}

/// At (1, 2), with these layers showing, or the default ones.
inline wire::NoteChange comment(const std::string& text, const std::string& top_cell = "top",
                                const std::vector<uint32_t>& layers = {}) {
  wire::NoteChange change = change_to("");
  wire::NewNote& note = *change.mutable_create();
  note.set_kind(wire::Note::COMMENT);
  note.set_text(text);
  note.mutable_figure()->add_xy_um(1);
  note.mutable_figure()->add_xy_um(2);
  note.mutable_view()->set_top_cell(top_cell);
  for (const uint32_t layer : layers) note.mutable_view()->mutable_visible()->add_layers()->set_layer(layer);
  return change;
}

inline wire::NoteChange reply(const std::string& note_id, const std::string& text) {
  wire::NoteChange change = change_to(note_id);
  change.set_reply(text);
  return change;
}

/// Of the note's first text.
inline wire::NoteChange edit(const std::string& note_id, const std::string& text, const std::string& base = "") {
  wire::NoteChange change = change_to(note_id, base);
  change.mutable_edit()->set_entry(note_id);
  change.mutable_edit()->set_text(text);
  return change;
}

inline wire::NoteChange resolve(const std::string& note_id, bool resolved = true, const std::string& base = "") {
  wire::NoteChange change = change_to(note_id, base);
  change.set_resolve(resolved);
  return change;
}

inline wire::NoteChange assign(const std::string& note_id, const std::string& name, const std::string& base = "") {
  wire::NoteChange change = change_to(note_id, base);
  change.set_assign(name);
  return change;
}

inline wire::NoteChange removal(const std::string& note_id, const std::string& last_entry_id) {
  wire::NoteChange change = change_to(note_id, last_entry_id);
  change.set_remove(true);
  return change;
}

/// Watches a layout's notes, as a page does.
class Reviewer : public TestViewer {
public:
  Reviewer(const Endpoint& endpoint, const std::string& layout_id, const std::string& credential)
      : TestViewer(endpoint, layout_id, credential) {
    watch_next_revision();
  }
  Reviewer(LocalServer& server, const std::string& credential)
      : Reviewer(server.endpoint, server.layout_id(), credential) {}
  Reviewer(LocalServer& server, Role role, const Scope& scope = {})
      : Reviewer(server, server.credential_for(role, scope)) {}

  void watch_next_revision() {
    until(wire::ServerMessage::kLayout);
    call<wire::ReviewDone>(wire::WatchNotesRequest());
  }

  /// Returns the change's id.
  std::string make(const wire::NoteChange& change) {
    call<wire::ReviewDone>(change);
    return change.id();
  }

  /// Nothing if the call succeeds. Its message goes to `complaint`.
  std::optional<CallError::Kind> refusal_of(const google::protobuf::MessageLite& request) {
    return failure_of(*this, start_call(request), &complaint);
  }

  /// By id, as the events so far have left them.
  const std::map<std::string, wire::Note>& notes() {
    refusal_of(wire::NoteViewRequest());  // Its answer comes after every event of an earlier change.
    for (const wire::Event& raw : std::exchange(events, {})) {
      wire::NotesChanged event;
      if (raw.type() != event.GetTypeName() || !event.ParseFromString(raw.body())) continue;
      heard.push_back(raw.body());
      if (event.first()) notes_.clear();
      if (event.has_standing()) standing = event.standing();
      for (const wire::Note& note : event.notes()) notes_[note.id()] = note;
      std::erase_if(notes_, [](const auto& entry) { return entry.second.kind() == wire::Note::DELETED; });
    }
    return notes_;
  }

  /// Such as "1 first|second", for each note in the order in which the test made them.
  std::vector<std::string> threads() {
    std::vector<std::string> lines;
    for (const auto& [id, note] : notes()) {
      std::string& line = lines.emplace_back(std::to_string(note.number()));
      for (const wire::NoteEntry& entry : note.entries()) {
        line += &entry == &note.entries(0) ? " " : "|";
        if (entry.kind() != wire::NoteEntry::TEXT) line += wire::NoteEntry::Kind_Name(entry.kind());
        line += entry.text();
      }
    }
    return lines;
  }

  std::string report(wire::ReportRequest::Format format, const std::vector<uint32_t>& numbers = {}) {
    wire::ReportRequest request;
    request.set_format(format);
    request.mutable_numbers()->Add(numbers.begin(), numbers.end());
    wire::DownloadRequest download;
    download.set_file(call<wire::ReportFile>(request).file());
    std::string bytes;
    for (wire::FilePart part; !part.last(); bytes += part.part()) part = call<wire::FilePart>(download);
    return bytes;
  }

  std::string complaint;
  std::vector<std::string> heard;  ///< The bytes of each event that `notes` has taken in.
  wire::ReviewStanding standing;

private:
  std::map<std::string, wire::Note> notes_;
};

}  // namespace diecast
