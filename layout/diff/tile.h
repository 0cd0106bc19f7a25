#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "layout/diff/findings.h"

namespace diecast::diff {

/// All that the two sides draw on one channel in and around a box, with identical figures cancelled.
class Tile {
public:
  /// `core` is whole. A `tolerance`, in grid units, makes the tile reach beyond it, though never beyond `limit`.
  Tile(const Area& core, double tolerance, const Area& limit);

  [[nodiscard]] const Area& reach() const { return reach_; }
  /// About the number of rectangles that would take as long.
  [[nodiscard]] size_t weight() const { return weight_; }

  /// `sides` has bit 0 for A and bit 1 for B. Cuts `figure` down to the tile, and says whether it then fills it.
  bool add(Figure& figure, uint8_t sides);

  /// Cuts a part of the core in two, if possible so as to cut few figures. Nothing if it is too small.
  [[nodiscard]] std::optional<std::array<Area, 2>> halves(const Area& part) const;

  /// Adds what differs within the core. Throws `query::Stopped`.
  void solve(Findings& findings, query::Pace& pace) const;

private:
  static constexpr uint8_t kBoth = 3;

  struct Entry {
    Figure figure;
    uint8_t sides;
  };

  void run_booleans(const Area& part, Findings& findings) const;

  Area core_;
  double tolerance_;
  double margin_;
  Area limit_;
  Area reach_;
  size_t weight_ = 0;
  std::vector<Entry> entries_;
  boost::unordered_flat_map<uint64_t, uint32_t> by_key_;
};

}  // namespace diecast::diff
