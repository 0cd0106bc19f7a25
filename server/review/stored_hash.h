#pragma once

#include <optional>
#include <vector>

#include "layout/query/layout_index.h"

namespace diecast {

/// What `stored_hash` has found out about the cells of one layout, which spares the next call most of its work.
using CellHashes = std::vector<uint64_t>;

/// A hash of the shapes and placements of `top` that meet the box, as they are stored, for an area that holds too much
/// to merge. A cell that lies within the box counts as one thing, by its contents. Names, labels and order do not
/// count, but how shapes are cut and grouped does. Nothing if even that would take over a second. Throws
/// `query::Stopped`. Comments store these: the way they are made must never change.
std::optional<uint64_t> stored_hash(const LayoutIndex& index, CellIndex top, const query::Area& box_um,
                                    CellHashes& known, const std::stop_token& stop);

}  // namespace diecast
