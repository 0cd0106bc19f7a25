#include "server/review/stored_hash.h"

#include <bit>
#include <numeric>

#include "layout/markers/marker_catalog.h"
#include "layout/query/walk.h"

namespace diecast {
namespace {

using namespace query;  // NOLINT(google-build-using-namespace)

/// Numbers in order, to a millionth.
class Hash {
public:
  explicit Hash(uint64_t seed = 0) : value(seed) {}

  template <class... Numbers>
  Hash& add(Numbers... numbers) {
    ((value = mix_key(value + bits_of(numbers))), ...);
    return *this;
  }
  Hash& add(const Affine& to) {
    return add(to.matrix.xx, to.matrix.xy, to.matrix.yx, to.matrix.yy, to.shift.x, to.shift.y);
  }

  uint64_t value;

private:
  static constexpr double kSteps = 1e6;

  static uint64_t bits_of(std::integral auto whole) { return std::bit_cast<uint64_t>(whole * kSteps); }
  static uint64_t bits_of(double number) {
    const double steps = number * kSteps;
    const bool is_whole = std::abs(steps) < 0x1p62 && static_cast<double>(static_cast<int64_t>(steps)) == steps;
    return std::bit_cast<uint64_t>((is_whole ? steps : std::rint(steps)) + 0.0);  // Rounding is a slow call.
  }
};

class Hasher final : public Visitor {
public:
  Hasher(const Layout& layout, const Area& box_dbu, CellHashes& known, Pace& pace)
      : layout_(layout), pace_(pace), contents_(known) {
    within = box_dbu;
    known.resize(layout.cells.size());
    std::ranges::transform(layout.transforms, std::back_inserter(matrices_), matrix_of);
  }

  bool enter(InstancePath path) override { return !take_whole(path.back()); }

  void visit(InstancePath path, const Element& element, LayerIndex layer) override {
    placed_outline(layout_, path.back(), element, outline_);
    Hash hash = on_layer(layer);
    for (const Xy point : outline_) hash.add(point.x, point.y);
    sum += hash.value;
  }

  /// False unless it lies within the box.
  bool take_whole(const Instance& instance) {
    const Box& bounds = layout_.cells[instance.cell].bounds;
    if (bounds.empty()) return true;
    if (!within.holds(instance.to_top(Area::of(bounds)))) return false;
    sum += Hash(contents_of(instance.cell)).add(instance.to_top).value;
    return true;
  }

  uint64_t sum = 0;

private:
  [[nodiscard]] Hash on_layer(LayerIndex index) const {
    return Hash().add(layout_.layers[index].layer, layout_.layers[index].datatype);
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the hierarchy, which the readers limit.
  uint64_t contents_of(CellIndex index) {
    if (contents_[index] != 0) return contents_[index];
    const Cell& cell = layout_.cells[index];
    std::vector<uint64_t> repetitions;
    for (const Repetition& copies : cell.repetitions) {
      Hash hash = Hash().add(copies.columns, copies.rows, copies.column_step.x, copies.column_step.y, copies.row_step.x,
                             copies.row_step.y);
      for (const Point offset : copies.offsets) hash.add(offset.x, offset.y);
      repetitions.push_back(hash.value);
    }
    const auto repeated = [&](const Hash& hash, RepetitionIndex repetition) {
      return repetition == kNone ? hash.value : mix_key(hash.value + repetitions[repetition]);
    };

    uint64_t total = 0;
    for (const LayerRects& list : cell.rects) {
      const Hash layer = on_layer(list.layer);
      for (const Rect& rect : list.rects) total += Hash(layer).add(rect.x0, rect.y0, rect.x1, rect.y1).value;
    }
    for (const Shape& shape : cell.shapes) {
      Hash hash = on_layer(shape.layer).add(static_cast<int>(shape.kind), shape.width_dbu);
      for (const Point point : cell.points_of(shape)) hash.add(point.x, point.y);
      total += repeated(hash, shape.repetition);
    }
    for (const Placement& placement : cell.placements) {
      if (layout_.cells[placement.cell].bounds.empty()) continue;
      const Affine to_parent{matrices_[placement.transform], xy_of(placement.origin)};
      total += repeated(Hash(contents_of(placement.cell)).add(to_parent), placement.repetition);
    }
    pace_.step();
    return contents_[index] = total | 1;
  }

  const Layout& layout_;
  Pace& pace_;
  CellHashes& contents_;  ///< By cell. 0 until it is needed.
  std::vector<Matrix> matrices_;
  std::vector<Xy> outline_;
};

}  // namespace

std::optional<uint64_t> stored_hash(const LayoutIndex& index, CellIndex top, const Area& box_um, CellHashes& known,
                                    const std::stop_token& stop) {
  constexpr uint64_t kMostSteps = 10'000'000;
  const Layout& layout = index.layout;
  const double unit = layout.dbu_um;
  Pace pace(stop, kMostSteps);
  Hasher hasher(layout, {box_um.x0 / unit, box_um.y0 / unit, box_um.x1 / unit, box_um.y1 / unit}, known, pace);
  Selection everything{index, top, {}, std::vector<LayerIndex>(layout.layers.size())};
  std::iota(everything.layers.begin(), everything.layers.end(), 0);
  if (!hasher.take_whole({top}) && !walk_shapes(everything, hasher, pace)) return std::nullopt;
  return Hash(hasher.sum).add(unit * 1e3).value;
}

}  // namespace diecast
