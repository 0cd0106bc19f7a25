#include "server/api/place.h"

#include <fmt/core.h>

#include <algorithm>

#include "layout/query/layout_index.h"
#include "layout/text.h"
#include "server/chip/view_arguments.h"
#include "server/markers/marker_answers.h"
#include "server/markers/marker_desk.h"

namespace diecast::api {
namespace {

wire::MarkerId parse_marker_id(const std::string& text) {
  uint64_t set = 0;
  uint64_t key = 0;
  const char* end = text.data() + text.size();
  const char* dash = std::from_chars(text.data(), end, set, 16).ptr;
  if (dash == end || *dash != '-' || std::from_chars(dash + 1, end, key, 16).ptr != end) {
    throw HttpError(400, fmt::format("marker takes the id of a marker, not {}.", in_quotes(text)));
  }
  wire::MarkerId id;
  id.set_set(set);
  id.set_key(key);
  return id;
}

}  // namespace

wire::View given_view(ScriptRequest& request) {
  const Fields& fields = request.fields;
  wire::View view;
  if (fields.has("box")) *view.mutable_box() = wire_box(parse_box_um(fields.text("box"), "box"));
  if (const auto depth = fields.count("depth", kNone)) view.set_max_depth(*depth);
  if (fields.has("layers")) *view.mutable_visible() = layers_named(request, "layers");
  if (fields.has("cell")) {
    view.set_top_cell(displayable(fields.text("cell")));
    top_cell_of(view, request.visit().chip());
  }
  for (const std::string& glob : parse_globs(fields.text("hide"))) {
    constexpr int kMostGlobs = 256;
    if (view.hidden_globs_size() == kMostGlobs) {
      throw HttpError(400, fmt::format("hide takes at most {} patterns.", kMostGlobs));
    }
    const Chip& chip = request.visit().chip();
    cells_matching(chip, chip.index().graph({}), glob);
    view.add_hidden_globs(glob);
  }
  return view;
}

wire::LayerSet layers_named(ScriptRequest& request, const std::string& field) {
  const std::vector<LayerPattern> patterns = parse_layers(request.fields.text(field));
  const Chip& chip = request.visit().chip();
  wire::LayerSet set;
  for (const LayerIndex index : select_layers(chip, patterns)) {
    wire::LayerId& id = *set.add_layers();
    id.set_layer(chip.layout.layers[index].layer);
    id.set_datatype(chip.layout.layers[index].datatype);
  }
  return set;
}

std::string top_cell_of(const wire::View& view, const Chip& chip) {
  const std::optional<CellIndex> top =
      view.top_cell().empty() ? chip.top_to_draw() : chip.layout.find_cell(view.top_cell());
  if (!top) throw HttpError(400, fmt::format("The layout has no cell {}.", in_quotes(view.top_cell())));
  return chip.layout.cells[*top].name;
}

wire::BoxUm with_context(const wire::BoxUm& box) {
  constexpr double kLeastUm = 0.6;
  const double margin_um = std::max({box.x1() - box.x0(), box.y1() - box.y0(), kLeastUm});
  return wire_box(Window{box.x0() - margin_um, box.y0() - margin_um, box.x1() + margin_um, box.y1() + margin_um});
}

const wire::Note& find_comment(const Record& record, const std::string& name) {
  const auto found = std::ranges::find_if(record.comments, [&](const wire::Note& comment) {
    return comment.id() == name || std::to_string(comment.number()) == name;
  });
  if (found == record.comments.end()) throw HttpError(404, fmt::format("There is no comment {}.", in_quotes(name)));
  return *found;
}

MarkerShelf marker_sets(ScriptVisit& visit) {
  // An empty list would pass for a clean layout.
  if (!visit.caller().seat->grant.scope.layers.empty()) {
    throw HttpError(403, "A link that is limited to some layers shows no markers.");
  }
  MarkerShelf shelf;
  const auto all_read = [&] {
    shelf = visit.markers().shelf_for(visit.caller().seat);
    return std::ranges::none_of(shelf, [](const auto& shown) { return shown->file->loading(); });
  };
  visit.wait_until(all_read, "The markers are still being read");
  check_placed_in(*visit.caller().revision, shelf);
  return shelf;
}

wire::FoundMarker named_marker(ScriptRequest& request, const wire::View& view) {
  wire::FindMarkerRequest sought;
  *sought.mutable_from() = parse_marker_id(request.fields.required("marker"));
  ScriptVisit& visit = request.visit();
  wire::FoundMarker found =
      find_marker(marker_sets(visit), visit.markers().ledger(), top_cell_of(view, visit.chip()), sought);
  if (!found.has_shape()) throw HttpError(404, "There is no such marker. A later run may no longer have found it.");
  return found;
}

const wire::BoxUm& place_of(const wire::FoundMarker& marker) {
  if (!marker.shape().has_box()) throw HttpError(422, marker.why_no_place());
  return marker.shape().box();
}

std::string spell_marker_id(const wire::MarkerId& id) {
  return fmt::format("{:x}-{:x}", id.set(), id.key());
}

}  // namespace diecast::api
