#pragma once

#include "layout/model.h"

namespace diecast {

/// A corner of a shape in the part of `top` that has the most shapes once flattened, in database units.
/// The same every time, and found in time linear in the stored layout. The origin if `top` has no shapes.
Step find_dense_spot(const Layout& layout, CellIndex top);

}  // namespace diecast
