#include "renderer/pyramid/loss.h"

namespace diecast {

using namespace kernel;

// Pruning shares each branch that it leaves alone, and keeps the order and the boxes of a node's other children.
bool has_lost_shapes(const Scene& scene, const SceneCell& pruned, const Area& window) {
  struct Pair {
    const SceneCell* cell;
    Child before;
    Child after;
    Area window;
  };
  std::vector<Pair> stack;
  const auto enter = [&](const SceneCell& cell, const Area& area) {
    stack.push_back({&cell, root_of(scene, scene.cells[cell.pruned_from]), root_of(scene, cell), area});
  };
  enter(pruned, window);
  while (!stack.empty()) {
    const auto [cell, before, after, area] = stack.back();
    stack.pop_back();
    if (before.address == after.address) continue;
    if (after.layers == 0) return true;
    if (kind_of(after.info) != kNode) {
      const PlacementLink placement{after.address, after.info};
      enter(scene.cell_of(placement), transformed(inverse_of(affine_of(scene, placement)), area));
      continue;
    }
    const auto were = children_meeting(scene, *cell, before, area);
    const auto are = children_meeting(scene, *cell, after, area);
    if (were.size() != are.size()) return true;
    for (size_t index = 0; index < are.size(); ++index) stack.push_back({cell, were[index], are[index], area});
  }
  return false;
}

}  // namespace diecast
