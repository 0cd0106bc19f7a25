#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "protocol/review.pb.h"

// Flows name the top cell after a version or a parameter. Its notes are stored as they were made, and shown in the cell
// that has taken its place. Names are as `displayable` shows them.

namespace diecast {

struct Layout;

/// The top cell that a file is about: the only one, or one of over twice the area of any other. Otherwise empty, as for
/// a library of cells, where the next largest is no successor of one that has gone.
std::string main_cell_of(const Layout& layout);

class RenamedTop {
public:
  RenamedTop() = default;

  /// `whole` is a revision without a scope, and `names` are all that the layout's main cell has had.
  RenamedTop(const Layout& whole, std::set<std::string> names);

  /// What the revision calls a cell.
  [[nodiscard]] std::string name_now(const std::string& name) const { return gone_.contains(name) ? now_ : name; }

  void update(wire::View& view) const;

  /// The same notes, with their cells called as in the revision.
  [[nodiscard]] std::vector<std::shared_ptr<const wire::Note>> updated(
      std::vector<std::shared_ptr<const wire::Note>> notes) const;

private:
  std::string now_;
  std::set<std::string> gone_;
};

}  // namespace diecast
