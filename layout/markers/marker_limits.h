#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#include "layout/markers/marker_set.h"

namespace diecast {

// What one marker file may hold. docs/markers.md lists these.
constexpr uint64_t kMaxMarkerFileBytes = uint64_t{2} << 30;  ///< Once inflated.
constexpr uint64_t kMaxDroppedMarkerBytes = 512 << 20;       ///< The same for one that a guest may have sent.
constexpr size_t kMaxMarkers = 10'000'000;
constexpr size_t kMaxMarkerValues = 30'000'000;
constexpr size_t kMaxMarkerPoints = 60'000'000;
constexpr size_t kMaxMarkerRules = 100'000;
constexpr size_t kMaxMarkerCells = 1'000'000;
constexpr size_t kMaxMarkerNameBytes = 1024;
constexpr uint32_t kMaxRuleDepth = 16;
constexpr double kFarthestMarkerUm = 1e9;
constexpr uint64_t kAnyMarkerBytes = std::numeric_limits<uint64_t>::max();

/// These throw `InputError`, naming the limit.
void check_marker_counts(const MarkerSet& set);
std::string_view checked_marker_name(std::string_view name);
[[noreturn]] void refuse_marker_coordinate(double um);
inline double checked_marker_coordinate(double um) {
  if (!(std::abs(um) <= kFarthestMarkerUm)) refuse_marker_coordinate(um);
  return um;
}

/// Roughly what a set takes with its catalog and its map, but for the map's links.
uint64_t shown_bytes(const MarkerSet& set);

/// These throw `MemoryError`. The second is cheap enough for each marker that is read, and leaves names out.
[[noreturn]] void refuse_markers_past(uint64_t max_bytes);
void check_marker_memory(const MarkerSet& set, uint64_t max_bytes, uint64_t text_bytes = 0);

}  // namespace diecast
