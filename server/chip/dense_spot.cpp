#include "server/chip/dense_spot.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <ranges>

namespace diecast {
namespace {

constexpr size_t kSamples = 20'000;
constexpr size_t kFewestTellingSamples = 32;

/// A sample on its way down: how the cell that it has reached lies in the top cell.
struct Descent {
  Matrix matrix;
  Step origin;

  [[nodiscard]] Step to_top(Point point, Step offset) const {
    const double x = point.x + offset.x;
    const double y = point.y + offset.y;
    return {origin.x + matrix.xx * x + matrix.xy * y, origin.y + matrix.yx * x + matrix.yy * y};
  }

  [[nodiscard]] Descent into(const Matrix& child, Point child_origin, Step offset) const {
    return {{matrix.xx * child.xx + matrix.xy * child.yx, matrix.xx * child.xy + matrix.xy * child.yy,
             matrix.yx * child.xx + matrix.yy * child.yx, matrix.yx * child.xy + matrix.yy * child.yy},
            to_top(child_origin, offset)};
  }
};

/// Draws shapes uniformly from the flattened layout without flattening it. Each cell is scanned once, parents first,
/// and shares the samples that reached it among its elements by their flattened counts.
class ShapeSampler {
public:
  explicit ShapeSampler(const Layout& layout)
      : layout_(layout), weights_(layout.cells.size()), arrivals_(layout.cells.size()) {
    constexpr double kMaxWeight = 1e200;  // Keeps sums finite however deeply arrays nest.
    for (const CellIndex index : layout.bottom_up) {
      weights_[index] = std::min(scan(layout.cells[index], 0, {}), kMaxWeight);
    }
  }

  std::vector<Step> sample(CellIndex top) {
    arrivals_[top].resize(kSamples);
    for (const CellIndex index : std::views::reverse(layout_.bottom_up)) {
      std::vector<Descent> arrived = std::move(arrivals_[index]);
      if (arrived.empty()) continue;
      std::ranges::shuffle(arrived, random_);
      scan(layout_.cells[index], weights_[index] / static_cast<double>(arrived.size()), arrived);
    }
    return std::move(points_);
  }

private:
  /// Returns the cell's weight. On the way, spends one of `arrived` on every `spacing` of weight.
  double scan(const Cell& cell, double spacing, std::span<const Descent> arrived) {
    double total = 0;
    double next = spacing * std::uniform_real_distribution<double>()(random_);
    const auto pass = [&](double weight, const auto& spend) {
      for (total += weight; next < total && !arrived.empty(); next += spacing) {
        spend(arrived.front());
        arrived = arrived.subspan(1);
      }
    };
    const auto copies = [&](RepetitionIndex index) {
      return index == kNone ? 1 : static_cast<double>(cell.repetitions[index].count());
    };
    for (const LayerRects& group : cell.rects) {
      pass(static_cast<double>(group.rects.size()), [&](const Descent& descent) {
        const Rect& rect = group.rects[random_() % group.rects.size()];
        points_.push_back(descent.to_top({rect.x0, rect.y0}, {}));
      });
    }
    for (const Shape& shape : cell.shapes) {
      pass(shape.point_count == 0 ? 0 : copies(shape.repetition), [&](const Descent& descent) {
        points_.push_back(descent.to_top(cell.points[shape.first_point], any_offset(cell, shape.repetition)));
      });
    }
    for (const Placement& placement : cell.placements) {
      pass(copies(placement.repetition) * weights_[placement.cell], [&](const Descent& descent) {
        arrivals_[placement.cell].push_back(descent.into(matrix_of(layout_.transforms[placement.transform]),
                                                         placement.origin, any_offset(cell, placement.repetition)));
      });
    }
    return total;
  }

  Step any_offset(const Cell& cell, RepetitionIndex index) {
    if (index == kNone) return {};
    const Repetition& repetition = cell.repetitions[index];
    return repetition.displacement(random_() % repetition.count());
  }

  const Layout& layout_;
  std::vector<double> weights_;
  std::vector<std::vector<Descent>> arrivals_;
  std::vector<Step> points_;
  std::mt19937_64 random_;
};

}  // namespace

Step find_dense_spot(const Layout& layout, CellIndex top) {
  std::vector<Step> points = ShapeSampler(layout).sample(top);
  if (points.empty()) return {};

  // Halve a square again and again, keeping the fullest of nine overlapping parts.
  const Box& bounds = layout.cells[top].bounds;
  Step centre{static_cast<double>(bounds.x0 + bounds.x1) / 2, static_cast<double>(bounds.y0 + bounds.y1) / 2};
  auto reach = static_cast<double>(std::max(bounds.width(), bounds.height())) / 2;
  const auto distance = [](Step a, Step b) { return std::max(std::abs(a.x - b.x), std::abs(a.y - b.y)); };
  while (points.size() > kFewestTellingSamples && reach > 1) {
    reach /= 2;
    const Step parent = centre;
    std::ptrdiff_t most = 0;
    for (const double column : {0, -1, 1}) {
      for (const double row : {0, -1, 1}) {
        const Step part{parent.x + column * reach, parent.y + row * reach};
        const auto count = std::ranges::count_if(points, [&](Step point) { return distance(point, part) <= reach; });
        if (count <= most) continue;
        most = count;
        centre = part;
      }
    }
    if (most == 0) break;
    std::erase_if(points, [&](Step point) { return distance(point, centre) > reach; });
  }
  return std::ranges::min(points, {}, [&](Step point) { return distance(point, centre); });
}

}  // namespace diecast
