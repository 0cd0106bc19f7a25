#include "server/markers/shown_markers.h"

#include "layout/markers/place_markers.h"
#include "layout/memory_error.h"
#include "layout/text.h"

namespace diecast {

bool ShownMarkers::apply(std::span<const LedgerEntry> entries) {
  if (!file->catalog) return false;
  bool concerned = false;
  for (const auto& [decision, keys] : entries) {
    for (const MarkerKey key : keys) {
      const std::optional<MarkerIndex> marker = catalog().find(key);
      if (!marker) continue;
      concerned = true;
      (decision.about_waiver() ? waived : visited).set(*marker, decision.affirms());
      if (decision.about_waiver()) serial = decision.serial;
    }
  }
  return concerned;
}

ShownMarkers show_markers(const std::shared_ptr<const MarkerFile>& file, const Layout& layout,
                          std::span<const LedgerEntry> decisions, const MarkerMemory& memory) {
  ShownMarkers shown{file, file};
  if (!file->catalog) return shown;
  const MarkerSet& set = file->catalog->set();
  shown.map = file->comparison_map ? file->comparison_map : memory.keep(place_markers(set, layout, file->known_to_fit));
  shown.visited = shown.waived = MarkerBits(set.markers.size());
  for (MarkerIndex marker = 0; marker < set.markers.size(); ++marker) {
    shown.visited.set(marker, set.markers[marker].visited);
    shown.waived.set(marker, set.markers[marker].waived);
  }
  shown.apply(decisions);
  return shown;
}

std::optional<ShownMarkers> show_within(const ShownMarkers& whole, const std::string& cell_name, const Layout& layout,
                                        std::span<const LedgerEntry> decisions, const MarkerMemory& memory) {
  const std::optional<CellIndex> cell = layout.find_cell(cell_name);
  if (!whole.map || !cell) return std::nullopt;
  MarkerSet part = markers_within(whole.catalog().set(), *whole.map, layout.cells[*cell].name);
  if (part.markers.empty()) return std::nullopt;
  // The file's own name may say more than the block should.
  const std::string name = "Markers in " + displayable(cell_name);
  MarkerFile file{.id = whole.file->id,
                  .name = name,
                  .problem = whole.file->problem.empty() ? "" : name + " are out of date.",
                  .known_to_fit = true};
  try {
    file.catalog = memory.keep(std::move(part));
  } catch (const MemoryError& error) {
    file.problem = name + ": " + error.what();
  }
  ShownMarkers shown = show_markers(std::make_shared<MarkerFile>(std::move(file)), layout, decisions, memory);
  shown.source = whole.source;
  return shown;
}

}  // namespace diecast
