#include "layout/query/blocks.h"

#include "layout/query/cell_graph.h"

namespace diecast::query {
namespace {

constexpr double kLeastShapes = 2000;
constexpr size_t kMostBlocks = 4096;
constexpr TransformIndex kQuarterTurns = 8;

/// Knows rows and columns along an axis, also sheared ones.
bool copies_lie_apart(const Repetition& lattice, const Area& first) {
  if (!lattice.offsets.empty()) return false;
  const auto clears = [&](Step step) {
    return std::abs(step.x) >= first.width() || std::abs(step.y) >= first.height();
  };
  const auto lines_clear = [&](Step along, Step between) {
    return clears(along) && ((along.y == 0 && std::abs(between.y) >= first.height()) ||
                             (along.x == 0 && std::abs(between.x) >= first.width()));
  };
  if (lattice.rows == 1) return clears(lattice.column_step);
  if (lattice.columns == 1) return clears(lattice.row_step);
  return lines_clear(lattice.column_step, lattice.row_step) || lines_clear(lattice.row_step, lattice.column_step);
}

double shapes_within(const Block& block, const Area& area) {
  const Area part = block.all.within(area);
  return block.shapes * part.width() / block.all.width() * part.height() / block.all.height();
}

void keep_heaviest(std::vector<Block>& blocks) {
  std::ranges::sort(blocks, std::greater{}, &Block::shapes);
  blocks.resize(std::min(blocks.size(), kMostBlocks));
}

struct Cut {
  double at = 0;
  double cost = kInfinity;
};

/// A block that is cut is no longer the same as its other placements, and is worked out again.
Cut cheapest_cut(const Area& area, const std::vector<const Block*>& blocks, double Area::* low, double Area::* high) {
  std::vector<std::pair<double, double>> changes;
  for (const Block* block : blocks) {
    if (block->all.holds(area)) continue;
    const double shapes = std::ceil(shapes_within(*block, area));
    changes.insert(changes.end(), {{block->all.*low, shapes}, {block->all.*high, -shapes}});
  }
  std::ranges::sort(changes);
  Cut best;
  double crossed = 0;
  for (const auto& [at, change] : changes) {
    crossed += std::min(change, 0.0);
    const double lopsided = std::abs((at - area.*low) / (area.*high - area.*low) - 0.5);
    if (at > area.*low && at < area.*high && crossed + lopsided < best.cost) best = {at, crossed + lopsided};
    crossed += std::max(change, 0.0);
  }
  return best;
}

}  // namespace

std::vector<Block> find_blocks(const Selection& selection, Pace& pace) {
  const LayoutIndex& index = selection.index;
  const Cell& cell = index.layout.cells[selection.top];
  const CellGraph& graph = index.graph(pace.stop());
  const Trail& trail = index.shape_trail(pace.stop());
  std::vector<Block> blocks;
  const auto consider = [&](const Element& element, double shapes_each, const LayerMask& layers) {
    const RepetitionIndex repetition = traits_of(cell, element).repetition;
    const double shapes = shapes_each * static_cast<double>(copy_count(cell, repetition));
    if (shapes < kLeastShapes) return;
    const Area first = placed_bounds(index.layout, {selection.top}, element);
    if (!first.has_inside()) return;
    if (repetition != kNone && copies_lie_apart(cell.repetitions[repetition], first)) {
      const Repetition& lattice = cell.repetitions[repetition];
      const Area all = first.swept(LatticePart::whole(lattice).extent(lattice));
      return blocks.push_back({element, first, all, layers, shapes, true});
    }
    // OASIS writers gather the placements of a macro into one list.
    const uint64_t copies = std::min<uint64_t>(copy_count(cell, repetition), kMostBlocks);
    for (Element one = element; shapes_each >= kLeastShapes && one.copy < copies; ++one.copy) {
      const Area bounds = first.moved(displacement(cell, repetition, one.copy));
      blocks.push_back({one, bounds, bounds, layers, shapes_each});
    }
    pace.skim(copies);
    if (blocks.size() > 4 * kMostBlocks) keep_heaviest(blocks);
  };

  for (uint32_t i = 0; i < cell.placements.size(); ++i) {
    const Placement& placement = cell.placements[i];
    if (placement.transform >= kQuarterTurns || !selection.filter.opens(placement.cell, 1)) continue;
    consider({ElementKind::kPlacement, 0, i}, graph.flat_shapes(placement.cell), trail.scent(placement.cell).layers);
  }
  for (uint32_t i = 0; i < cell.shapes.size() && !cell.repetitions.empty(); ++i) {
    consider({ElementKind::kShape, 0, i}, 1, mask_of(cell.shapes[i].layer));
  }
  keep_heaviest(blocks);
  return blocks;
}

std::vector<Plot> cut_into_plots(const Area& window, std::vector<const Block*> blocks, Pace& pace) {
  std::vector<Plot> plots;
  std::vector<std::pair<Area, std::vector<const Block*>>> uncut;
  uncut.emplace_back(window, std::move(blocks));
  while (!uncut.empty() && !pace.spent()) {
    const Area area = uncut.back().first;
    std::vector<const Block*> here = std::move(uncut.back().second);
    uncut.pop_back();
    pace.step(4 * here.size());
    std::erase_if(here, [&](const Block* block) { return !block->all.overlaps(area); });
    const auto shapes_of = [&](const Block* block) { return shapes_within(*block, area); };
    const auto densest = std::ranges::max_element(here, {}, shapes_of);
    if (here.empty() || shapes_of(*densest) < kLeastShapes / 4) {
      plots.push_back({area});
      continue;
    }
    const Cut x = cheapest_cut(area, here, &Area::x0, &Area::x1);
    const Cut y = cheapest_cut(area, here, &Area::y0, &Area::y1);
    if (std::min(x.cost, y.cost) == kInfinity) {
      // Of nested blocks, the outer one is usually a frame that is empty here.
      const auto size_of = [](const Block* block) { return block->all.width() * block->all.height(); };
      plots.push_back({area, *std::ranges::min_element(here, {}, size_of)});
      continue;
    }
    Area first = area;
    Area second = area;
    if (x.cost <= y.cost) {
      first.x1 = second.x0 = x.at;
    } else {
      first.y1 = second.y0 = y.at;
    }
    uncut.emplace_back(first, here);
    uncut.emplace_back(second, std::move(here));
  }
  return plots;
}

}  // namespace diecast::query
