#include "server/review/record.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>

#include "layout/text.h"
#include "server/base/arguments.h"
#include "server/chip/open_chip.h"
#include "server/review/notebook.h"
#include "server/review/thread.h"

namespace diecast {

std::string_view Record::standing_of(const std::string& revision_sha256) const {
  if (revision_sha256 == sha256) return "this";
  const auto place = [&](const std::string& hash) {
    return std::ranges::find(revisions, hash, &wire::KnownRevision::sha256);
  };
  return place(revision_sha256) < place(sha256) ? "earlier" : "later";
}

size_t Record::resolved_count() const {
  return static_cast<size_t>(std::ranges::count_if(comments, is_resolved));
}

void Record::keep_comments(const std::function<bool(const wire::Note&)>& wanted) {
  comments_left_out += std::erase_if(comments, std::not_fn(wanted));
}

Record make_record(const Notebook& notebook, const Audience& audience) {
  Record record{.sha256 = audience.sha256,
                .made = std::time(nullptr),
                .scope = audience.grant.scope,
                .revisions = audience.revisions};
  for (const auto& [id, note] : notebook.notes()) {
    if (!audience.covers(*note)) continue;
    std::vector<wire::Note>& list = note->kind() == wire::Note::COMMENT   ? record.comments
                                    : note->kind() == wire::Note::DRAWING ? record.drawings
                                                                          : record.bookmarks;
    *list.emplace_back(audience.shown(*note)).mutable_view() = audience.shown_view(*note);
  }
  std::ranges::sort(record.comments, {}, &wire::Note::number);
  const auto age = [](const wire::Note& note) { return std::pair(note.entries(0).unix_s(), note.id()); };
  std::ranges::sort(record.drawings, {}, age);
  std::ranges::sort(record.bookmarks, {}, age);
  return record;
}

Record make_record(const Chip& chip, const Notebook& notebook, const Audience& audience) {
  Record record = make_record(notebook, audience);
  record.file_name = displayable(chip.name);
  if (chip.top) record.top_cell = displayable(chip.layout.cells[*chip.top].name);
  return record;
}

Window bounds_um(const wire::NoteFigure& figure) {
  Window box{figure.xy_um(0), figure.xy_um(1), figure.xy_um(0), figure.xy_um(1)};
  for (int at = 2; at < figure.xy_um_size(); at += 2) {
    const double x = figure.xy_um(at);
    const double y = figure.xy_um(at + 1);
    box = {std::min(box.x0, x), std::min(box.y0, y), std::max(box.x1, x), std::max(box.y1, y)};
  }
  return box;
}

wire::PointUm pin_um(const wire::NoteFigure& figure) {
  if (figure.kind() == wire::NoteFigure::SHAPE) return figure.pin();
  const Window box = bounds_um(figure);
  wire::PointUm corner;
  corner.set_x(box.x1);
  corner.set_y(box.y1);
  return corner;
}

std::string spell_time(double unix_s) {
  return fmt::format("{:%F %R}", fmt::gmtime(static_cast<std::time_t>(unix_s)));
}

std::string spell_layer(const wire::NoteFigure& figure) {
  if (figure.kind() != wire::NoteFigure::SHAPE) return "";
  return fmt::format("{}/{}", figure.layer().layer(), figure.layer().datatype());
}

std::string spell_area_change(const Record& record, const wire::Note& comment) {
  if (comment.sha256() != record.sha256 && !comment.has_area_change()) return "unknown";
  return lower_case(wire::AreaChange::Kind_Name(comment.area_change().kind()));
}

std::string spell_entry(const wire::NoteEntry& entry) {
  switch (entry.kind()) {
    case wire::NoteEntry::REMOVED:
      return "(deleted)";
    case wire::NoteEntry::RESOLVED:
      return "resolved it";
    case wire::NoteEntry::REOPENED:
      return "reopened it";
    case wire::NoteEntry::ASSIGNED:
      return "assigned it to " + (entry.text().empty() ? "nobody" : entry.text());
    default:
      return entry.text();
  }
}

std::string spell_signed_entry(const wire::NoteEntry& entry) {
  return fmt::format("{} ({}): {}", entry.author().name(), spell_time(entry.unix_s()), spell_entry(entry));
}

}  // namespace diecast
