#pragma once

#include <optional>

#include "layout/query/union_area.h"

namespace diecast::query {

/// The area that any number of boxes and polygons cover, with overlaps counted once. It halves them until few are left,
/// so the time is about n log n while they are small. Boxes along the axes cost far less than polygons.
class Cover {
public:
  /// Starts again with nothing. Only what lies in the window counts.
  void reset(const Area& window);

  /// Each gives the bounds of the part that lies in the window, which have no inside if there is none.
  Area add(const Area& box);
  /// Under non-zero winding.
  Area add(std::span<const Xy> outline);

  [[nodiscard]] size_t size() const { return items_.size(); }
  /// Holds the parts that lie in the window.
  [[nodiscard]] const Area& bounds() const { return bounds_; }
  /// One shape is known to cover the whole window.
  [[nodiscard]] bool full() const { return full_; }

  /// More may be added afterwards. Too small if `pace` is spent.
  double area(Pace& pace);

private:
  /// A box, or the bounds of a polygon with so many of `vertices_`.
  struct Item {
    Area box;
    uint32_t first_vertex = 0;
    uint32_t vertex_count = 0;
  };
  /// Its items run from `first` to the end of `pending_`, and are clipped to the window.
  struct Tile {
    size_t first = 0;
    Area window;
  };
  struct Cut {
    double Area::* low;
    double Area::* high;
    double at = 0;
    double cost = 0;  ///< The sum of the squares of the two halves' shares of the items: 0.5 at best.
  };

  Area add(const Item& item);
  static std::optional<Cut> best_cut(std::span<const Item> items, const Area& window, size_t stride);
  /// The area of the last tile, unless it is better cut.
  std::optional<double> settle(const Tile& tile, Cut& cut, Pace& pace);
  static double area_outside(Area box, std::span<const Item> others);
  double swept_area(std::span<const Item> items, const Area& window, Pace& pace);
  /// Leaves the items of the low half last, and gives the position of their first.
  size_t divide(size_t first, const Cut& cut);

  Area window_;
  Area bounds_;
  bool full_ = false;
  std::vector<Item> items_;
  std::vector<Xy> vertices_;
  std::vector<Item> pending_;
  std::vector<Xy> clipped_;
  UnionArea sweep_;
};

}  // namespace diecast::query
