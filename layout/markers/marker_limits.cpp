#include "layout/markers/marker_limits.h"

#include <fmt/core.h>

#include "layout/memory_error.h"
#include "layout/text.h"

namespace diecast {
namespace {

uint64_t bulk_bytes(const MarkerSet& set) {
  constexpr uint64_t kBytesToShowOne = 128;  // Its key, its box, and its share of the trees and tallies.
  constexpr uint64_t kBytesToShowACell = 256;
  return (set.markers.size() * (sizeof(Marker) + kBytesToShowOne)) + (set.values.size() * sizeof(MarkerValue)) +
         (set.points.size() * sizeof(MarkerPoint)) + (set.cells.size() * (sizeof(MarkerCell) + kBytesToShowACell)) +
         set.text_bytes.size() + (set.text_ends.size() * sizeof(uint32_t));
}

}  // namespace

void check_marker_counts(const MarkerSet& set) {
  const auto check = [](size_t count, size_t most, const char* what) {
    if (count > most) throw InputError(fmt::format("a marker file can hold at most {} {}", most, what));
  };
  check(set.markers.size(), kMaxMarkers, "markers");
  check(set.values.size(), kMaxMarkerValues, "values");
  check(set.points.size(), kMaxMarkerPoints, "points");
  check(set.rules.size(), kMaxMarkerRules, "rules");
  check(set.cells.size(), kMaxMarkerCells, "cells");
}

std::string_view checked_marker_name(std::string_view name) {
  if (name.size() <= kMaxMarkerNameBytes) return name;
  throw InputError(fmt::format("the name {} is longer than {} bytes", in_quotes(name), kMaxMarkerNameBytes));
}

void refuse_marker_coordinate(double um) {
  throw InputError(fmt::format("the coordinate {} um is not within a kilometre of the origin", um));
}

uint64_t shown_bytes(const MarkerSet& set) {
  uint64_t bytes = bulk_bytes(set) + set.description.size() + set.generator.size() + set.original_file.size();
  for (const MarkerRule& rule : set.rules) bytes += sizeof rule + rule.name.size() + rule.description.size();
  for (const MarkerCell& cell : set.cells) {
    bytes += cell.name.size() + cell.variant.size() + cell.layout_name.size() +
             (cell.references.size() * sizeof(MarkerReference));
  }
  return bytes;
}

void refuse_markers_past(uint64_t max_bytes) {
  throw MemoryError(
      fmt::format("the markers need more than the {} MB of memory that are left for them; remove other markers, or "
                  "raise --max-memory",
                  max_bytes >> 20));
}

void check_marker_memory(const MarkerSet& set, uint64_t max_bytes, uint64_t text_bytes) {
  if (bulk_bytes(set) + text_bytes > max_bytes) refuse_markers_past(max_bytes);
}

}  // namespace diecast
