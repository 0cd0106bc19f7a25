#include "layout/query/layout_index.h"

#include "layout/low_priority.h"
#include "layout/query/cell_graph.h"
#include "layout/query/name_index.h"
#include "layout/query/side_by_side.h"

namespace diecast {

using namespace query;

LayoutIndex::LayoutIndex(const Layout& layout) : layout(layout), cells_(layout.cells.size()) {
  for (const Transform& transform : layout.transforms) matrices_.push_back(matrix_of(transform));
}

LayoutIndex::~LayoutIndex() = default;

void LayoutIndex::warm(const std::stop_token& stop) const {
  const Trail& to_shapes = shape_trail(stop);
  const Trail& to_texts = text_trail(stop);
  std::ignore = placeholder_trail(stop);
  std::ignore = graph(stop);
  // A small cell is indexed in microseconds, and most are never asked about.
  constexpr size_t kFewElements = 100;
  const auto warm_cell = [&](CellIndex index) {
    const Cell& cell = layout.cells[index];
    size_t elements = cell.points.size() / 4 + cell.shapes.size() + cell.texts.size() + cell.placements.size();
    for (const LayerRects& list : cell.rects) elements += list.rects.size();
    for (const Repetition& repetition : cell.repetitions) elements += repetition.offsets.size();
    if (elements <= kFewElements) return;
    std::ignore = to_texts.branches(index, stop);
    std::ignore = text_trees(index, stop);
    std::ignore = to_shapes.branches(index, stop);
    std::ignore = shape_trees(index, stop);
  };
  // The cells from the top down, and then the names.
  const size_t count = layout.bottom_up.size();
  std::atomic<size_t> next = 0;
  side_by_side(count, [&] {
    for (size_t i = next++; i <= count; i = next++) {
      if (i < count) warm_cell(layout.bottom_up[count - 1 - i]);
      if (i == count) std::ignore = names(stop);
    }
  });
}

void LayoutIndex::warm_in_background() const {
  const std::scoped_lock lock(mutex_);
  if (warmer_.joinable()) return;
  warmer_ = std::jthread([this](const std::stop_token& stop) {
    lower_thread_priority();
    try {
      warm(stop);
    } catch (const std::exception&) {
      // The query that needs the missing part tries again, and has somebody to tell.
    }
  });
}

const SharedLists& LayoutIndex::shared_lists(CellIndex cell, const std::stop_token& stop) const {
  return cells_[cell].lists.get(stop, [&] {
    Pace pace(stop);
    return SharedLists(layout.cells[cell], pace);
  });
}

const std::vector<ElementTree>& LayoutIndex::shape_trees(CellIndex cell, const std::stop_token& stop) const {
  return cells_[cell].shapes.get(stop, [&] {
    Pace pace(stop);
    return make_shape_trees(layout.cells[cell], shared_lists(cell, stop), pace);
  });
}

const std::vector<ElementTree>& LayoutIndex::text_trees(CellIndex cell, const std::stop_token& stop) const {
  return cells_[cell].texts.get(stop, [&] {
    Pace pace(stop);
    return make_text_trees(layout.cells[cell], shared_lists(cell, stop), pace);
  });
}

Trail LayoutIndex::make_trail(const std::function<Scent(const Cell&)>& own, const std::stop_token& stop) const {
  Pace pace(stop);
  std::vector<Scent> scents;
  scents.reserve(layout.cells.size());
  for (const Cell& cell : layout.cells) {
    pace.skim(cell.shapes.size() + cell.texts.size());
    scents.push_back(own(cell));
  }
  return {*this, std::move(scents), pace};
}

const Trail& LayoutIndex::shape_trail(const std::stop_token& stop) const {
  const auto own = [](const Cell& cell) {
    Scent scent{footprint(cell)};
    for (const LayerRects& list : cell.rects) scent.layers |= mask_of(list.layer);
    for (const Shape& shape : cell.shapes) scent.layers |= mask_of(shape.layer);
    return scent;
  };
  return shape_trail_.get(stop, [&] { return make_trail(own, stop); });
}

const Trail& LayoutIndex::text_trail(const std::stop_token& stop) const {
  const auto own = [](const Cell& cell) {
    Scent scent;
    RepetitionExtents repetitions(cell);
    for (const Text& text : cell.texts) {
      scent.extent.add(repetitions[text.repetition].moved(xy_of(text.position)));
      scent.layers |= mask_of(text.layer);
    }
    return scent;
  };
  return text_trail_.get(stop, [&] { return make_trail(own, stop); });
}

const Trail& LayoutIndex::placeholder_trail(const std::stop_token& stop) const {
  const auto own = [](const Cell& cell) { return cell.placeholder ? Scent{footprint(cell)} : Scent{}; };
  return placeholder_trail_.get(stop, [&] { return make_trail(own, stop); });
}

std::shared_ptr<const Trail> LayoutIndex::trail_to(CellIndex cell, const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  for (const auto& [end, trail] : recent_trails_) {
    if (end == cell) return trail;
  }
  lock.unlock();
  const auto own = [&](const Cell& other) { return &other == &layout.cells[cell] ? Scent{footprint(other)} : Scent{}; };
  auto trail = std::make_shared<const Trail>(make_trail(own, stop));
  lock.lock();
  constexpr size_t kMostKept = 8;
  if (recent_trails_.size() == kMostKept) recent_trails_.pop_front();
  recent_trails_.emplace_back(cell, trail);
  return trail;
}

const CellGraph& LayoutIndex::graph(const std::stop_token& stop) const {
  return graph_.get(stop, [&] { return CellGraph(layout, stop); });
}

const NameIndex& LayoutIndex::names(const std::stop_token& stop) const {
  return names_.get(stop, [&] { return NameIndex(layout, stop); });
}

}  // namespace diecast
