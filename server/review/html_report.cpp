#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "layout/error.h"
#include "layout/query/pace.h"
#include "layout/text.h"
#include "server/review/finding_picture.h"
#include "server/review/markup.h"
#include "server/review/report_style.h"
#include "server/review/reports.h"
#include "server/review/thread.h"

namespace diecast {
namespace {

using Entry = wire::NoteEntry;

/// A name that is written from right to left must not reorder what follows it.
std::string isolated(std::string_view text) {
  return "<bdi>" + escaped(text) + "</bdi>";
}

/// The first line, cut short between characters.
std::string opening_of(const std::string& text) {
  constexpr size_t kMaxBytes = 110;
  size_t end = std::min({text.find('\n'), text.size(), kMaxBytes});
  while (end < text.size() && (text[end] & 0xc0) == 0x80) --end;
  return text.substr(0, end) + (end < text.size() ? " …" : "");
}

std::string status_tag(const wire::Note& comment) {
  return is_resolved(comment) ? R"(<span class="tag resolved">Resolved</span>)"
                              : R"(<span class="tag open">Open</span>)";
}

std::string fact(std::string_view name, const std::string& markup) {
  return fmt::format("<dt>{}</dt><dd>{}</dd>\n", name, markup);
}

std::string total(size_t count, std::string_view name) {
  return fmt::format("<div><b>{}</b>{}</div>", count, name);
}

std::string heading(const Record& record) {
  std::string html = fmt::format("<p class=\"kicker\">Layout review</p>\n<h1>{}</h1>\n<dl>", escaped(record.file_name));
  html += fact("SHA-256", "<code>" + escaped(record.sha256) + "</code>");
  if (!record.top_cell.empty()) html += fact("Top cell", isolated(record.top_cell));
  html += fact("Reported", spell_time(static_cast<double>(record.made)) + " (all times are UTC)");
  std::set<std::string> names;
  for (const wire::Note& comment : record.comments) {
    for (const Entry& entry : comment.entries()) names.insert(isolated(entry.author().name()));
  }
  if (!names.empty()) html += fact("Taking part", fmt::to_string(fmt::join(names, ", ")));
  if (!record.scope.whole()) {
    std::string scope = record.scope.cell.empty() ? "Every cell" : "Cell " + isolated(displayable(record.scope.cell));
    for (const auto& [layer, datatype] : record.scope.layers) scope += fmt::format(", {}/{}", layer, datatype);
    html += fact("Limited to", scope);
    if (!record.scope.layers.empty()) html += fact("DRC markers", "Left out, as for every link to some layers only");
  }
  if (record.comments_left_out > 0) {
    html += fact("Filtered", fmt::format("{} of {} comments are shown", record.comments.size(),
                                         record.comments.size() + record.comments_left_out));
  }
  html += "</dl>\n<div class=\"totals\">" + total(record.comments.size() - record.resolved_count(), "open") +
          total(record.resolved_count(), "resolved");
  if (!record.markers.empty()) {
    MarkerSummary::Rule all{};
    for (const MarkerSummary& file : record.markers) {
      for (const MarkerSummary::Rule& rule : file.rules) all = {"", all.count + rule.count, all.waived + rule.waived};
    }
    html += total(all.count - all.waived, "markers not waived") + total(all.waived, "waived");
  }
  return html + "</div>\n";
}

std::string table_of_findings(const Record& record) {
  std::string html = "<h2>Findings</h2>\n";
  if (record.comments.empty()) return html + "<p class=\"muted\">There are no comments.</p>\n";
  html += "<table><thead><tr><th>No.<th>Finding<th>By<th>Assigned to<th>Status</thead>\n";
  for (const wire::Note& comment : record.comments) {
    html += fmt::format("<tr><td><a href=\"#comment-{0}\">{0}</a><td class=\"wide\">{1}<td>{2}<td>{3}<td>{4}\n",
                        comment.number(), isolated(opening_of(spell_entry(comment.entries(0)))),
                        isolated(comment.entries(0).author().name()), isolated(last_assignment(comment).text()),
                        status_tag(comment));
  }
  return html + "</table>\n";
}

std::string entry_markup(const Entry& entry) {
  const std::string name = "<b>" + isolated(entry.author().name()) + "</b>";
  const std::string time = fmt::format("<time>{}{}</time>", spell_time(entry.unix_s()),
                                       entry.kind() == Entry::TEXT && !entry.edit_id().empty() ? ", edited" : "");
  if (entry.kind() != Entry::TEXT) {
    return fmt::format("<div class=\"entry event\">{} {} {}</div>\n", name, isolated(spell_entry(entry)), time);
  }
  return fmt::format("<div class=\"entry\" style=\"border-color:#{:06x}\">{} {}<p>{}</p></div>\n",
                     entry.author().colour(), name, time, escaped(entry.text()));
}

std::string place_of(const wire::Note& comment) {
  const wire::NoteFigure& figure = comment.figure();
  const Window box = bounds_um(figure);
  std::string place = fmt::format("{} · ({}, {})", isolated(comment.top_cell()), tidy_um(box.x0), tidy_um(box.y0));
  if (figure.kind() != wire::NoteFigure::POINT) place += fmt::format(" to ({}, {})", tidy_um(box.x1), tidy_um(box.y1));
  place += " µm";
  if (figure.kind() == wire::NoteFigure::SHAPE) place += " · a shape on " + spell_layer(figure);
  if (!figure.path().empty() && figure.path() != comment.top_cell()) place += " in " + isolated(figure.path());
  return place;
}

std::string area_words(const wire::AreaChange& change) {
  if (change.kind() == wire::AreaChange::SAME) return "Unchanged here since";
  if (change.kind() == wire::AreaChange::GONE) return "Its cell is gone";
  if (change.kind() == wire::AreaChange::REBUILT) return "Probably changed here since";
  std::string words = change.layers().empty() ? "Changed here since" : "Changed here since:";
  for (const wire::LayerId& id : change.layers()) words += fmt::format(" {}/{}", id.layer(), id.datatype());
  return words;
}

template <class Pictured>
std::string picture_or_excuse(Illustrator& illustrator, const Pictured& pictured) {
  try {
    return illustrator.picture_of(pictured);
  } catch (const InputError& error) {
    return "<p class=\"missing\">No picture: " + escaped(displayable(error.what())) + ".</p>";
  }
}

std::string finding(const Record& record, Illustrator& illustrator, const wire::Note& comment) {
  std::string html = fmt::format("<article id=\"comment-{0}\"><div class=\"lead\"><h3>Comment {0} {1}",
                                 comment.number(), status_tag(comment));
  const auto tag = [&](const std::string& markup) { html += "<span class=\"tag\">" + markup + "</span>"; };
  if (const std::string& name = last_assignment(comment).text(); !name.empty()) tag("For " + isolated(name));
  if (comment.former_number() != 0) tag(fmt::format("Was comment {}", comment.former_number()));
  const bool elsewhere = comment.sha256() != record.sha256;
  if (elsewhere) {
    tag(fmt::format("From {} revision {}", record.standing_of(comment.sha256()),
                    escaped(comment.sha256().substr(0, 8))));
  }
  if (comment.has_area_change()) tag(area_words(comment.area_change()));
  if (comment.compared()) tag("Made on a comparison");
  html += "</h3>\n" + picture_or_excuse(illustrator, comment);
  html += fmt::format("\n<p class=\"place muted\">{}{}</p>\n{}</div>\n", place_of(comment),
                      elsewhere ? " · pictured as the layout is in this report's revision" : "",
                      entry_markup(comment.entries(0)));
  for (int at = 1; at < comment.entries_size(); ++at) html += entry_markup(comment.entries(at));
  return html + "</article>\n";
}

/// Those that no comment's picture has shown.
std::string sketches(Illustrator& illustrator, const std::function<void()>& before_each) {
  constexpr size_t kMaxPictures = 50;
  if (illustrator.unpictured_count() == 0) return "";
  std::string html = "<h2>Other sketches and rulers</h2>\n";
  for (size_t count = 0; count < kMaxPictures && illustrator.unpictured_count() > 0; ++count) {
    before_each();
    const std::vector<const wire::Note*> sketch = illustrator.take_sketch();
    std::set<std::string> names;
    for (const wire::Note* drawing : sketch) names.insert(isolated(drawing->entries(0).author().name()));
    html += fmt::format("<article class=\"lead\">{}<p class=\"place muted\">{} · by {}, {}</p></article>\n",
                        picture_or_excuse(illustrator, sketch), place_of(*sketch.front()), fmt::join(names, ", "),
                        spell_time(sketch.front()->entries(0).unix_s()));
  }
  if (illustrator.unpictured_count() == 0) return html;
  return html + fmt::format("<p class=\"missing\">More drawings, which only the JSON and KLayout forms hold: {}.</p>\n",
                            illustrator.unpictured_count());
}

std::string tables_of_markers(const MarkerSummary& markers) {
  std::string rows;
  for (const MarkerSummary::Rule& rule : markers.rules) {
    rows += fmt::format("<tr><td class=\"wide\">{}<td class=\"count\">{}<td class=\"count\">{}\n", isolated(rule.name),
                        rule.count, rule.waived);
  }
  std::string html = "<h2>Markers in " + isolated(markers.file) + "</h2>\n";
  if (!markers.problem.empty()) html += "<p class=\"missing\">" + escaped(markers.problem) + "</p>\n";
  if (rows.empty()) return markers.problem.empty() ? html + "<p class=\"muted\">There are none.</p>\n" : html;
  html +=
      "<table><thead><tr><th>Rule<th class=\"count\">Markers<th class=\"count\">Waived</thead>\n" + rows + "</table>\n";
  if (markers.waivers.empty()) return html;
  html += "<h3>Waivers</h3>\n<table><thead><tr><th>Rule<th>Reason<th>By<th>When<th class=\"count\">Markers</thead>\n";
  for (const MarkerSummary::Waiver& waiver : markers.waivers) {
    html += fmt::format("<tr><td>{}<td class=\"wide\">{}<td>{}<td>{}<td class=\"count\">{}\n", isolated(waiver.rule),
                        isolated(waiver.why), waiver.who.empty() ? "(in the file)" : isolated(waiver.who),
                        waiver.unix_s > 0 ? spell_time(static_cast<double>(waiver.unix_s)) : "", waiver.count);
  }
  return html + "</table>\n";
}

std::string table_of_revisions(const Record& record) {
  if (record.revisions.size() == 1 && record.revisions[0].sha256() == record.sha256) return "";
  std::string rows;
  for (const wire::KnownRevision& revision : record.revisions) {
    const auto comments = std::ranges::count(record.comments, revision.sha256(), &wire::Note::sha256);
    if (comments == 0 && revision.sha256() != record.sha256) continue;
    rows += fmt::format("<tr><td class=\"wide\"><code>{}</code><td>{}<td>{}<td class=\"count\">{}\n",
                        escaped(revision.sha256()), record.standing_of(revision.sha256()),
                        spell_time(revision.first_seen_unix_s()), comments);
  }
  if (rows.empty()) return "";
  return "<h2>Revisions</h2>\n<table><thead><tr><th>SHA-256<th>Revision<th>First opened<th class=\"count\">Comments"
         "</thead>\n" +
         rows + "</table>\n";
}

}  // namespace

std::string html_report(const Record& record, const Picturing& picturing) {
  std::string html = fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Review of {}</title>
<style>{}</style>
</head>
<body>
)",
                                 escaped(record.file_name), kReportStyle);
  html += heading(record) + table_of_findings(record);
  Illustrator illustrator(picturing, record.drawings);
  size_t pictures = 0;
  const auto before_each = [&] {
    if (picturing.stop.stop_requested()) throw query::Stopped();
    ++pictures;
    picturing.progress(static_cast<double>(pictures - 1) /
                       static_cast<double>(std::max(record.comments.size(), pictures)));
  };
  for (const wire::Note& comment : record.comments) {
    before_each();
    html += finding(record, illustrator, comment);
  }
  if (record.comments_left_out == 0) html += sketches(illustrator, before_each);
  for (const MarkerSummary& markers : record.markers) html += tables_of_markers(markers);
  html += table_of_revisions(record) + "</body>\n</html>\n";
  return html;
}

}  // namespace diecast
