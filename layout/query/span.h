#pragma once

#include "layout/query/walk.h"

namespace diecast::query {

/// A width or a gap of one layer, whose shapes count as merged.
struct Span {
  LayerIndex layer = 0;
  bool gap = false;
  Edge ends;
};

/// The shortest way through `at`, square to an edge, for each layer that has both ends within `range_dbu`. The first is
/// the shortest of the topmost width and the gaps above it. A width that is large for the range, and far wider than
/// something beneath it, is passed over. `backdrop_layers`, as in `PickQuery`, come last. Throws `InputError` if
/// millions of shapes leave it in doubt.
std::vector<Span> spans_at(const Selection& selection, Xy at, double range_dbu,
                           const std::vector<bool>& backdrop_layers, const std::stop_token& stop);

}  // namespace diecast::query
