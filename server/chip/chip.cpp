#include "server/chip/chip.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "layout/error.h"
#include "layout/query/layout_index.h"

namespace diecast {
namespace {

template <class Element>
uint64_t bytes_of(const std::vector<Element>& elements) {
  return elements.size() * sizeof(Element);
}

}  // namespace

std::vector<std::string> Chip::warnings() const {
  std::vector<std::string> all = layout.warnings;
  all.insert(all.end(), sheet.warnings.begin(), sheet.warnings.end());
  for (const TechnologyProblem& problem : technology_files.problems) all.push_back(problem.sentence());
  if (renderer) all.insert(all.end(), renderer->warnings().begin(), renderer->warnings().end());
  return all;
}

CellIndex Chip::top_to_draw() const {
  if (!top) throw InputError(fmt::format("{}: empty layout: it has no cell to draw", name));
  return *top;
}

Window Chip::whole_window_dbu() const {
  const Box& bounds = layout.cells[top_to_draw()].bounds;
  const Box box = bounds.empty() ? Box{0, 0, 0, 0} : bounds;
  // A lone point or hairline gets room enough to be drawn at any size.
  constexpr double kLeastSideDbu = 64;
  const double pad_x = std::max(0.0, kLeastSideDbu - static_cast<double>(box.width())) / 2;
  const double pad_y = std::max(0.0, kLeastSideDbu - static_cast<double>(box.height())) / 2;
  return {static_cast<double>(box.x0) - pad_x, static_cast<double>(box.y0) - pad_y, static_cast<double>(box.x1) + pad_x,
          static_cast<double>(box.y1) + pad_y};
}

const LayoutIndex& Chip::index() const {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!lazy_index) lazy_index = std::make_shared<const LayoutIndex>(layout);
  return *lazy_index;
}

uint64_t cell_bytes(const Cell& cell) {
  uint64_t bytes = sizeof cell + cell.name.size() + bytes_of(cell.shapes) + bytes_of(cell.points) +
                   bytes_of(cell.placements) + bytes_of(cell.texts) + bytes_of(cell.repetitions);
  for (const LayerRects& layer : cell.rects) bytes += bytes_of(layer.rects);
  for (const Repetition& repetition : cell.repetitions) bytes += bytes_of(repetition.offsets);
  return bytes;
}

uint64_t layout_bytes(const Layout& layout) {
  uint64_t bytes = 0;
  for (const Cell& cell : layout.cells) bytes += cell_bytes(cell);
  return bytes;
}

}  // namespace diecast
