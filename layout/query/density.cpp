#include "layout/query/density.h"

#include <atomic>
#include <map>
#include <mutex>
#include <random>
#include <tuple>

#include "layout/error.h"
#include "layout/query/blocks.h"
#include "layout/query/cover.h"
#include "layout/query/side_by_side.h"
#include "layout/query/stamps.h"

namespace diecast::query {
namespace {

constexpr uint64_t kQuickSteps = 2'000'000;
constexpr size_t kTileShapes = 1 << 17;
constexpr double kTilePolygons = 2000;
constexpr size_t kMostRemembered = 1 << 17;
constexpr uint32_t kDeepestBlocks = 64;  // Bounds the recursion.

struct Overspent : std::exception {};

double fraction_of(const Area& part, const Area& whole) {
  return part.width() / whole.width() * part.height() / whole.height();
}

/// Adds to a cover the shapes of a tile that are in one block, or those that are not.
class TileGatherer : public Visitor {
public:
  TileGatherer(const Selection& selection, const Plot& tile, Stamps& stamps, Cover& shapes, Pace& pace)
      : selection_(selection), tile_(tile.area), block_(tile.block), stamps_(stamps), shapes_(shapes), pace_(pace) {
    within = tile_;
  }

  double rank(const Region& region) override { return region.area.overlaps(tile_) ? 0 : kSkip; }

  bool admits(const Element& element) override {
    if (!shares_element(element)) return !in_block;
    return in_block || !block_->is_array;
  }

  bool enter(InstancePath path) override {
    const Instance& instance = path.back();
    const bool is_sibling = path.size() == 2 && shares_element(instance.placement) && !block_->is_array;
    if (is_sibling && (instance.placement == block_->element) != in_block) return false;
    if (!instance.to_top.keeps_axes()) return true;
    const uint32_t limit = selection_.filter.max_depth;
    const auto* parts =
        stamps_.of(instance.cell, limit == kNone ? kNone : limit - static_cast<uint32_t>(path.size() - 1));
    if (parts == nullptr) return true;
    pace_.skim(2 * parts->size());
    for (const Trapezoid& part : *parts) {
      if (part.is_box()) {
        shapes_.add(instance.to_top(part.bounds()));
      } else {
        outline_.clear();
        for (const Xy corner : part.corners()) outline_.push_back(instance.to_top(corner));
        add_outline();
      }
    }
    done = shapes_.full() || overloaded();
    return false;
  }

  void visit(InstancePath path, const Element& element, LayerIndex /*layer*/) override {
    placed_outline(selection_.index.layout, path.back(), element, outline_);
    pace_.skim(outline_.size());
    add_outline();
    done = shapes_.full() || overloaded();
  }

  [[nodiscard]] bool overloaded() const {
    return (shapes_.size() > most_shapes || polygons_ > kTilePolygons) && !shapes_.full();
  }

  bool in_block = false;
  size_t most_shapes = 0;

private:
  [[nodiscard]] bool shares_element(const Element& element) const {
    return block_ != nullptr && element.kind == block_->element.kind && element.index == block_->element.index;
  }

  void add_outline() {
    const Area part = shapes_.add(outline_);
    if (!part.has_inside() || box_of(outline_)) return;
    // Quartering a tile hardly thins out the shapes that span it, and a sweep takes time for each pair of long ones.
    const bool spans = 2 * part.width() > tile_.width() && 2 * part.height() > tile_.height();
    const bool is_small = 16 * part.longer_side() < tile_.longer_side();
    polygons_ += spans ? 1.0 / 3 : is_small ? std::min(5.0, static_cast<double>(outline_.size()) / 256) : 5;
  }

  const Selection& selection_;
  Area tile_;
  const Block* block_;
  Stamps& stamps_;
  Cover& shapes_;
  Pace& pace_;
  double polygons_ = 0;  ///< Each by what it costs.
  std::vector<Xy> outline_;
};

/// In each plot, a cell covers what the plot's block covers, which is remembered from one placement to the next, and
/// what the rest adds to that. Only around the rest is the block flattened.
class Coverage {
public:
  /// `advance` is given parts that add up to 1 for each layer.
  Coverage(const Selection& selection, Pace& pace, std::function<void(double)> advance)
      : whole_(selection),
        here_(selection),
        layout_(selection.index.layout),
        pace_(pace),
        advance_(std::move(advance)),
        stamps_(selection, pace) {}

  double area_of(LayerIndex layer, const Area& box) {
    here_.layers = {layer};
    known_.clear();
    stamps_.start_layer(layer);
    return of_cell({whole_.top, 0}, box, 1);
  }

private:
  struct Place {
    CellIndex cell;
    uint32_t depth;
    friend auto operator<=>(const Place&, const Place&) = default;
  };

  /// Each part of the work is given a share of the progress, which it reports or hands on.
  double finish(double area, double share) {
    if (pace_.spent()) throw Overspent();
    if (share > 0 && advance_) advance_(share);
    return area;
  }

  const Selection& selection_at(Place place) {
    const uint32_t limit = whole_.filter.max_depth;
    here_.top = place.cell;
    here_.filter.max_depth = limit == kNone ? kNone : limit - place.depth;
    return here_;
  }

  std::vector<const Block*> blocks_of(Place place) {
    const auto [all, fresh] = blocks_.try_emplace(place);
    if (fresh && place.depth < kDeepestBlocks) all->second = find_blocks(selection_at(place), pace_);
    const LayerIndex layer = here_.layers[0];
    std::vector<const Block*> blocks;
    for (const Block& block : all->second) {
      const LayerIndex own = traits_of(layout_.cells[place.cell], block.element).layer;
      if (own == kNone ? (block.layers & mask_of(layer)).any() : own == layer) blocks.push_back(&block);
    }
    return blocks;
  }

  double of_cell(Place place, Area window, double share) {
    window = window.within(Area::of(layout_.cells[place.cell].bounds));
    if (!window.has_inside()) return finish(0, share);
    const std::tuple key(place, window.x0, window.y0, window.x1, window.y1);
    pace_.step(4);
    if (const auto known = known_.find(key); known != known_.end()) return finish(known->second, share);

    double area = 0;
    for (const Plot& plot : cut_into_plots(window, blocks_of(place), pace_)) {
      const double part = share * fraction_of(plot.area, window);
      const double blocks_part = plot.block == nullptr ? 0 : 0.75 * part;
      if (plot.block != nullptr) area += of_block(place, *plot.block, plot.area, blocks_part);
      area += added_by_rest(place, plot, part - blocks_part);
    }
    if (known_.size() == kMostRemembered) known_.clear();
    return known_[key] = finish(area, 0);
  }

  double of_block(Place place, const Block& block, const Area& window, double share) {
    if (!block.is_array) return of_copy(place, block.element, window, share);
    const Cell& cell = layout_.cells[place.cell];
    const Repetition& lattice = cell.repetitions[traits_of(cell, block.element).repetition];
    double area = 0;
    double whole_copies = 0;
    for (std::vector parts = {LatticePart::whole(lattice)}; !parts.empty();) {
      pace_.step();
      const LatticePart part = parts.back();
      parts.pop_back();
      const Area box = block.first.swept(part.extent(lattice));
      if (!box.overlaps(window)) continue;
      if (window.holds(box)) {
        whole_copies += static_cast<double>(part.count());
      } else if (part.count() == 1) {
        Element copy = block.element;
        copy.copy = part.first_copy(lattice);
        area += of_copy(place, copy, window, 0);
      } else {
        const auto [low, high] = part.halves(lattice);
        parts.insert(parts.end(), {low, high});
      }
    }
    if (whole_copies == 0) return finish(area, share);
    return area + whole_copies * of_copy(place, block.element, block.first, share);
  }

  double of_copy(Place place, const Element& element, const Area& window, double share) {
    if (element.kind != ElementKind::kPlacement) {
      std::vector<Xy> outline;
      placed_outline(layout_, {place.cell}, element, outline);
      shapes_.reset(window.within(Area::around(outline)));
      shapes_.add(outline);
      return finish(shapes_.area(pace_), share);
    }
    const Instance child = instance_below(layout_, {place.cell}, element);
    const Matrix& turn = child.to_top.matrix;
    const Affine turn_back{{turn.xx, turn.yx, turn.xy, turn.yy}};
    return of_cell({child.cell, place.depth + 1}, turn_back(window.moved(child.to_top.shift * -1)), share);
  }

  /// False if the tile holds too many shapes.
  bool gather(Place place, const Plot& tile, bool in_block, size_t most_shapes) {
    TileGatherer gatherer(selection_at(place), tile, stamps_, shapes_, pace_);
    gatherer.most_shapes = most_shapes;
    gatherer.in_block = in_block;
    if (!shapes_.full()) walk_shapes(here_, gatherer, pace_);
    return !gatherer.overloaded();
  }

  double added_by_rest(Place place, const Plot& tile, double share) {
    shapes_.reset(tile.area);
    if (!gather(place, tile, false, kTileShapes)) return added_in_parts(place, tile, share);
    const Area rest = shapes_.bounds();
    if (tile.block == nullptr || rest.empty()) return finish(shapes_.area(pace_), share);

    const Area near{std::floor(rest.x0), std::floor(rest.y0), std::ceil(rest.x1), std::ceil(rest.y1)};
    if (near != tile.area) return added_by_rest(place, {near, tile.block}, share);
    if (shapes_.full()) return near.width() * near.height() - of_block(place, *tile.block, near, share);
    // Smaller tiles spare the parts of the block that nothing else is near.
    const size_t worth_flattening = std::min(kTileShapes, 1000 + 8 * shapes_.size());
    shapes_.reset(tile.area);
    if (!gather(place, tile, true, worth_flattening)) return added_in_parts(place, tile, share);
    const double before = shapes_.area(pace_);
    gather(place, tile, false, std::numeric_limits<size_t>::max());
    return finish(shapes_.area(pace_) - before, share);
  }

  double added_in_parts(Place place, const Plot& plot, double share) {
    if (pace_.spent()) throw Overspent();
    const Area& tile = plot.area;
    if (tile.longer_side() <= 1) throw InputError("Thousands of edges pass through one database unit in this box.");
    const Xy middle{tile.x0 + std::ceil(tile.width() / 2), tile.y0 + std::ceil(tile.height() / 2)};
    const double x = 2 * tile.width() >= tile.height() ? middle.x : tile.x1;
    const double y = 2 * tile.height() >= tile.width() ? middle.y : tile.y1;
    double area = 0;
    for (const Area& part : {Area{tile.x0, tile.y0, x, y}, Area{x, tile.y0, tile.x1, y}, Area{tile.x0, y, x, tile.y1},
                             Area{x, y, tile.x1, tile.y1}}) {
      if (part.has_inside()) area += added_by_rest(place, {part, plot.block}, share * fraction_of(part, tile));
    }
    return area;
  }

  const Selection& whole_;
  Selection here_;
  const Layout& layout_;
  Pace& pace_;
  std::function<void(double)> advance_;
  Stamps stamps_;
  Cover shapes_;
  std::map<Place, std::vector<Block>> blocks_;
  std::map<std::tuple<Place, double, double, double, double>, double> known_;  ///< For the current layer.
};

Densities sampled_densities(const Selection& selection, const Area& box, const std::stop_token& stop) {
  constexpr uint32_t kMostSamples = 10'000;
  const Layout& layout = selection.index.layout;
  Pace pace(stop, kQuickSteps);
  std::mt19937_64 random;
  std::uniform_real_distribution<double> share;
  std::vector<uint32_t> hits(layout.layers.size());
  std::vector<uint32_t> last_hit(layout.layers.size());
  std::vector<Xy> outline;
  Densities densities;
  while (densities.samples < kMostSamples && !pace.spent()) {
    const uint32_t sample = ++densities.samples;
    const Xy at{box.x0 + box.width() * share(random), box.y0 + box.height() * share(random)};
    for_each_shape(selection, Area::at(at), pace, [&](InstancePath path, const Element& element, LayerIndex layer) {
      if (last_hit[layer] == sample) return;
      placed_outline(layout, path.back(), element, outline);
      pace.skim(outline.size());
      if (!encloses(outline, at)) return;
      last_hit[layer] = sample;
      ++hits[layer];
    });
  }
  for (const LayerIndex layer : selection.layers) {
    densities.areas_dbu2.push_back(box.width() * box.height() * hits[layer] / densities.samples);
  }
  return densities;
}

}  // namespace

Densities exact_densities(const Selection& selection, const Area& box, const std::function<void(double)>& progress,
                          const std::stop_token& stop) {
  const size_t count = selection.layers.size();
  Densities densities{std::vector<double>(count)};
  std::mutex mutex;
  double done = 0;
  const auto advance = [&](double share) {
    const std::scoped_lock lock(mutex);
    done += share / static_cast<double>(count);
    if (progress) progress(std::min(1.0, done));
  };
  std::atomic<size_t> next = 0;
  side_by_side(count, [&] {
    Pace pace(stop);
    Coverage coverage(selection, pace, advance);
    for (size_t i = next++; i < count; i = next++) densities.areas_dbu2[i] = coverage.area_of(selection.layers[i], box);
  });
  return densities;
}

Densities quick_densities(const Selection& selection, const Area& box, const std::stop_token& stop) {
  try {
    Pace pace(stop, kQuickSteps);
    Coverage coverage(selection, pace, {});
    Densities densities;
    for (const LayerIndex layer : selection.layers) densities.areas_dbu2.push_back(coverage.area_of(layer, box));
    return densities;
  } catch (const Overspent&) {
    return sampled_densities(selection, box, stop);
  }
}

}  // namespace diecast::query
