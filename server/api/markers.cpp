#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "layout/markers/marker_text.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/audit.h"
#include "server/api/answers.h"
#include "server/api/place.h"
#include "server/base/arguments.h"
#include "server/markers/marker_answers.h"
#include "server/markers/marker_desk.h"
#include "server/markers/marker_wire.h"
#include "server/review/json_forms.h"
#include "server/site/site.h"

namespace diecast::api {
namespace {

using Json = nlohmann::ordered_json;

std::string set_id(const ShownMarkers& shown) {
  return fmt::format("{:x}", shown.file->id);
}

std::string link_to(const ScriptRequest& request, const ShownMarkers& shown, MarkerIndex marker) {
  return request.link("marker=" + spell_marker_id(marker_id(shown, shown.catalog().key_of(marker))));
}

Json marker_json(ScriptRequest& request, const ShownMarkers& shown, MarkerIndex marker) {
  ScriptVisit& visit = request.visit();
  const std::string top_cell = visit.chip().top ? top_cell_of({}, visit.chip()) : "";
  const wire::FoundMarker found = describe_marker(shown, marker, visit.markers().ledger(), top_cell, 0);
  const wire::MarkerShape& shape = found.shape();
  Json json = {{"id", spell_marker_id(shape.id())},
               {"set", shown.file->name},
               {"rule", found.rule()},
               {"description", found.description()},
               {"cell", found.cell()},
               {"box_um", shape.has_box() ? box_json(shape.box()) : Json()},
               {"places", static_cast<uint64_t>(std::min(found.places(), 0x1p53))},
               {"values", Json::array()},
               {"visited", shape.visited()},
               {"waived", shape.waived()}};
  for (const wire::MarkerFact& fact : found.facts()) {
    json["values"].push_back({{"name", fact.name()}, {"value", fact.value()}});
  }
  if (const wire::MarkerNote& waiver = found.waiver(); shape.waived()) {
    const Json time = waiver.has_person() ? Json(iso_time(static_cast<double>(waiver.unix_ms()) / 1000)) : Json();
    json["waiver"] = {{"author", waiver.person().name()}, {"time", time}, {"reason", waiver.reason()}};
  }
  json["url"] = link_to(request, shown, marker);
  return json;
}

/// Of the markers that are not waived, the first that has a position, or else the first.
std::optional<MarkerIndex> first_failing(const ShownMarkers& shown, MarkerRun run) {
  std::optional<MarkerIndex> first;
  for (MarkerIndex marker = run.first; marker < run.end; ++marker) {
    if (shown.waived.has(marker)) continue;
    if (!shown.map->problem.empty() || !shown.map->marker_boxes[marker].empty()) return marker;
    if (!first) first = marker;
  }
  return first;
}

/// Those that have markers of their own.
Json rules_json(const ScriptRequest& request, const ShownMarkers& shown, const MarkerRanks& waived) {
  constexpr size_t kMaxDescriptionBytes = 1000;
  const MarkerSet& set = shown.catalog().set();
  Json rules = Json::array();
  for (const MarkerRun run : runs_by_rule(set)) {
    const uint32_t rule = set.markers[run.first].rule;
    rules.push_back({{"name", displayable(set.rule_path(rule))},
                     {"description", displayable_lines(set.rules[rule].description, kMaxDescriptionBytes)},
                     {"count", run.end - run.first},
                     {"failing", run.end - run.first - waived.within(run)},
                     {"url", link_to(request, shown, first_failing(shown, run).value_or(run.first))}});
  }
  return rules;
}

Json set_json(ScriptRequest& request, const ShownMarkers& shown) {
  const wire::MarkerSetInfo info = describe_set(shown, request.grant);
  Json json = {{"id", set_id(shown)},
               {"name", info.name()},
               {"problem", info.problem().empty() ? Json() : Json(info.problem())},
               {"warnings", std::vector(info.warnings().begin(), info.warnings().end())},
               {"count", nullptr},  // A file that cannot be read must not pass for a clean one.
               {"failing", nullptr},
               {"first_failing", nullptr},
               {"rules", Json::array()}};
  if (!shown.file->catalog) return json;
  json["count"] = info.count();
  // Nor may the clean result of another layout.
  if (info.problem().empty() || info.count() > info.waived()) json["failing"] = info.count() - info.waived();
  if (const auto first = first_failing(shown, run_of(shown, 0))) {
    json["first_failing"] = marker_json(request, shown, *first);
  }
  json["rules"] = rules_json(request, shown, MarkerRanks(shown.waived));
  return json;
}

/// Those with the name or the id that `set` gives, or else all.
MarkerShelf chosen_sets(ScriptRequest& request) {
  MarkerShelf shelf = marker_sets(request.visit());
  if (!request.fields.has("set")) return shelf;
  const std::string name = displayable(request.fields.text("set"));
  std::erase_if(shelf, [&](const auto& shown) { return shown->file->name != name && set_id(*shown) != name; });
  if (shelf.empty()) throw HttpError(404, fmt::format("There is no set of markers {}.", in_quotes(name)));
  return shelf;
}

/// The markers of a rule and of those below it. Nothing if the set has no such rule.
std::optional<MarkerBits> markers_of_rule(const MarkerCatalog& catalog, const std::string& name) {
  std::optional<MarkerBits> bits;
  for (const MarkerBranch& branch : catalog.branches()) {
    if (branch.cell != kNone || displayable(catalog.set().rule_path(branch.rule)) != name) continue;
    if (!bits) bits.emplace(catalog.size());
    bits->add(branch.markers);
  }
  return bits;
}

void remove_set(ScriptVisit& visit, uint64_t id) {
  wire::RemoveMarkersRequest removal;
  removal.set_set(id);
  visit.call<wire::MarkerId>(removal);
}

}  // namespace

HttpResponse list_marker_sets(ScriptRequest& request) {
  Json sets = Json::array();
  for (const auto& shown : chosen_sets(request)) sets.push_back(set_json(request, *shown));
  return json_response({{"sets", std::move(sets)}});
}

HttpResponse attach_marker_set(ScriptRequest& request) {
  constexpr size_t kMaxNameBytes = 200;  // Short enough to be stored whole, and so to be found again.
  const std::string name = displayable(request.fields.required("name"));
  if (name.size() > kMaxNameBytes) {
    throw HttpError(400, fmt::format("name takes at most {} bytes.", kMaxNameBytes));
  }
  ScriptVisit& visit = request.visit();
  const MarkerShelf before = marker_sets(visit);
  wire::AddMarkersRequest addition;
  addition.set_name(name);
  addition.set_file(visit.caller().seat->files.offer(std::move(request.file)));
  const uint64_t id = visit.call<wire::MarkerId>(addition).set();

  // Only now, so that a file that is refused leaves the last one in place; and only sets that were there before, so
  // that two uploads at once cannot remove each other.
  for (const auto& shown : before) {
    const MarkerFile& file = *shown->file;
    if (file.id == id || file.name != name || file.stored_by != request.grant.person) continue;
    try {
      remove_set(visit, file.id);
    } catch (const CallError& error) {
      if (error.kind != CallError::kInvalid) throw;  // Otherwise it is gone already.
    }
  }
  const auto is_it = [&](const auto& shown) { return shown->file->id == id; };
  const MarkerShelf after = marker_sets(visit);
  const auto added = std::ranges::find_if(after, is_it);
  if (added == after.end()) throw HttpError(409, "Somebody has removed or replaced these markers meanwhile.");
  return json_response(set_json(request, **added), std::ranges::any_of(before, is_it) ? 200 : 201);
}

HttpResponse remove_marker_set(ScriptRequest& request) {
  const std::string name = request.fields.required("set");
  const MarkerShelf shelf = chosen_sets(request);
  if (shelf.size() > 1) {
    throw HttpError(409, fmt::format("{} sets are called {}. Give the id of one.", shelf.size(), in_quotes(name)));
  }
  remove_set(request.visit(), shelf.front()->file->id);
  return {204};
}

HttpResponse list_markers(ScriptRequest& request) {
  constexpr uint32_t kUsualLimit = 100;
  constexpr uint32_t kMaxLimit = 1000;
  const Fields& fields = request.fields;
  const uint32_t limit = fields.count("limit", kMaxLimit).value_or(kUsualLimit);
  const uint32_t offset = fields.count("offset", kNone).value_or(0);
  wire::MarkerFilter filter;
  if (const std::optional<bool> waived = fields.flag("waived")) {
    filter.set_waivers(*waived ? wire::MarkerFilter::WAIVED : wire::MarkerFilter::NOT_WAIVED);
  }
  const std::string rule = displayable(fields.text("rule"));
  bool rule_exists = rule.empty();
  uint32_t total = 0;
  Json markers = Json::array();
  audit(request.site.access.database(), request.grant, Deed::kExported, request.layout_id, "markers");
  for (const auto& shown : chosen_sets(request)) {
    // Leaving it out would make the layout look cleaner than it is.
    if (!shown->file->catalog) throw HttpError(422, shown->file->problem);
    MarkerBits bits = markers_passing(*shown, filter);
    if (!rule.empty()) {
      const std::optional<MarkerBits> of_rule = markers_of_rule(shown->catalog(), rule);
      if (!of_rule) continue;
      bits.keep(*of_rule);
      rule_exists = true;
    }
    const MarkerRanks ranks(std::move(bits));
    for (uint32_t rank = std::max(offset, total) - total; rank < ranks.total() && markers.size() < limit; ++rank) {
      markers.push_back(marker_json(request, *shown, ranks.at(rank)));
    }
    total += ranks.total();
  }
  if (!rule_exists) throw HttpError(404, fmt::format("No set of markers has a rule {}.", in_quotes(rule)));
  return json_response({{"total", total}, {"markers", std::move(markers)}});
}

}  // namespace diecast::api
