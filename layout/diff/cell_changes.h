#pragma once

#include "layout/diff/matcher.h"

namespace diecast::diff {

/// In the order of `CellChange::Kind`, and then by name.
std::vector<CellChange> changed_cells(const Grid& grid, Tops tops, const Matcher& matcher);

/// The names of the top cells that were not compared, and that the other layout does not have with the same content.
std::vector<std::string> unmatched_tops(const Grid& grid, const Digests& digests, Tops tops);

}  // namespace diecast::diff
