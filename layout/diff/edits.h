#pragma once

#include <vector>

#include "layout/model.h"
#include "layout/query/plane.h"

namespace diecast::diff {

/// How a cell of a layout came from its namesake in an earlier revision.
struct CellEdits {
  CellIndex earlier = kNone;  ///< `kNone` if it is new.
  /// In the cell's units. Outside them the two draw the same, at every depth. They are generous, and at most 1,024.
  std::vector<query::Area> areas;
};

/// By `CellIndex` of `later`. It compares shapes and placements as they are stored, in any order, and merges nothing:
/// so it takes far less time than reading either file. The main top cells are namesakes even if one was renamed.
std::vector<CellEdits> find_edits(const Layout& earlier, const Layout& later);

}  // namespace diecast::diff
