#pragma once

#include <string>

#include "protocol/markers.pb.h"
#include "server/markers/shown_markers.h"

// What the answers about markers share. Each `ShownMarkers` here must have a catalog.

namespace diecast {

/// Those that pass the filter's states and text.
MarkerBits markers_passing(const ShownMarkers& shown, const wire::MarkerFilter& filter);

/// Those that pass all of it, its focus and hidden sets too.
MarkerBits markers_in_focus(const ShownMarkers& shown, const wire::MarkerFilter& filter);

/// The markers of a branch, or all of them for the key 0. None for any other key.
MarkerRun run_of(const ShownMarkers& shown, uint64_t key);

/// Each rule's own markers, for those that have any.
std::vector<MarkerRun> runs_by_rule(const MarkerSet& sorted);

wire::MarkerId marker_id(const ShownMarkers& shown, uint64_t key);
wire::MarkerStamp stamp_of(const ShownMarkers& shown);

/// To a tenth of a nanometre.
std::string spell_um(double um);

/// A marker at a place, with its outlines if `points_left` has room for them, which they then take.
wire::MarkerShape shape_of(const ShownMarkers& shown, MarkerIndex marker, const query::Affine* pose,
                           size_t& points_left);

}  // namespace diecast
