#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "server/base/arguments.h"
#include "server/review/json_forms.h"
#include "server/review/reports.h"
#include "server/review/thread.h"

namespace diecast {
namespace {

using Json = nlohmann::ordered_json;

Json layer_json(const wire::LayerId& id) {
  return {{"layer", id.layer()}, {"datatype", id.datatype()}};
}

Json point_json(double x_um, double y_um) {
  return {tidy_um(x_um), tidy_um(y_um)};
}

Json figure_json(const wire::NoteFigure& figure) {
  Json json = {{"kind", lower_case(wire::NoteFigure::Kind_Name(figure.kind()))},
               {"points_um", points_of(figure, point_json)}};
  if (figure.has_layer()) json.update(layer_json(figure.layer()));
  if (figure.kind() == wire::NoteFigure::SHAPE) {
    json["path"] = figure.path();
  }
  return json;
}

Json view_json(const wire::View& view) {
  Json json = {{"orientation", view.orientation()}};
  if (view.has_box()) json["box_um"] = box_json(view.box());
  if (view.has_visible()) json["layers"] = Json::array();
  for (const wire::LayerId& id : view.visible().layers()) json["layers"].push_back(layer_json(id));
  for (const std::string& name : view.hidden_cells()) json["hidden_cells"].push_back(name);
  for (const std::string& glob : view.hidden_globs()) json["hidden_globs"].push_back(glob);
  if (view.has_max_depth()) json["max_depth"] = view.max_depth();
  if (view.has_space()) json["3d"] = {{"tilt_deg", view.space().tilt_deg()}, {"turn_deg", view.space().turn_deg()}};
  return json;
}

Json entry_json(const wire::NoteEntry& entry) {
  return {{"author", entry.author().name()},
          {"time", iso_time(entry.unix_s())},
          {"text", entry.text()},
          {"edited", !entry.edit_id().empty()}};
}

Json notes_json(const Record& record, const std::vector<wire::Note>& notes) {
  Json json = Json::array();
  for (const wire::Note& note : notes) json.push_back(note_json(record, note));
  return json;
}

Json markers_json(const MarkerSummary& markers) {
  Json json = {{"file", markers.file}, {"rules", Json::array()}, {"waivers", Json::array()}};
  if (!markers.problem.empty()) json["problem"] = markers.problem;
  for (const MarkerSummary::Rule& rule : markers.rules) {
    json["rules"].push_back({{"name", rule.name}, {"count", rule.count}, {"waived", rule.waived}});
  }
  for (const MarkerSummary::Waiver& waiver : markers.waivers) {
    const Json time = waiver.unix_s > 0 ? Json(iso_time(static_cast<double>(waiver.unix_s))) : Json();
    json["waivers"].push_back({{"rule", waiver.rule},
                               {"author", waiver.who},
                               {"time", time},
                               {"reason", waiver.why},
                               {"count", waiver.count}});
  }
  return json;
}

}  // namespace

std::string iso_time(double unix_s) {
  return fmt::format("{:%FT%T}Z", fmt::gmtime(static_cast<std::time_t>(unix_s)));
}

Json box_json(const wire::BoxUm& box) {
  return {tidy_um(box.x0()), tidy_um(box.y0()), tidy_um(box.x1()), tidy_um(box.y1())};
}

Json note_json(const Record& record, const wire::Note& note) {
  Json json = {{"id", note.id()}};
  if (note.kind() == wire::Note::COMMENT) {
    json["number"] = note.number();
    if (note.former_number() != 0) json["former_number"] = note.former_number();
    json["status"] = is_resolved(note) ? "resolved" : "open";
    json["assignee"] = last_assignment(note).text();
    json["area"] = spell_area_change(record, note);
    for (const wire::LayerId& id : note.area_change().layers()) json["changed_layers"].push_back(layer_json(id));
    if (note.compared()) json["on_comparison"] = true;
  }
  json.update(entry_json(note.entries(0)));
  json.update({{"revision", record.standing_of(note.sha256())}, {"sha256", note.sha256()}, {"cell", note.top_cell()}});
  if (note.has_figure()) json["figure"] = figure_json(note.figure());
  json["view"] = view_json(note.view());
  if (note.kind() == wire::Note::COMMENT) json["thread"] = Json::array();
  for (int at = 1; at < note.entries_size(); ++at) {
    Json entry = {{"kind", lower_case(wire::NoteEntry::Kind_Name(note.entries(at).kind()))}};
    entry.update(entry_json(note.entries(at)));
    json["thread"].push_back(std::move(entry));
  }
  return json;
}

std::string json_report(const Record& record) {
  Json revisions = Json::array();
  for (const wire::KnownRevision& revision : record.revisions) {
    revisions.push_back({{"sha256", revision.sha256()}, {"first_seen", iso_time(revision.first_seen_unix_s())}});
  }
  Json markers = Json::array();
  for (const MarkerSummary& file : record.markers) markers.push_back(markers_json(file));
  const Json json = {{"version", 1},
                     {"file", record.file_name},
                     {"sha256", record.sha256},
                     {"made", iso_time(static_cast<double>(record.made))},
                     {"revisions", revisions},
                     {"comments", notes_json(record, record.comments)},
                     {"drawings", notes_json(record, record.drawings)},
                     {"bookmarks", notes_json(record, record.bookmarks)},
                     {"markers", markers}};
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace diecast
