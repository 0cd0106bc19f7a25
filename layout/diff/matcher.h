#pragma once

#include "layout/diff/digest.h"
#include "layout/diff/suspects.h"

namespace diecast::diff {

class Residue;

/// Narrows down where two cells can differ, without flattening them. Two versions of a cell are compared once, however
/// often they are placed.
class Matcher {
public:
  /// What is known of a cell of A and one of B that are placed alike.
  struct Versions {
    Suspects suspects;
    bool own_are_equal = false;  ///< They differ only through versions of cells that they place, if at all.
  };
  using Known = std::map<std::pair<CellIndex, CellIndex>, Versions>;

  Matcher(const Grid& grid, const Digests& digests, const std::stop_token& stop)
      : digests(digests), grid_(grid), pace_(stop) {}

  /// What lies outside `focus` may be left out. Throws `query::Stopped`.
  Suspects suspects_of(const std::array<Posed, 2>& cells, const Area& focus);

  /// All the versions that it has come across, and one pair of them or null.
  [[nodiscard]] const Known& known() const { return known_; }
  [[nodiscard]] const Versions* find(CellIndex a, CellIndex b) const;

  const Digests& digests;

private:
  Suspects own_suspects(Residue& residue, const Area& focus);
  void add_pairs(const Residue& residue, Suspects& suspects);
  const Suspects& suspects_of_pair(CellIndex a, CellIndex b);
  [[nodiscard]] Suspects refined(CellIndex a, CellIndex b, const Suspects& suspects) const;

  const Grid& grid_;
  query::Pace pace_;
  Known known_;
  size_t known_boxes_ = 0;
};

}  // namespace diecast::diff
