#include "layout/markers/place_markers.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <ranges>

#include "layout/error.h"
#include "layout/markers/marker_text.h"
#include "layout/text.h"

namespace diecast {
namespace {

using NodeIndex = MarkerMap::NodeIndex;

/// As `Layout::transforms` begins. KLayout names a variant so if its markers hold for one orientation only.
constexpr std::array<std::string_view, 8> kOrientationNames = {"r0", "r90", "r180", "r270", "m0", "m45", "m90", "m135"};
constexpr uint32_t kOddOrientation = kOrientationNames.size();
constexpr uint32_t kMaxReferenceDepth = 1000;

uint32_t turned(uint32_t outer, TransformIndex inner) {
  if (outer == kOddOrientation || inner >= kOddOrientation) return kOddOrientation;
  return ((outer ^ inner) & 4) | ((outer >= 4 ? outer - inner : outer + inner) & 3);
}

/// What is known of one cell of the layout.
struct Host {
  std::vector<std::pair<uint32_t, uint32_t>> guests;  ///< Cells of the set, each with its orientation or `kNone`.
  bool checked = false;                               ///< It is the set's top cell, or below it.
  bool has_markers = false;                           ///< In or below it.
  bool minds_orientation = false;                     ///< Likewise.
  std::map<uint32_t, NodeIndex> nodes;                ///< For each orientation in which it lies, or for 0 alone.
};

class Placer {
public:
  Placer(const MarkerSet& set, const Layout& layout, MarkerMap& map)
      : set_(set), layout_(layout), map_(map), hosts_(layout.cells.size()), guests_(set.cells.size()) {
    for (CellIndex cell = 0; cell < layout.cells.size(); ++cell) {
      if (!layout.cells[cell].placeholder) by_name_.emplace(layout.cells[cell].name, cell);
    }
  }

  /// Throws `InputError` with the reason why the set does not belong here.
  void place(bool known_to_fit) {
    find_checked_cells(known_to_fit);
    map_.dbu_um = layout_.dbu_um;
    map_.nodes.resize(set_.cells.size());
    map_.marker_boxes.reserve(set_.markers.size());
    for (MarkerIndex marker = 0; marker < set_.markers.size(); ++marker) {
      map_.marker_boxes.push_back(bounds_of(set_, set_.markers[marker]));
      guests_[set_.markers[marker].cell].markers.push_back(marker);
    }
    std::ranges::transform(layout_.transforms, std::back_inserter(map_.matrices), matrix_of);
    lodge_guests();
    if (!known_to_fit) check_strays();
    find_orientations();
    for (const CellIndex cell : layout_.bottom_up) {
      for (const auto& [orientation, node] : hosts_[cell].nodes) complete_host(cell, orientation, node);
    }
    report_unplaced();
  }

private:
  /// What is known of one cell of the set.
  struct Guest {
    enum Stage : uint8_t { kWaiting, kStarted, kComplete };
    std::vector<MarkerIndex> markers;
    std::vector<std::pair<uint32_t, const MarkerReference*>> referrers;  ///< Cells that only a reference places here.
    CellIndex host = kNone;
    Stage stage = kWaiting;
  };

  /// OpenLane's converter writes "$name" for the top cell.
  [[nodiscard]] CellIndex find(std::string_view name) const {
    auto found = by_name_.find(name);
    if (found == by_name_.end() && name == set_.top_cell && name.starts_with('$'))
      found = by_name_.find(name.substr(1));
    return found == by_name_.end() ? kNone : found->second;
  }
  [[nodiscard]] CellIndex find(const MarkerCell& cell) const {
    return find(cell.layout_name.empty() ? cell.name : cell.layout_name);
  }

  void find_checked_cells(bool known_to_fit) {
    root_ = set_.top_cell.empty() ? kNone : find(set_.top_cell);
    // The results for a whole chip also hold for a layout that is one of its blocks.
    const auto is_block = [&](const MarkerCell& cell) { return std::ranges::count(layout_.top_cells, find(cell)) > 0; };
    if (root_ == kNone && !set_.top_cell.empty() && !known_to_fit && std::ranges::none_of(set_.cells, is_block)) {
      throw InputError(
          fmt::format("These markers are for cell {}, which this layout lacks.", in_quotes(set_.top_cell)));
    }
    for (const CellIndex cell : layout_.bottom_up | std::views::reverse) {
      if (root_ == kNone || cell == root_) hosts_[cell].checked = true;
      if (root_ == kNone || !hosts_[cell].checked) continue;
      for (const Placement& placement : layout_.cells[cell].placements) hosts_[placement.cell].checked = true;
    }
  }

  void lodge_guests() {
    std::unordered_map<std::string_view, uint32_t> variants;
    for (const MarkerCell& cell : set_.cells) ++variants[cell.name];
    for (uint32_t index = 0; index < set_.cells.size(); ++index) {
      const MarkerCell& cell = set_.cells[index];
      const uint32_t orientation = std::ranges::find(kOrientationNames, cell.variant) - kOrientationNames.begin();
      // Only its references say which placements any other variant stands for.
      const bool by_name = cell.variant.empty() || orientation != kOddOrientation ||
                           (cell.references.empty() && variants[cell.name] == 1);
      const CellIndex host = find(cell);
      if (host != kNone && hosts_[host].checked && by_name) {
        guests_[index].host = host;
        hosts_[host].guests.emplace_back(index, orientation == kOddOrientation ? kNone : orientation);
        hosts_[host].has_markers = true;
        hosts_[host].minds_orientation |= orientation != kOddOrientation;
      } else {
        for (const MarkerReference& reference : cell.references) {
          guests_[reference.parent].referrers.emplace_back(index, &reference);
        }
      }
    }
  }

  /// Two designs often share a name such as "TOP". Markers far from their cell give that away.
  void check_strays() {
    size_t located = 0;
    size_t strays = 0;
    for (const Guest& guest : guests_) {
      if (guest.host == kNone) continue;
      const Box& bounds = layout_.cells[guest.host].bounds;
      const double margin_um = 1 + (um(std::max(bounds.width(), bounds.height())) / 4);
      const query::Area near{um(bounds.x0) - margin_um, um(bounds.y0) - margin_um, um(bounds.x1) + margin_um,
                             um(bounds.y1) + margin_um};
      for (const MarkerIndex marker : guest.markers) {
        if (map_.marker_boxes[marker].empty() || bounds.empty()) continue;
        ++located;
        if (!map_.marker_boxes[marker].meets(near)) ++strays;
      }
    }
    const std::string fact = fmt::format("{} of {} markers lie far outside their cells", strays, located);
    if (2 * strays > located) throw InputError(fact + ", so they seem to be for another layout.");
    if (strays > 0) map_.warnings.push_back(fact);
  }

  /// Above the set's top cell, the only way to markers is through it.
  [[nodiscard]] bool leads_to_markers(CellIndex parent, CellIndex child) const {
    return hosts_[child].has_markers && (hosts_[parent].checked || child == root_ || !hosts_[child].checked);
  }
  [[nodiscard]] uint32_t orientation_of(uint32_t outer, const Placement& placement) const {
    return placement.cell != root_ && hosts_[placement.cell].minds_orientation ? turned(outer, placement.transform) : 0;
  }

  void find_orientations() {
    for (const CellIndex cell : layout_.bottom_up) {
      for (const Placement& placement : layout_.cells[cell].placements) {
        if (!leads_to_markers(cell, placement.cell)) continue;
        hosts_[cell].has_markers = true;
        hosts_[cell].minds_orientation |= hosts_[cell].checked && hosts_[placement.cell].minds_orientation;
      }
    }
    const auto need = [&](CellIndex cell, uint32_t orientation) {
      if (hosts_[cell].nodes.try_emplace(orientation, map_.nodes.size()).second) map_.nodes.emplace_back();
    };
    for (const CellIndex cell : layout_.bottom_up | std::views::reverse) {
      if (!hosts_[cell].has_markers) continue;
      if (hosts_[cell].nodes.empty()) need(cell, 0);
      map_.tops.emplace(layout_.cells[cell].name, hosts_[cell].nodes.begin()->second);
      for (const uint32_t orientation : hosts_[cell].nodes | std::views::keys) {
        for (const Placement& placement : layout_.cells[cell].placements) {
          if (leads_to_markers(cell, placement.cell)) need(placement.cell, orientation_of(orientation, placement));
        }
      }
    }
  }

  void complete_host(CellIndex cell, uint32_t orientation, NodeIndex node) {
    for (const auto& [guest, only] : hosts_[cell].guests) {
      if ((only == kNone || only == orientation) && complete_guest(guest, 0)) link(node, {guest});
    }
    for (const Placement& placement : layout_.cells[cell].placements) {
      if (!leads_to_markers(cell, placement.cell)) continue;
      MarkerMap::Link to{hosts_[placement.cell].nodes.at(orientation_of(orientation, placement)), placement.transform};
      static const std::vector<Point> kOnce(1);
      const std::vector<Point>* offsets = &kOnce;
      if (placement.repetition != kNone) {
        const Repetition& repetition = layout_.cells[cell].repetitions[placement.repetition];
        if (repetition.offsets.empty()) {
          to.lattice = map_.lattices.size();
          map_.lattices.push_back(repetition);
        } else {
          offsets = &repetition.offsets;
        }
      }
      for (const Point& offset : *offsets) {
        to.origin = {um(int64_t{placement.origin.x} + offset.x), um(int64_t{placement.origin.y} + offset.y)};
        link(node, to);
      }
    }
    map_.complete(node, {});
  }

  /// Returns false where references run in a circle, or too deep.
  bool complete_guest(uint32_t cell, uint32_t depth) {
    Guest& guest = guests_[cell];
    if (guest.stage != Guest::kWaiting || depth > kMaxReferenceDepth) return guest.stage == Guest::kComplete;
    guest.stage = Guest::kStarted;
    for (const auto& [child, reference] : guest.referrers) {
      if (!complete_guest(child, depth + 1)) continue;
      link(cell, {child, static_cast<uint32_t>(map_.matrices.size()), kNone, reference->origin});
      map_.matrices.push_back(matrix_of(reference->transform));
    }
    map_.complete(cell, guest.markers);
    guest.stage = Guest::kComplete;
    return true;
  }

  void link(NodeIndex parent, const MarkerMap::Link& to) {
    if (++link_count_ > kMaxMarkerLinks) {
      throw InputError(fmt::format("The cells of these markers have over {} placements.", kMaxMarkerLinks));
    }
    map_.nodes[parent].links.push_back(to);
  }

  void report_unplaced() {
    size_t unplaced = 0;
    std::string example;
    for (uint32_t cell = 0; cell < guests_.size(); ++cell) {
      if (guests_[cell].stage == Guest::kComplete || guests_[cell].markers.empty()) continue;
      if (unplaced == 0) example = in_quotes(set_.cells[cell].full_name());
      unplaced += guests_[cell].markers.size();
    }
    if (unplaced == 0) return;
    if (unplaced == set_.markers.size()) {
      throw InputError(fmt::format("These markers are in cells that this layout lacks, such as {}.", example));
    }
    map_.warnings.push_back(
        fmt::format("{} of {} markers are not drawn: nothing says where their cells lie, such as {}", unplaced,
                    set_.markers.size(), example));
  }

  [[nodiscard]] double um(int64_t dbu) const { return static_cast<double>(dbu) * layout_.dbu_um; }

  const MarkerSet& set_;
  const Layout& layout_;
  MarkerMap& map_;
  std::unordered_map<std::string_view, CellIndex> by_name_;
  CellIndex root_ = kNone;  ///< The set's top cell.
  std::vector<Host> hosts_;
  std::vector<Guest> guests_;
  size_t link_count_ = 0;
};

}  // namespace

std::shared_ptr<const MarkerMap> place_markers(const MarkerSet& set, const Layout& layout, bool known_to_fit) {
  auto map = std::make_shared<MarkerMap>();
  try {
    Placer(set, layout, *map).place(known_to_fit);
  } catch (const InputError& error) {
    map = std::make_shared<MarkerMap>();
    map->problem = error.what();
  }
  return map;
}

MarkerSet markers_within(const MarkerSet& set, const MarkerMap& map, const std::string& cell_name) {
  MarkerSet part{.top_cell = set.top_cell};
  const std::optional<NodeIndex> top = map.find_top(cell_name);
  if (!top) return part;
  const std::vector<bool> within = map.below({&*top, 1});

  std::vector<uint32_t> cell_of(set.cells.size(), kNone);
  for (uint32_t cell = 0; cell < set.cells.size(); ++cell) {
    if (!within[cell]) continue;
    cell_of[cell] = part.cells.size();
    part.cells.push_back(set.cells[cell]);
  }
  for (MarkerCell& cell : part.cells) {
    for (MarkerReference& reference : cell.references) reference.parent = cell_of[reference.parent];
    std::erase_if(cell.references, [](const MarkerReference& reference) { return reference.parent == kNone; });
  }

  std::vector<uint32_t> rule_of(set.rules.size(), kNone);
  const auto copy_rule = [&](const auto& self, uint32_t rule) -> uint32_t {
    if (rule == kNone || rule_of[rule] != kNone) return rule == kNone ? kNone : rule_of[rule];
    const uint32_t parent = self(self, set.rules[rule].parent);
    part.rules.push_back({set.rules[rule].name, std::string(without_rule_file(set.rules[rule].description)), parent});
    return rule_of[rule] = part.rules.size() - 1;
  };
  for (const Marker& marker : set.markers) {
    if (within[marker.cell]) part.add_copy(set, marker, copy_rule(copy_rule, marker.rule), cell_of[marker.cell]);
  }
  return part;
}

}  // namespace diecast
