#pragma once

#include <functional>

#include "layout/diff/grid.h"

namespace diecast::diff {

/// What differs on one channel. The regions are merged, and do not overlap each other.
struct Findings {
  struct Label {
    bool added;
    const Text* text;
    Xy at;
  };

  boolean::Region added;
  boolean::Region removed;
  std::vector<Label> labels;

  void add(const Findings& other);
  /// Of its shapes alone. `by` is whole.
  [[nodiscard]] Findings moved(Xy by) const;
  /// Threads find pieces in any order, which must not decide how they are numbered, summed or joined.
  void sort();

  /// A measure of its memory: rectangles, labels and pairs of vertices.
  [[nodiscard]] uint64_t pieces() const;
  /// Of its shapes.
  [[nodiscard]] Area bounds() const;

  /// The connected parts of the added and removed together. Throws `query::Stopped`, as does the next.
  [[nodiscard]] boolean::Parts parts(query::Pace& pace) const;
  /// Calls `visit` with each of the first `count` of its `parts`.
  void for_each_part(const boolean::Parts& parts, uint32_t count, query::Pace& pace,
                     const std::function<void(const Findings&)>& visit) const;
};

/// Differences that occur at each of some places.
struct Repeat {
  Findings findings;
  std::vector<Xy> places;
};

/// All differences in the shapes of one layer. No copy of a repeat touches any other copy, of whichever repeat.
/// Only the first can have a single place, which is the origin.
using Mosaic = std::vector<Repeat>;

}  // namespace diecast::diff
