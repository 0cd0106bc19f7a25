#pragma once

#include <string>

#include "protocol/markers.pb.h"
#include "server/markers/shown_markers.h"

// The answers of the service `Markers` that only read a shelf. `top_cell` is a name as in the layout's file. Each
// throws `CallError` for a request that is out of bounds.

namespace diecast {

struct Grant;
struct Revision;

/// Throws `CallError` if the shelf has been placed in another.
void check_placed_in(const Revision& revision, const MarkerShelf& shelf);

wire::MarkerSetInfo describe_set(const ShownMarkers& shown, const Grant& grant);

/// One marker at one of its places, without where it stands among the others.
wire::FoundMarker describe_marker(const ShownMarkers& shown, MarkerIndex index, const MarkerLedger& ledger,
                                  const std::string& top_cell, uint64_t place);

wire::MarkerRows marker_rows(const MarkerShelf& shelf, const wire::MarkerRowsRequest& request);

wire::MarkerView marker_view(const MarkerShelf& shelf, const std::string& top_cell,
                             const wire::MarkerViewRequest& request);

wire::FoundMarker find_marker(const MarkerShelf& shelf, const MarkerLedger& ledger, const std::string& top_cell,
                              const wire::FindMarkerRequest& request);

}  // namespace diecast
