#include "layout/query/walk.h"

namespace diecast::query {
namespace {

enum class Quarry : uint8_t { kShapes, kTexts, kNothing };

/// A region that waits to be gone into.
struct Task {
  enum class Kind : uint8_t { kNode, kLattice, kList, kCopy };

  Region region;
  double rank = 0;
  Kind kind = Kind::kNode;
  const ElementTree* elements = nullptr;
  const Summary* summaries = nullptr;  ///< Of a tree of placements.
  BoxTree::Node node{};                ///< In `elements`, or in the list.

  // The rest is for the copies of one element.
  Element element;
  Area first;  ///< Of its first copy, in its cell.
  const BoxTree* list = nullptr;
  LatticePart part{};
};

/// Of one instance on the way down.
struct Level {
  double magnification = 1;
  Area within;  ///< The visitor's, in this cell's units.
};

/// A box that meets every box whose bounds, once placed, meet `area`, whatever the rounding.
Area taken_back(const Area& area, const Affine& placed) {
  if (area == kEverywhere || !placed.keeps_axes()) return kEverywhere;
  const Matrix& m = placed.matrix;
  const double scale = 1 / (m.xx * m.xx + m.yx * m.yx);
  const double slack = 1e-12 * (std::abs(area.x0) + std::abs(area.y0) + area.longer_side() + 1);
  const Affine back{{m.xx * scale, m.yx * scale, m.xy * scale, m.yy * scale}};
  const Area inside = back(area.grown({slack, slack}).moved(placed.shift * -1)).grown({1, 1});
  return scale > 0 && std::isfinite(inside.width() + inside.height()) ? inside : kEverywhere;
}

class Walk {
public:
  Walk(const Selection& selection, const Trail& trail, Quarry quarry, Visitor& visitor, Pace& pace)
      : selection_(selection), index_(selection.index), trail_(trail), quarry_(quarry), visitor_(visitor), pace_(pace) {
    wanted_.resize(index_.layout.layers.size());
    for (const LayerIndex layer : selection.layers) {
      wanted_[layer] = true;
      mask_ |= mask_of(layer);
    }
  }

  bool run() {
    path_.push_back({selection_.top});
    levels_.push_back({1, visitor_.within});
    open_cell();
    sort_from(0);
    while (!tasks_.empty() && !visitor_.done) {
      if (pace_.spent()) return false;
      const Task task = tasks_.back();
      tasks_.pop_back();
      if (!(visitor_.rank(task.region) < Visitor::kSkip)) continue;
      const size_t length = task.region.depth + (task.region.levels == 0 ? 1 : 0);
      path_.resize(length);
      levels_.resize(length);
      const size_t first_new = tasks_.size();
      perform(task);
      sort_from(first_new);
    }
    return true;
  }

private:
  [[nodiscard]] const Cell& cell() const { return index_.layout.cells[path_.back().cell]; }
  [[nodiscard]] uint32_t depth() const { return static_cast<uint32_t>(path_.size() - 1); }
  [[nodiscard]] bool leads_on(const Summary& summary) const {
    return quarry_ == Quarry::kNothing || (summary.layers & mask_).any();
  }
  [[nodiscard]] Region region_of(const Summary& summary) const {
    return {{}, depth() + 1, summary.levels, summary.largest_dbu * levels_.back().magnification};
  }

  /// Sets the task's area from one in the current cell, and says whether the visitor wants it.
  bool appraise(Task& task, const Area& local) {
    pace_.step();
    if (!local.meets(levels_.back().within)) return false;
    task.region.area = path_.back().to_top(local);
    task.rank = visitor_.rank(task.region);
    return task.rank < Visitor::kSkip;
  }

  /// Leaves the best of the newest tasks on top, and of equals the one that was pushed last.
  void sort_from(size_t begin) {
    const auto first = tasks_.begin() + static_cast<ptrdiff_t>(begin);
    for (auto next = first; next != tasks_.end(); ++next) {
      if (next == first || next->rank <= (next - 1)->rank) continue;
      std::rotate(std::ranges::upper_bound(first, next, next->rank, std::greater{}, &Task::rank), next, next + 1);
    }
  }

  void open_cell() {
    const CellIndex index = path_.back().cell;
    if (!cell().placements.empty() && depth() < selection_.filter.max_depth) {
      const Trail::Branches& branches = trail_.branches(index, pace_.stop());
      Task task{.elements = &branches.placements, .summaries = branches.summaries.data()};
      if (!branches.summaries.empty()) offer_node(task, branches.placements.tree.root());
    }
    if (quarry_ == Quarry::kNothing) return;
    Task task{.region = {.depth = depth()}};
    for (const ElementTree& elements : quarry_ == Quarry::kShapes ? index_.shape_trees(index, pace_.stop())
                                                                  : index_.text_trees(index, pace_.stop())) {
      task.elements = &elements;
      if (wanted_[elements.layer]) offer_node(task, elements.tree.root());
    }
  }

  void perform(const Task& task) {
    switch (task.kind) {
      case Task::Kind::kNode:
        return open_node(task);
      case Task::Kind::kLattice:
        return open_lattice(task);
      case Task::Kind::kList:
        return open_list(task);
      case Task::Kind::kCopy:
        return enter(task.element);
    }
  }

  void offer_node(Task& task, BoxTree::Node node) {
    const BoxTree& tree = task.elements->tree;
    const Area box = tree.box(node);
    if (!box.meets(levels_.back().within)) return;
    if (task.summaries != nullptr) {
      const Summary& summary = task.summaries[tree.number(node)];
      if (!leads_on(summary)) return;
      task.region = region_of(summary);
    }
    task.node = node;
    if (appraise(task, box)) tasks_.push_back(task);
  }

  void open_node(Task task) {
    const BoxTree::Node node = task.node;
    const BoxTree::Range range = task.elements->tree.below(node);
    for (uint32_t i = range.begin; i < range.end && !visitor_.done; ++i) {
      if (node.level == 0) {
        offer_entry(task, i);
      } else {
        offer_node(task, {node.level - 1, i});
      }
    }
  }

  void offer_entry(Task& task, uint32_t position) {
    task.element = task.elements->element(position);
    if (depth() == 0 && !visitor_.admits(task.element)) return;
    if (task.element.kind == ElementKind::kPlacement) {
      const Placement& placement = cell().placements[task.element.index];
      task.first = trail_.extent(placement);
      if (placement.repetition == kNone && !task.first.meets(levels_.back().within)) return;
      const Summary summary = trail_.summary(placement);
      if (selection_.filter.hides(placement.cell) || !leads_on(summary)) return;
      task.region = region_of(summary);
    } else {
      if (task.element.kind == ElementKind::kShape) pace_.skim(cell().shapes[task.element.index].point_count);
      task.first = rough_bounds(cell(), task.element);
    }

    const RepetitionIndex repetition = traits_of(cell(), task.element).repetition;
    const uint32_t copy = repetition == kNone ? 0 : task.elements->copy(position);
    if (copy != kAllCopies) return offer_copy(task, copy, displacement(cell(), repetition, copy));
    const Repetition& copies = cell().repetitions[repetition];
    if (copies.offsets.empty()) return offer_lattice(task, copies, LatticePart::whole(copies));
    task.list = index_.shared_lists(path_.back().cell, pace_.stop()).find(repetition);
    offer_list(task, task.list->root());
  }

  void offer_copy(Task& task, uint64_t copy, Xy by) {
    if (visitor_.done || !appraise(task, task.first.moved(by))) return;
    task.element.copy = copy;
    task.kind = Task::Kind::kCopy;
    if (task.element.kind == ElementKind::kPlacement) {
      tasks_.push_back(task);
    } else {
      visitor_.visit(path_, task.element, task.elements->layer);
    }
  }

  void offer_lattice(Task& task, const Repetition& lattice, const LatticePart& part) {
    const Area extent = part.extent(lattice);
    if (part.count() == 1) return offer_copy(task, part.first_copy(lattice), {extent.x0, extent.y0});
    task.kind = Task::Kind::kLattice;
    task.part = part;
    if (appraise(task, task.first.swept(extent))) tasks_.push_back(task);
  }

  void open_lattice(Task task) {
    const Repetition& lattice = cell().repetitions[traits_of(cell(), task.element).repetition];
    const auto [low, high] = task.part.halves(lattice);
    offer_lattice(task, lattice, high);
    offer_lattice(task, lattice, low);
  }

  void offer_list(Task& task, BoxTree::Node node) {
    task.kind = Task::Kind::kList;
    task.node = node;
    if (appraise(task, task.first.swept(task.list->box(node)))) tasks_.push_back(task);
  }

  void open_list(Task task) {
    const RepetitionIndex repetition = traits_of(cell(), task.element).repetition;
    const BoxTree::Node node = task.node;
    const BoxTree::Range range = task.list->below(node);
    for (uint32_t i = range.begin; i < range.end; ++i) {
      if (node.level == 0) {
        offer_copy(task, task.list->items[i], displacement(cell(), repetition, task.list->items[i]));
      } else {
        offer_list(task, {node.level - 1, i});
      }
    }
  }

  void enter(const Element& element) {
    const Placement& placement = cell().placements[element.index];
    const Affine placed{index_.matrix(placement.transform),
                        xy_of(placement.origin) + displacement(cell(), placement.repetition, element.copy)};
    const Level& above = levels_.back();
    levels_.push_back({above.magnification * index_.layout.transforms[placement.transform].magnification,
                       taken_back(above.within, placed)});
    path_.push_back({placement.cell, element, path_.back().to_top.after(placed)});
    if (visitor_.enter(path_)) open_cell();
  }

  const Selection& selection_;
  const LayoutIndex& index_;
  const Trail& trail_;
  Quarry quarry_;
  Visitor& visitor_;
  Pace& pace_;
  std::vector<bool> wanted_;
  LayerMask mask_;
  std::vector<Task> tasks_;
  std::vector<Instance> path_;
  std::vector<Level> levels_;  ///< For each of `path_`.
};

}  // namespace

bool walk_shapes(const Selection& selection, Visitor& visitor, Pace& pace) {
  return Walk(selection, selection.index.shape_trail(pace.stop()), Quarry::kShapes, visitor, pace).run();
}

bool walk_texts(const Selection& selection, Visitor& visitor, Pace& pace) {
  return Walk(selection, selection.index.text_trail(pace.stop()), Quarry::kTexts, visitor, pace).run();
}

bool walk_placements(const Selection& selection, const Trail& trail, Visitor& visitor, Pace& pace) {
  return Walk(selection, trail, Quarry::kNothing, visitor, pace).run();
}

bool for_each_shape(const Selection& selection, const Area& box, Pace& pace,
                    const std::function<void(InstancePath, const Element&, LayerIndex)>& visit) {
  struct InBox : Visitor {
    void visit(InstancePath path, const Element& element, LayerIndex layer) override { call(path, element, layer); }
    std::function<void(InstancePath, const Element&, LayerIndex)> call;
  } visitor;
  visitor.within = box;
  visitor.call = visit;
  return walk_shapes(selection, visitor, pace);
}

}  // namespace diecast::query
