#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "layout/markers/marker_bits.h"
#include "layout/markers/marker_geometry.h"

namespace diecast {

/// Placed markers. Doubles, since nested arrays outgrow any integer; they stop at `kMost`.
struct MarkerCount {
  static constexpr double kMost = 1e18;
  double all = 0;
  double waived = 0;

  void add(const MarkerCount& other, double copies = 1) {
    all = std::min(all + (other.all * copies), kMost);
    waived = std::min(waived + (other.waived * copies), kMost);
  }
};

/// Where a set's markers lie in one layout, as a hierarchy of its own with nothing expanded: a node for each cell of
/// the set, and one for each cell of the layout that has markers in or below it. It refers to neither once built.
/// Boxes and poses are in micrometres. Immutable once `place_markers` returns it, and thread-safe.
class MarkerMap {
public:
  using NodeIndex = uint32_t;  ///< The first are the set's cells.

  /// One node within another: once, or as a lattice.
  struct Link {
    NodeIndex child = 0;
    uint32_t matrix = 0;       ///< Into `matrices`.
    uint32_t lattice = kNone;  ///< Into `lattices`.
    MarkerPoint origin;
  };

  /// A run of a node's entries, as a vertex of its binary tree of boxes.
  struct Span {
    static constexpr uint32_t kLeafEntries = 8;
    uint32_t vertex = 0;
    uint32_t first = 0;
    uint32_t end = 0;

    [[nodiscard]] bool is_leaf() const { return end - first <= kLeafEntries; }
    [[nodiscard]] Span low() const { return {(2 * vertex) + 1, first, first + ((end - first) / 2)}; }
    [[nodiscard]] Span high() const { return {(2 * vertex) + 2, low().end, end}; }
  };

  struct Node {
    static constexpr uint32_t kLinkBit = 1U << 31;
    std::vector<Link> links;
    std::vector<std::pair<NodeIndex, double>> children;  ///< Each once, with its copies.
    std::vector<uint32_t> entries;                       ///< A marker, or `kLinkBit` and a link. All have a place.
    std::vector<query::Area> boxes;                      ///< By vertex. Empty if `entries` is.
    size_t first_count = 0;                              ///< Of its vertices, in `Tally::counts`.

    [[nodiscard]] Span whole() const { return {0, 0, static_cast<uint32_t>(entries.size())}; }
  };

  /// How many of some chosen markers lie below each vertex of each node.
  struct Tally {
    MarkerBits chosen;
    MarkerBits waived;
    std::vector<MarkerCount> counts;
  };

  /// Completes a node, whose links lead only to completed nodes, with the markers of its own.
  void complete(NodeIndex index, std::span<const MarkerIndex> markers);

  /// The node of the layout's cell of that name, if anything lies in it.
  [[nodiscard]] std::optional<NodeIndex> find_top(const std::string& cell_name) const;

  /// Linear in the markers, unless it is among the last few asked for.
  [[nodiscard]] std::shared_ptr<const Tally> tally(const MarkerBits& chosen, const MarkerBits& waived) const;
  [[nodiscard]] MarkerCount count_of(const Tally& tally, const Node& node, uint32_t entry) const;

  /// By node: whether it lies in or below any of `from`.
  [[nodiscard]] std::vector<bool> below(std::span<const NodeIndex> from) const;

  struct Place {
    double count = 0;  ///< Of all the cell's places.
    query::Affine pose;
  };
  /// One place of a cell of the set under `top`. `ordinal` wraps around.
  [[nodiscard]] Place place_of(uint32_t cell, NodeIndex top, uint64_t ordinal) const;

  /// Roughly what its links take, with their share of the trees and tallies.
  [[nodiscard]] uint64_t link_bytes() const;

  [[nodiscard]] const Repetition& lattice_of(const Link& link) const;
  [[nodiscard]] query::Affine pose_of(const Link& link, uint64_t copy) const;
  /// Around the copies in the rectangle of a lattice that has these two at opposite corners.
  [[nodiscard]] query::Area bounds_of_copies(const Link& link, uint64_t first_copy, uint64_t last_copy) const;

  double dbu_um = 0;
  std::vector<query::Area> marker_boxes;  ///< In their own cells.
  std::vector<Node> nodes;
  std::vector<Matrix> matrices;
  std::vector<Repetition> lattices;  ///< In database units.
  std::unordered_map<std::string, NodeIndex> tops;

  std::string problem;  ///< Why nothing is placed, as a sentence that is safe to display. Usually empty.
  std::vector<std::string> warnings;

private:
  MarkerCount count_span(Tally& tally, const Node& node, const Span& span) const;

  std::vector<NodeIndex> bottom_up_;
  size_t vertex_count_ = 0;
  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<const Tally>> recent_tallies_;
};

}  // namespace diecast
