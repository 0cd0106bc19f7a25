#pragma once

#include "renderer/pyramid/tree_query.h"

namespace diecast {

/// False only if `pruned` fills all within `window` that the cell it was pruned from does.
bool has_lost_shapes(const Scene& scene, const SceneCell& pruned, const Area& window);

}  // namespace diecast
