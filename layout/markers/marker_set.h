#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "layout/model.h"
#include "layout/query/plane.h"

namespace diecast {

using MarkerIndex = uint32_t;  ///< Into `MarkerSet::markers`.
using MarkerText = uint32_t;   ///< For `MarkerSet::text`. 0 is the empty text.

/// Micrometres, in the space of the marker's cell. Marker files know nothing of a layout's database unit.
using MarkerPoint = query::Xy;

enum class ValueKind : uint8_t {
  kPolygon,            ///< The vertices, the first not repeated.
  kHole,               ///< Likewise, cut from the polygon before it.
  kBox,                ///< Two opposite corners.
  kEdge,               ///< Two points.
  kEdgePair,           ///< Four points.
  kSymmetricEdgePair,  ///< Likewise, where neither edge is the first.
  kPath,               ///< The centre line, then (width, 1 if its ends are round), then the two extensions.
  kLabel,              ///< One point, and a text.
  kText,               ///< No points.
  kNumber,             ///< No points. The text spells it.
};

struct MarkerValue {
  ValueKind kind = ValueKind::kText;
  uint32_t first_point = 0;  ///< Into `MarkerSet::points`.
  uint32_t point_count = 0;
  MarkerText text = 0;
  MarkerText tag = 0;  ///< Names the value, such as "density". KLayout starts a user's tag with '#'.
};

/// A check, or a group of checks.
struct MarkerRule {
  std::string name;
  std::string description;
  uint32_t parent = kNone;  ///< An earlier rule.
};

/// Where the marker file itself says that one of its cells lies in another.
struct MarkerReference {
  uint32_t parent = 0;  ///< Into `MarkerSet::cells`.
  Transform transform;
  MarkerPoint origin;
};

struct MarkerCell {
  std::string name;
  std::string variant;      ///< Sets apart some placements of the cell, such as "r90". Usually empty.
  std::string layout_name;  ///< The cell's name in the layout, where that differs.
  std::vector<MarkerReference> references;

  /// "name" or "name:variant".
  [[nodiscard]] std::string full_name() const { return variant.empty() ? name : name + ':' + variant; }
};

struct Marker {
  uint32_t rule = 0;
  uint32_t cell = 0;
  uint32_t first_value = 0;  ///< Into `MarkerSet::values`.
  uint32_t value_count = 0;
  MarkerText comment = 0;
  MarkerText tags = 0;  ///< All but "waived", joined by commas as in a .lyrdb.
  uint32_t multiplicity = 1;
  bool visited = false;
  bool waived = false;
};

/// The findings of one run of a checker. Its texts are bytes as in the file, and not always UTF-8.
struct MarkerSet {
  std::string description;
  std::string generator;
  std::string original_file;
  std::string top_cell;
  std::vector<MarkerRule> rules;
  std::vector<MarkerCell> cells;
  std::vector<Marker> markers;
  std::vector<MarkerValue> values;
  std::vector<MarkerPoint> points;
  std::vector<std::string> warnings;  ///< Each kind once. Safe to display.
  std::string text_bytes;
  std::vector<uint32_t> text_ends = {0};

  MarkerText add_text(std::string_view bytes);
  /// The reference lasts until the next marker is added.
  Marker& add_marker(uint32_t rule, uint32_t cell);
  /// Adds to the last marker.
  void add_value(ValueKind kind, std::span<const MarkerPoint> its_points, std::string_view its_text = {},
                 std::string_view tag = {});
  /// Adds a marker of another set, with all its values.
  void add_copy(const MarkerSet& from, const Marker& marker, uint32_t rule, uint32_t cell);

  [[nodiscard]] std::string_view text(MarkerText index) const {
    if (index == 0) return {};
    return std::string_view(text_bytes).substr(text_ends[index - 1], text_ends[index] - text_ends[index - 1]);
  }
  [[nodiscard]] std::span<const MarkerValue> values_of(const Marker& marker) const {
    return std::span(values).subspan(marker.first_value, marker.value_count);
  }
  [[nodiscard]] std::span<const MarkerPoint> points_of(const MarkerValue& value) const {
    return std::span(points).subspan(value.first_point, value.point_count);
  }
  /// The names of a rule's groups and its own, joined by dots.
  [[nodiscard]] std::string rule_path(uint32_t rule) const;
};

/// Puts each rule's subrules straight after it, and the markers in order of rule and then cell, otherwise as they were.
/// The markers of any rule, with its subrules, are then one run.
void sort_markers(MarkerSet& set);

}  // namespace diecast
