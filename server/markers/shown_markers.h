#pragma once

#include <memory>
#include <vector>

#include "layout/markers/marker_map.h"
#include "server/markers/ledger.h"
#include "server/markers/marker_file.h"

namespace diecast {

/// One set at one moment, as one audience may see it.
struct ShownMarkers {
  std::shared_ptr<const MarkerFile> source;
  /// For a link that is limited to a cell, a set that holds nothing outside it, so no answer drawn from it can leak.
  /// Otherwise `source`.
  std::shared_ptr<const MarkerFile> file;
  std::shared_ptr<const MarkerMap> map;  ///< Null if `file` has no catalog.
  uint32_t revision = 0;                 ///< That `map` is for.
  MarkerBits visited{0};
  MarkerBits waived{0};
  int64_t serial = 0;  ///< Of the last decision on a waiver of these markers.

  [[nodiscard]] const MarkerCatalog& catalog() const { return *file->catalog; }

  /// Returns whether any of its markers was concerned.
  bool apply(std::span<const LedgerEntry> entries);
};

using MarkerShelf = std::vector<std::shared_ptr<const ShownMarkers>>;

/// Places a file, and applies `decisions` over what the file itself says.
ShownMarkers show_markers(const std::shared_ptr<const MarkerFile>& file, const Layout& layout,
                          std::span<const LedgerEntry> decisions, const MarkerMemory& memory = {});

/// What a link limited to the cell may see of `whole`. Nothing if no marker lies there.
std::optional<ShownMarkers> show_within(const ShownMarkers& whole, const std::string& cell_name, const Layout& layout,
                                        std::span<const LedgerEntry> decisions, const MarkerMemory& memory);

}  // namespace diecast
