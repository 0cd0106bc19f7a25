#include <fmt/core.h>

#include <array>
#include <map>

#include "layout/markers/lyrdb_writer.h"
#include "server/review/reports.h"
#include "server/review/thread.h"

namespace diecast {
namespace {

MarkerPoint marker_point(double x_um, double y_um) {
  return {x_um, y_um};
}

void add_figure(MarkerSet& set, const wire::NoteFigure& figure) {
  const std::vector<MarkerPoint> points = points_of(figure, marker_point);
  if (points.size() > 2) return set.add_value(ValueKind::kPolygon, points);
  const Window box = bounds_um(figure);
  set.add_value(ValueKind::kBox, std::array{MarkerPoint{box.x0, box.y0}, MarkerPoint{box.x1, box.y1}});
}

void add_comment(MarkerSet& set, const Record& record, const wire::Note& comment, uint32_t cell) {
  const std::string title = fmt::format("#{} {}", comment.number(), spell_entry(comment.entries(0)));
  const MarkerText title_text = set.add_text(title);
  Marker& marker = set.add_marker(is_resolved(comment) ? 1 : 0, cell);
  marker.comment = title_text;
  marker.visited = is_resolved(comment);
  // KLayout lists a marker by its first value.
  set.add_value(ValueKind::kText, {}, title);
  add_figure(set, comment.figure());
  // A point's box is a single pixel there.
  const wire::PointUm pin = pin_um(comment.figure());
  set.add_value(ValueKind::kLabel, std::array{MarkerPoint{pin.x(), pin.y()}}, fmt::format("#{}", comment.number()));
  const wire::NoteEntry& first = comment.entries(0);
  set.add_value(ValueKind::kText, {},
                fmt::format("By {} ({} UTC), on {} revision", first.author().name(), spell_time(first.unix_s()),
                            comment.sha256() == record.sha256 ? "this" : "another"));
  for (int at = 1; at < comment.entries_size(); ++at) {
    set.add_value(ValueKind::kText, {}, spell_signed_entry(comment.entries(at)));
  }
}

/// As a path without width.
void add_drawing(MarkerSet& set, const wire::Note& drawing, uint32_t cell) {
  const wire::NoteEntry& entry = drawing.entries(0);
  set.add_marker(2, cell);
  set.add_value(ValueKind::kText, {},
                fmt::format("{} by {} ({} UTC)", entry.text().empty() ? "Sketch" : entry.text(), entry.author().name(),
                            spell_time(entry.unix_s())));
  std::vector<MarkerPoint> points = points_of(drawing.figure(), marker_point);
  points.resize(points.size() + 2);
  set.add_value(ValueKind::kPath, points);
}

}  // namespace

std::string lyrdb_report(const Record& record) {
  MarkerSet set;
  set.description = fmt::format("Review of {} (SHA-256 {})", record.file_name, record.sha256);
  set.generator = "diecast report";
  set.rules = {{"open", "Comments that are still open"}, {"resolved", "Comments that have been resolved"}};
  std::map<std::string, uint32_t> cells;
  const auto cell_of = [&](const wire::Note& note) {
    const auto [cell, added] = cells.try_emplace(note.top_cell(), static_cast<uint32_t>(cells.size()));
    if (added) set.cells.push_back({note.top_cell()});
    return cell->second;
  };
  for (const wire::Note& comment : record.comments) add_comment(set, record, comment, cell_of(comment));
  if (!record.drawings.empty() && record.comments_left_out == 0) {
    set.rules.push_back({"drawings", "Sketches and shared rulers"});
    for (const wire::Note& drawing : record.drawings) add_drawing(set, drawing, cell_of(drawing));
  }
  set.top_cell = record.top_cell;
  return write_lyrdb(set);
}

}  // namespace diecast
