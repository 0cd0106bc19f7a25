#include "server/queries/style_routes.h"

#include <fmt/core.h>

#include "layout/error.h"
#include "layout/text.h"
#include "protocol/style.pb.h"
#include "renderer/style/default_sheet.h"
#include "renderer/style/lyp.h"
#include "renderer/style/patterns.h"
#include "server/room/exports.h"
#include "server/room/room.h"
#include "server/styles/rows.h"
#include "server/styles/subject.h"

namespace diecast {
namespace {

wire::LypSheet read_lyp(const Caller& caller, const wire::ReadLypRequest& request) {
  const Chip& chip = caller.chip();
  StyleSheet sheet;
  try {
    const Lyp lyp = parse_lyp(caller.seat->files.take(request.file()), request.name());
    sheet = apply_lyp(lyp, chip.layout, default_sheet(chip.layout, chip.sheet.kit));
  } catch (const InputError& error) {
    throw CallError(CallError::kInvalid, displayable(error.what()));
  }
  if (sheet.origin.empty()) {
    throw CallError(CallError::kInvalid,
                    fmt::format("{} lists none of this layout's layers.", in_quotes(request.name())));
  }
  wire::LypSheet answer;
  answer.set_origin(sheet.origin);
  for (const SheetRow& row : sheet.rows) describe(row, chip.layout, *answer.add_rows());
  for (const std::string& warning : sheet.warnings) answer.add_warnings(displayable(warning));
  return answer;
}

wire::FileHandle save_lyp(Room& room, const Caller& caller, const wire::WriteLypRequest& request) {
  const auto check = [](bool condition, const char* message) {
    if (!condition) throw CallError(CallError::kInvalid, message);
  };
  const std::string bytes = caller.seat->files.take(request.file());
  // Parsing takes many times the size of the bytes, so they are limited first.
  constexpr size_t kMaxOutlineBytes = size_t{4} << 20U;
  check(bytes.size() <= kMaxOutlineBytes, "The layers' names are too long to save.");
  wire::LypOutline outline;
  check(outline.ParseFromString(bytes), "The list of layers is malformed.");
  check(outline.entries().size() <= static_cast<int>(kMaxLypEntries), "There are too many groups to save.");

  std::vector<SheetRow> rows = edited_rows(caller.chip(), *caller.subject);
  StyleSheet sheet;
  for (const wire::LypOutline::Entry& entry : outline.entries()) {
    check(entry.depth() <= kMaxLypGroupDepth, "The groups nest too deep to save.");
    check(!entry.has_row() || (entry.row() < rows.size() && rows[entry.row()].paint), "The layout has no such layer.");
    SheetRow& row = sheet.rows.emplace_back(entry.has_row() ? std::exchange(rows[entry.row()], {}) : SheetRow());
    row.name = displayable(entry.name());
    row.depth = entry.depth();
  }
  wire::FileHandle answer;
  answer.set_file(
      export_file(room, caller, "layer styles", write_lyp(sheet, caller.chip().layout, caller.subject->theme)));
  return answer;
}

/// By `LayerIndex`: whether `top` or a cell below it has a shape or a label there.
std::vector<bool> used_layers(const Layout& layout, CellIndex top, const std::stop_token& stop) {
  std::vector<bool> used(layout.layers.size());
  if (top >= layout.cells.size()) return used;
  std::vector<bool> reached(layout.cells.size());
  for (std::vector<CellIndex> waiting = {top}; !waiting.empty() && !stop.stop_requested();) {
    const Cell& cell = layout.cells[waiting.back()];
    waiting.pop_back();
    for (const LayerRects& rects : cell.rects) used[rects.layer] = used[rects.layer] || !rects.rects.empty();
    for (const Shape& shape : cell.shapes) used[shape.layer] = true;
    for (const Text& text : cell.texts) used[text.layer] = true;
    for (const Placement& placement : cell.placements) {
      if (!reached[placement.cell]) waiting.push_back(placement.cell);
      reached[placement.cell] = true;
    }
  }
  return used;
}

wire::EmptyRows find_empty_rows(const Caller& caller, const wire::EmptyRowsRequest& /*request*/) {
  const Chip& chip = caller.chip();
  const std::vector<bool> used = used_layers(chip.layout, caller.subject->top_cell, caller.stop);
  wire::EmptyRows answer;
  for (uint32_t row = 0; row < chip.sheet.rows.size(); ++row) {
    const std::optional<LayerPaint>& paint = chip.sheet.rows[row].paint;
    if (paint && !used[paint->layer]) answer.add_rows(row);
  }
  return answer;
}

wire::StippleList list_stipples(const Caller& /*caller*/, const wire::StipplesRequest& /*request*/) {
  constexpr size_t kAfterSolidAndHollow = 2;
  wire::StippleList answer;
  for (size_t index = kAfterSolidAndHollow; const auto stipple = built_in_stipple(index); ++index) {
    describe(*stipple, *answer.add_stipples());
  }
  return answer;
}

}  // namespace

void add_style_routes(Room& room) {
  room.routes.add<wire::ReadLypRequest>(Role::kViewer, Lane::kLong, read_lyp);
  room.routes.add<wire::WriteLypRequest>(Role::kViewer, Lane::kLong, std::bind_front(save_lyp, std::ref(room)));
  room.routes.add<wire::EmptyRowsRequest>(Role::kViewer, Lane::kLong, find_empty_rows);
  room.routes.add<wire::StipplesRequest>(Role::kViewer, Lane::kQuery, list_stipples);
}

}  // namespace diecast
