#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "layout/markers/lyrdb_writer.h"
#include "layout/markers/marker_text.h"
#include "layout/text.h"
#include "server/markers/marker_answers.h"
#include "server/markers/marker_wire.h"

namespace diecast {
namespace {

constexpr int kMaxFacts = 24;
constexpr size_t kMaxFactBytes = 1000;
constexpr size_t kMaxDescriptionBytes = 8000;
constexpr size_t kMaxPoints = 20'000;

struct Spot {
  size_t set = 0;
  MarkerIndex marker = 0;
};

/// The markers that pass a filter, in all sets, as one list.
class Sequence {
public:
  Sequence(const MarkerShelf& sets, const wire::MarkerFilter& filter) {
    for (const auto& shown : sets) {
      total += ranks_.emplace_back(markers_in_focus(*shown, filter)).total();
    }
  }

  [[nodiscard]] bool has(const Spot& spot) const { return ranks_[spot.set].bits().has(spot.marker); }

  [[nodiscard]] uint32_t before(const Spot& spot) const {
    uint32_t count = ranks_[spot.set].before(spot.marker);
    for (size_t set = 0; set < spot.set; ++set) count += ranks_[set].total();
    return count;
  }

  [[nodiscard]] std::optional<Spot> step(const std::optional<Spot>& from, bool forward) const {
    if (total == 0) return std::nullopt;
    const uint32_t start = from ? before(*from) : 0;
    uint32_t rank = (forward ? start + (from && has(*from) ? 1 : 0) : start + total - 1) % total;
    size_t set = 0;
    while (rank >= ranks_[set].total()) rank -= ranks_[set++].total();
    return Spot{set, ranks_[set].at(rank)};
  }

  uint32_t total = 0;

private:
  std::vector<MarkerRanks> ranks_;
};

/// A link may name a set that has since been replaced by a rerun under another name.
std::optional<Spot> locate(const MarkerShelf& sets, const wire::MarkerId& id) {
  std::optional<Spot> spot;
  for (size_t set = 0; set < sets.size(); ++set) {
    const std::optional<MarkerIndex> marker = sets[set]->catalog().find(id.key());
    if (marker && (!spot || sets[set]->file->id == id.set())) spot = Spot{set, *marker};
  }
  return spot;
}

void add_facts(const MarkerSet& set, const Marker& marker, wire::FoundMarker& found) {
  const auto add = [&](std::string_view name, std::string_view value) {
    wire::MarkerFact& fact = *found.add_facts();
    fact.set_name(displayable_lines(name, kMaxFactBytes));
    fact.set_value(displayable_lines(value, kMaxFactBytes));
  };
  if (const auto distance_um = pair_distance_um(set, marker)) add("distance", spell_um(*distance_um) + " µm");
  auto values = set.values_of(marker);
  for (; !values.empty() && found.facts_size() < kMaxFacts; values = values.subspan(1)) {
    if (values[0].kind == ValueKind::kHole) continue;
    // With a blank after each point, lines break between points.
    const std::string spelt = boost::replace_all_copy(spell_marker_value(set, values), ";", "; ");
    const size_t colon = spelt.find(": ");
    std::string_view tag = set.text(values[0].tag);
    if (tag.starts_with('#')) tag.remove_prefix(1);
    add(tag.empty() ? spelt.substr(0, colon) : tag,
        values[0].kind == ValueKind::kText ? set.text(values[0].text) : std::string_view(spelt).substr(colon + 2));
  }
  if (!values.empty()) add("more", fmt::format("{} values", values.size()));
  if (marker.tags != 0) add("tags", set.text(marker.tags));
  if (marker.multiplicity != 1) add("multiplicity", std::to_string(marker.multiplicity));
  if (marker.comment != 0 && !marker.waived) add("comment", set.text(marker.comment));
}

wire::MarkerNote note_of(const std::optional<MarkerDecision>& decision, std::string_view reason_in_file) {
  wire::MarkerNote note;
  note.set_reason(decision ? decision->reason : displayable_lines(reason_in_file, kMaxFactBytes));
  if (!decision) return note;
  note.mutable_person()->set_id(decision->person);
  note.mutable_person()->set_name(decision->name);
  note.mutable_person()->set_colour(decision->colour);
  note.set_unix_ms(decision->unix_ms);
  return note;
}

void add_place(const ShownMarkers& shown, MarkerIndex marker, const std::string& top_cell, uint64_t ordinal,
               wire::FoundMarker& found) {
  const MarkerMap& map = *shown.map;
  const std::optional<MarkerMap::NodeIndex> top = map.find_top(top_cell);
  MarkerMap::Place place;
  if (!map.problem.empty()) {
    found.set_why_no_place(map.problem);
  } else if (map.marker_boxes[marker].empty()) {
    found.set_why_no_place("This marker has no position.");
  } else {
    if (top) place = map.place_of(shown.catalog().set().markers[marker].cell, *top, ordinal);
    if (place.count == 0) found.set_why_no_place(fmt::format("Its cell is not placed in {}.", in_quotes(top_cell)));
  }
  size_t points_left = kMaxPoints;
  *found.mutable_shape() = shape_of(shown, marker, place.count > 0 ? &place.pose : nullptr, points_left);
  found.set_places(place.count);
}

}  // namespace

wire::FoundMarker describe_marker(const ShownMarkers& shown, MarkerIndex index, const MarkerLedger& ledger,
                                  const std::string& top_cell, uint64_t place) {
  const MarkerSet& set = shown.catalog().set();
  const Marker& marker = set.markers[index];
  wire::FoundMarker found;
  add_place(shown, index, top_cell, place, found);
  found.set_rule(displayable(set.rule_path(marker.rule)));
  found.set_description(displayable_lines(set.rules[marker.rule].description, kMaxDescriptionBytes));
  found.set_cell(displayable(set.cells[marker.cell].full_name()));
  add_facts(set, marker, found);
  const MarkerKey key = shown.catalog().key_of(index);
  if (found.shape().visited()) *found.mutable_visit() = note_of(ledger.standing(key, false), "");
  if (found.shape().waived()) *found.mutable_waiver() = note_of(ledger.standing(key, true), set.text(marker.comment));
  return found;
}

wire::FoundMarker find_marker(const MarkerShelf& shelf, const MarkerLedger& ledger, const std::string& top_cell,
                              const wire::FindMarkerRequest& request) {
  MarkerShelf sets = shelf;
  std::erase_if(sets, [](const auto& shown) { return !shown->file->catalog; });
  const Sequence sequence(sets, request.filter());
  std::optional<Spot> spot = locate(sets, request.from());
  if (request.step() != 0) spot = sequence.step(spot, request.step() > 0);
  wire::FoundMarker found;
  if (!spot) return found;

  const ShownMarkers& shown = *sets[spot->set];
  const MarkerCatalog& catalog = shown.catalog();
  found = describe_marker(shown, spot->marker, ledger, top_cell, request.place());
  found.set_ordinal(sequence.has(*spot) ? sequence.before(*spot) + 1 : 0);
  found.set_total(sequence.total);
  for (const MarkerBranch* branch = &catalog.branch_of(spot->marker);; branch = &catalog.branches()[branch->parent]) {
    *found.add_branches() = marker_id(shown, branch->key);
    if (branch->parent == kNone) break;
  }
  *found.add_branches() = marker_id(shown, 0);
  *found.mutable_stamp() = stamp_of(shown);
  return found;
}

}  // namespace diecast
