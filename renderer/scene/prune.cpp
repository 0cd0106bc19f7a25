#include "renderer/scene/prune.h"

#include <boost/container/static_vector.hpp>
#include <numeric>
#include <unordered_map>

#include "renderer/kernel/format.h"
#include "renderer/scene/tree.h"

namespace diecast {
namespace {

using namespace kernel;

/// A cell, with so many levels of placements left to open.
struct Task {
  uint32_t number = 0;
  uint32_t levels = 0;

  [[nodiscard]] uint64_t key() const { return uint64_t{number} << 32 | levels; }
};

/// The columns of a node's child that pruning can change. No layers: nothing is left of it.
struct Branch {
  uint32_t layers = 0;
  uint32_t address = 0;
  uint32_t info = 0;
};

class Pruner {
public:
  Pruner(Scene& scene, const CellFilter& filter) : scene_(scene), arena_(scene.arena), filter_(filter) {}

  uint32_t run(CellIndex top) {
    // Hierarchies can be deeper than a thread's stack.
    std::vector<Task> stack = {{top, filter_.max_depth}};
    while (true) {
      const Task task = stack.back();
      const size_t height = stack.size();
      if (!done_.contains(task.key())) queue_children(task, stack);
      if (stack.size() != height) continue;
      if (height == 1) return write(task, true);
      if (!done_.contains(task.key())) done_.emplace(task.key(), write(task, false));
      stack.pop_back();
    }
  }

private:
  [[nodiscard]] Branch root_of(uint32_t number) const {
    const SceneCell& cell = scene_.cells[number];
    return {cell.layers, arena_.at(cell.address)[kCellRoot], arena_.at(cell.address)[kCellRootInfo]};
  }

  [[nodiscard]] Branch child_of(const Branch& node, uint32_t index) const {
    const uint32_t count = count_of(node.info);
    const uint32_t* words = arena_.at(node.address) + index;
    return {words[kColumnLayers * count], words[kColumnAddress * count], words[kColumnInfo * count]};
  }

  /// What a placed cell stands for in a cell that has `levels` left; nothing if it is left out.
  [[nodiscard]] std::optional<Task> task_of(uint32_t number, uint32_t levels) const {
    const SceneCell& cell = scene_.cells[number];
    if (!cell.block && (levels == 0 || filter_.hides(number))) return std::nullopt;
    return Task{number, std::min(cell.levels, cell.block ? levels : levels - 1)};
  }

  [[nodiscard]] bool loses_nothing(const Task& task) const {
    return task.levels == scene_.cells[task.number].levels && (task.levels == 0 || filter_.hidden.empty());
  }

  /// The cell that a finished task became.
  [[nodiscard]] uint32_t outcome_of(const Task& task) const {
    return loses_nothing(task) ? task.number : done_.at(task.key());
  }

  void queue_children(const Task& parent, std::vector<Task>& stack) const {
    for (const uint32_t child : scene_.cells[parent.number].children) {
      const std::optional<Task> task = task_of(child, parent.levels);
      if (task && !loses_nothing(*task) && !done_.contains(task->key())) stack.push_back(*task);
    }
  }

  uint32_t write(const Task& task, bool top) {
    const auto stays_whole = [&](uint32_t child) {
      const std::optional<Task> below = task_of(child, task.levels);
      return below && outcome_of(*below) == child;
    };
    if (!top && std::ranges::all_of(scene_.cells[task.number].children, stays_whole)) return task.number;

    SceneCell cell = scene_.cells[task.number];
    cell.children.clear();
    cell.flat_shapes = cell.own_shapes;
    cell.light_shapes = std::accumulate(cell.own_shapes.begin(), cell.own_shapes.end(), 0.0);
    cell.heavy_placements.clear();
    const Branch root = pruned(root_of(task.number), task.levels, cell);

    const auto number = static_cast<uint32_t>(scene_.cells.size());
    const uint32_t shift = arena_.at(cell.address)[kCellShift];
    cell.pruned_from = task.number;
    cell.layers = root.layers;
    cell.shapes = cell.shapes_in(cell.layers);
    if (top) cell.uses = 0;
    cell.address = arena_.allocate(kCellWords);
    uint32_t* words = arena_.at(cell.address);
    words[kCellRoot] = root.address;
    words[kCellRootInfo] = root.info;
    words[kCellShift] = shift;
    words[kCellNumber] = number;
    scene_.cells.push_back(std::move(cell));
    return number;
  }

  /// Counts the placements that are left into `owner`.
  Branch pruned(const Branch& branch, uint32_t levels, SceneCell& owner) {
    if (!leads_to_placements(branch.info)) return branch;
    return kind_of(branch.info) == kNode ? pruned_node(branch, levels, owner) : pruned_placement(branch, levels, owner);
  }

  Branch pruned_placement(const Branch& placement, uint32_t levels, SceneCell& owner) {
    const std::optional<Task> task =
        task_of(arena_.at(arena_.at(placement.address)[kPlacementCell])[kCellNumber], levels);
    if (!task) return {};
    const uint32_t number = outcome_of(*task);
    const SceneCell& child = scene_.cells[number];
    if (child.layers == 0) return {};
    Branch left{child.layers, placement.address, placement.info};
    if (number != task->number) {
      const size_t words = kPlacementOrigin +
                           (kind_of(placement.info) == kPlacement ? sizeof(ivec2) : sizeof(Affine)) / sizeof(uint32_t);
      left.address = arena_.allocate(words);
      std::copy_n(arena_.at(placement.address), words, arena_.at(left.address));
      arena_.put(left.address + kPlacementCell, child.address);
    }
    owner.count_placed(child, {left.address, left.info});
    return left;
  }

  Branch pruned_node(const Branch& node, uint32_t levels, SceneCell& owner) {
    const uint32_t count = count_of(node.info);
    boost::container::static_vector<std::pair<uint32_t, Branch>, kFan> kept;
    bool changed = false;
    for (uint32_t index = 0; index < count; ++index) {
      const Branch child = child_of(node, index);
      const Branch left = pruned(child, levels, owner);
      changed |= left.address != child.address;
      if (left.layers != 0) kept.emplace_back(index, left);
    }
    if (!changed) return node;
    if (kept.empty()) return {};

    const uint32_t columns = ((node.info & kSlanted) != 0 ? kColumnHigh : kColumnInfo) + 1;
    const auto left_count = static_cast<uint32_t>(kept.size());
    Branch left{0, arena_.allocate(size_t{columns} * left_count), node.info - ((count - left_count) << kCountShift)};
    uint32_t* words = arena_.at(left.address);
    for (const auto& [index, child] : kept) {
      for (uint32_t column = 0; column < columns; ++column) {
        words[column * left_count] = arena_.at(node.address)[column * count + index];
      }
      words[kColumnLayers * left_count] = child.layers;
      words[kColumnAddress * left_count] = child.address;
      words[kColumnInfo * left_count] = child.info;
      left.layers |= child.layers;
      ++words;
    }
    return left;
  }

  Scene& scene_;
  Arena& arena_;
  const CellFilter& filter_;
  std::unordered_map<uint64_t, uint32_t> done_;  ///< From a task's key to the cell that it became.
};

}  // namespace

uint32_t prune(Scene& scene, CellIndex top, const CellFilter& filter) {
  return Pruner(scene, filter).run(top);
}

}  // namespace diecast
