#include "layout/diff/edits.h"

#include <tbb/parallel_for.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <numeric>
#include <string_view>

#include "layout/diff/hashing.h"
#include "layout/outline.h"

namespace diecast::diff {
namespace {

using query::Affine;
using query::Area;
using query::Xy;
using query::xy_of;

constexpr size_t kGridSide = 32;
/// A cell with more edits than this counts as edited all over.
constexpr size_t kMostAreas = 1 << 20;

uint64_t word_of(int32_t x, int32_t y) {
  return uint64_t{static_cast<uint32_t>(x)} << 32 | static_cast<uint32_t>(y);
}

Area swept(const Area& area, const Cell& cell, RepetitionIndex repetition, std::vector<Area>& extents) {
  if (repetition == kNone || area.empty()) return area;
  extents.resize(cell.repetitions.size());
  if (extents[repetition].empty()) extents[repetition] = Area::of(cell.repetitions[repetition].extent());
  return area.swept(extents[repetition]);
}

/// One revision's elements, under hashes that do not depend on how it numbers its layers, cells and transforms.
class Stored {
public:
  /// `identities` is by `CellIndex`, and equal for namesakes.
  Stored(const Layout& layout, std::vector<uint64_t> identities) : layout_(layout), identities_(std::move(identities)) {
    for (const Layer& layer : layout.layers) layers_.push_back(mix(mix(0, layer.layer), layer.datatype));
    for (const Transform& transform : layout.transforms) {
      matrices_.push_back(matrix_of(transform));
      transforms_.push_back(mix(transform.mirrored ? 1 : 2, Xy{transform.angle_deg, transform.magnification}));
    }
  }

  /// `area` of the placed cell, in the parent's units, without the placement's repetition.
  [[nodiscard]] Area placed(const Placement& placement, const Area& area) const {
    return area.empty() ? area : Affine{matrices_[placement.transform], xy_of(placement.origin)}(area);
  }

  [[nodiscard]] size_t count_in(CellIndex index) const {
    const Cell& cell = layout_.cells[index];
    size_t count = cell.shapes.size() + cell.placements.size();
    for (const LayerRects& group : cell.rects) count += group.rects.size();
    return count;
  }

  /// Gives `visit` each element's hash, and a function that works out its bounds.
  template <class Visit>
  void for_each_in(CellIndex index, const Visit& visit) const {
    const Cell& cell = layout_.cells[index];
    std::vector<uint64_t> repetitions(cell.repetitions.size());
    std::ranges::transform(cell.repetitions, repetitions.begin(), hash_of);
    const auto repeated = [&](uint64_t hash, RepetitionIndex repetition) {
      return repetition == kNone ? hash : mix(hash, repetitions[repetition]);
    };
    std::vector<Area> extents;
    for (const LayerRects& group : cell.rects) {
      for (const Rect& rect : group.rects) {
        visit(mix(mix(layers_[group.layer], word_of(rect.x0, rect.y0)), word_of(rect.x1, rect.y1)),
              [&] { return Area::of({rect.x0, rect.y0, rect.x1, rect.y1}); });
      }
    }
    std::vector<Point> outline;
    for (const Shape& shape : cell.shapes) {
      uint64_t hash = mix(layers_[shape.layer], uint64_t{shape.width_dbu} << 8 | static_cast<uint8_t>(shape.kind));
      for (const Point point : cell.points_of(shape)) hash = mix(hash, word_of(point.x, point.y));
      visit(repeated(hash, shape.repetition), [&] {
        outline_of(cell, shape, outline);
        Area area;
        for (const Point point : outline) area.add(Area::at(xy_of(point)));
        return swept(area, cell, shape.repetition, extents);
      });
    }
    for (const Placement& placement : cell.placements) {
      const uint64_t posed = mix(transforms_[placement.transform], identities_[placement.cell]);
      visit(repeated(mix(posed, word_of(placement.origin.x, placement.origin.y)), placement.repetition), [&] {
        const Area area = placed(placement, Area::of(layout_.cells[placement.cell].bounds));
        return swept(area, cell, placement.repetition, extents);
      });
    }
  }

private:
  static uint64_t hash_of(const Repetition& copies) {
    uint64_t hash = mix(mix(0, copies.columns), copies.rows);
    for (const Step step : {copies.column_step, copies.row_step}) hash = mix(hash, Xy{step.x, step.y});
    for (const Point offset : copies.offsets) hash = mix(hash, word_of(offset.x, offset.y));
    return hash;
  }

  const Layout& layout_;
  std::vector<uint64_t> identities_;
  std::vector<uint64_t> layers_;
  std::vector<uint64_t> transforms_;
  std::vector<Matrix> matrices_;
};

/// The bounds of the elements that only one of two cells has. Hashes are summed in bins, and only those of the bins
/// that do not cancel are ever held.
std::vector<Area> own_edits(const Stored& before, CellIndex earlier, const Stored& after, CellIndex later) {
  std::vector<uint64_t> sums(std::bit_ceil(std::min<size_t>(after.count_in(later) / 16, 1 << 14)));
  const auto sum_for = [&](uint64_t hash) -> uint64_t& { return sums[hash & (sums.size() - 1)]; };
  before.for_each_in(earlier, [&](uint64_t hash, const auto& /*bounds*/) { sum_for(hash) -= hash; });
  after.for_each_in(later, [&](uint64_t hash, const auto& /*bounds*/) { sum_for(hash) += hash; });
  if (std::ranges::count(sums, 0) == std::ssize(sums)) return {};

  boost::unordered_flat_map<uint64_t, std::pair<int64_t, Area>> balance;
  const auto count_as = [&](int64_t sign) {
    return [&, sign](uint64_t hash, const auto& bounds) {
      if (sum_for(hash) == 0 || balance.size() > kMostAreas) return;
      auto& [count, area] = balance[hash];
      count += sign;
      area.add(bounds());
    };
  };
  before.for_each_in(earlier, count_as(-1));
  after.for_each_in(later, count_as(1));
  if (balance.size() > kMostAreas) return std::vector<Area>(kMostAreas + 1);
  std::vector<Area> areas;
  for (const auto& [hash, entry] : balance) {
    if (entry.first != 0 && !entry.second.empty()) areas.push_back(entry.second);
  }
  return areas;
}

/// Joins those whose centres lie in one square of a grid over `bounds`.
std::vector<Area> thinned(const std::vector<Area>& areas, const Area& bounds) {
  std::map<std::pair<size_t, size_t>, Area> squares;
  const auto square = [](double offset, double side) {
    return static_cast<size_t>(std::clamp(offset / (side + 1) * kGridSide, 0.0, kGridSide - 1.0));
  };
  for (const Area& area : areas) {
    const Xy centre = area.centre();
    squares[{square(centre.x - bounds.x0, bounds.width()), square(centre.y - bounds.y0, bounds.height())}].add(area);
  }
  std::vector<Area> joined;
  joined.reserve(squares.size());
  for (const auto& [place, area] : squares) joined.push_back(area);
  return joined;
}

std::vector<CellEdits> pair_cells(const Layout& earlier, const Layout& later) {
  boost::unordered_flat_map<std::string_view, CellIndex> unpaired;
  for (CellIndex index = 0; index < earlier.cells.size(); ++index) unpaired.emplace(earlier.cells[index].name, index);
  std::vector<CellEdits> edits(later.cells.size());
  for (CellIndex index = 0; index < later.cells.size(); ++index) {
    if (const auto found = unpaired.find(later.cells[index].name); found != unpaired.end()) {
      edits[index].earlier = found->second;
      unpaired.erase(found);
    }
  }
  if (!earlier.top_cells.empty() && !later.top_cells.empty() && edits[later.top_cells[0]].earlier == kNone &&
      unpaired.contains(earlier.cells[earlier.top_cells[0]].name)) {
    edits[later.top_cells[0]].earlier = earlier.top_cells[0];
  }
  return edits;
}

}  // namespace

std::vector<CellEdits> find_edits(const Layout& earlier, const Layout& later) {
  std::vector<CellEdits> edits = pair_cells(earlier, later);
  std::vector<uint64_t> identities(earlier.cells.size());
  std::iota(identities.begin(), identities.end(), 0);
  const Stored before(earlier, identities);
  identities.resize(edits.size());
  std::ranges::transform(edits, identities.begin(), &CellEdits::earlier);
  const Stored after(later, identities);

  const auto bound = [&](size_t index) {
    std::vector<Area>& areas = edits[index].areas;
    if (areas.size() <= kGridSide * kGridSide) return;
    Area both = Area::of(later.cells[index].bounds);
    both.add(Area::of(earlier.cells[edits[index].earlier].bounds));
    areas = areas.size() > kMostAreas ? std::vector{both} : thinned(areas, both);
  };
  tbb::parallel_for(size_t{0}, edits.size(), [&](size_t index) {
    if (edits[index].earlier != kNone) edits[index].areas = own_edits(before, edits[index].earlier, after, index);
    bound(index);
  });
  for (const CellIndex index : later.bottom_up) {
    if (edits[index].earlier == kNone) continue;
    const Cell& cell = later.cells[index];
    std::vector<Area>& areas = edits[index].areas;
    std::vector<Area> extents;
    for (const Placement& placement : cell.placements) {
      if (areas.size() > kMostAreas) break;
      for (const Area& area : edits[placement.cell].areas) {
        areas.push_back(swept(after.placed(placement, area), cell, placement.repetition, extents));
      }
    }
    bound(index);
  }
  return edits;
}

}  // namespace diecast::diff
