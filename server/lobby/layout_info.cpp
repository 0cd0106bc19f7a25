#include "server/lobby/layout_info.h"

#include <algorithm>

#include "layout/text.h"
#include "protocol/diecast.pb.h"
#include "server/styles/rows.h"

namespace diecast {
namespace {

constexpr size_t kMaxTopCells = 1000;

void add_top_cell(const Layout& layout, CellIndex index, wire::LayoutInfo& info) {
  const Cell& cell = layout.cells[index];
  wire::TopCell& top = *info.add_top_cells();
  top.set_cell(index);
  top.set_name(displayable(cell.name));
  if (cell.bounds.empty()) return;
  wire::Bounds& bounds = *top.mutable_bounds_dbu();
  bounds.set_x0(static_cast<double>(cell.bounds.x0));
  bounds.set_y0(static_cast<double>(cell.bounds.y0));
  bounds.set_x1(static_cast<double>(cell.bounds.x1));
  bounds.set_y1(static_cast<double>(cell.bounds.y1));
}

void add_top_cells(const Layout& layout, CellIndex chosen, wire::LayoutInfo& info) {
  const auto listed = std::span(layout.top_cells).first(std::min(layout.top_cells.size(), kMaxTopCells - 1));
  for (const CellIndex cell : listed) add_top_cell(layout, cell, info);
  if (std::ranges::find(listed, chosen) == listed.end()) add_top_cell(layout, chosen, info);
  info.set_top_cell(chosen);
  info.set_top_cell_count(static_cast<uint32_t>(layout.top_cells.size()));
}

}  // namespace

std::string layout_message(const Revision& revision, const Grant& grant) {
  const Chip& chip = *revision.chip;
  wire::ServerMessage message;
  wire::LayoutInfo& info = *message.mutable_layout();
  info.set_name(displayable(chip.name));
  info.set_revision(revision.number);
  info.set_role(static_cast<wire::Role>(grant.role));
  info.set_dbu_um(chip.layout.dbu_um);
  if (chip.top) add_top_cells(chip.layout, *chip.top, info);
  add_rows(chip, info);
  info.set_style_origin(displayable(chip.sheet.origin));
  for (const std::string& warning : chip.warnings()) info.add_warnings(displayable(warning));
  info.set_device(displayable(chip.renderer->device_name()));
  info.set_device_notice(displayable(chip.renderer->device_notice()));
  return message.SerializeAsString();
}

}  // namespace diecast
