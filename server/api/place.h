#pragma once

#include "protocol/markers.pb.h"
#include "server/api/script_request.h"
#include "server/markers/shown_markers.h"
#include "server/queries/wire_box.h"
#include "server/review/record.h"

// The views, comments and markers that a request names. What is not there, or not for this applicant, throws.

namespace diecast::api {

/// As far as `cell`, `box`, `layers`, `hide` and `depth` say. Only names need the layout to be loaded.
wire::View given_view(ScriptRequest& request);

/// The layers that a list of patterns, such as "68/20,69/*", stands for.
wire::LayerSet layers_named(ScriptRequest& request, const std::string& field);

/// The view's own top cell, or else the layout's, as the file spells it.
std::string top_cell_of(const wire::View& view, const Chip& chip);

/// With as much around it as the page shows around a marker.
wire::BoxUm with_context(const wire::BoxUm& box);

/// By its number or its id.
const wire::Note& find_comment(const Record& record, const std::string& name);

/// Once they have all been read.
MarkerShelf marker_sets(ScriptVisit& visit);

/// The one that `marker` names, at its first place in the view's top cell.
wire::FoundMarker named_marker(ScriptRequest& request, const wire::View& view);

/// Throws unless it has a place.
const wire::BoxUm& place_of(const wire::FoundMarker& marker);

/// As in links.
std::string spell_marker_id(const wire::MarkerId& id);

}  // namespace diecast::api
