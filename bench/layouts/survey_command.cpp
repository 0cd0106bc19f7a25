#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <ranges>

#include "bench/commands.h"
#include "layout/error.h"
#include "layout/read.h"
#include "layout/text.h"
#include "server/chip/dense_spot.h"

namespace diecast {
namespace {

CellIndex commonest_cell(const Layout& layout, CellIndex top) {
  std::vector<double> copies(layout.cells.size());
  copies[top] = 1;
  for (const CellIndex parent : std::views::reverse(layout.bottom_up)) {
    const Cell& cell = layout.cells[parent];
    for (const Placement& placement : cell.placements) {
      const uint64_t count = placement.repetition == kNone ? 1 : cell.repetitions[placement.repetition].count();
      copies[placement.cell] += copies[parent] * static_cast<double>(count);
    }
  }
  copies[top] = 0;
  return static_cast<CellIndex>(std::ranges::max_element(copies) - copies.begin());
}

int survey(const std::string& file) {
  const Layout layout = read_layout(file);
  if (layout.top_cells.empty() || layout.cells[layout.top_cells[0]].placements.empty()) {
    throw InputError(file + " has no hierarchy");
  }
  const CellIndex top = layout.top_cells[0];
  const auto area = [&](const Placement& placement) {
    const Box& box = layout.cells[placement.cell].bounds;
    return static_cast<double>(box.width()) * static_cast<double>(box.height());
  };
  const CellIndex block = std::ranges::max(layout.cells[top].placements, {}, area).cell;
  const Step spot = find_dense_spot(layout, top);
  fmt::print("{} {}\n{}\n{}\n", spot.x * layout.dbu_um, spot.y * layout.dbu_um, displayable(layout.cells[block].name),
             displayable(layout.cells[commonest_cell(layout, top)].name));
  return 0;
}

}  // namespace

Command survey_command() {
  const auto file = std::make_shared<std::string>();
  return {"survey",
          "Print a layout's densest spot, its largest block and its commonest cell, one a line, for bench/features",
          {{"file", "FILE", "A GDSII or OASIS layout", file.get(), true}},
          [file] { return survey(*file); }};
}

}  // namespace diecast
