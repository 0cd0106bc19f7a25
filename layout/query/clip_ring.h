#pragma once

#include <vector>

#include "layout/query/plane.h"

namespace diecast::query {

/// Cuts an outline down to `window`, within which it keeps its winding. Linear, so it suits huge polygons.
void clip_ring(std::vector<Xy>& ring, const Area& window);

}  // namespace diecast::query
