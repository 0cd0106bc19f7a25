#include "renderer/scene/scene.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <set>
#include <tuple>

#include "layout/text.h"
#include "renderer/kernel/format.h"
#include "renderer/scene/error.h"
#include "renderer/scene/layers.h"
#include "renderer/scene/repeats.h"
#include "renderer/scene/samples.h"

namespace diecast {
namespace {

/// No pyramid helps with shapes that are piled up: zoomed in on the pile, each has to be drawn. A file that stores
/// every shape of its pile has paid for it; one that multiplies a few is refused.
constexpr double kMaxPile = 1 << 16;
constexpr double kPileShapesAllowed = 1 << 24;

/// What arrays and curves may make of a file's elements, in pieces.
constexpr uint64_t kFreePieces = 1 << 22;
constexpr uint64_t kPiecesPerElement = 1024;
/// The least that one takes in the scene.
constexpr uint64_t kBytesPerPiece = 8;

/// Stacks are sized at load, so they leave room for annexes: for a deep one, and for the cell that joins them to a
/// chip.
constexpr uint32_t kAnnexStack = 384;
constexpr uint32_t kJoiningStack = 256;

/// A layout, and where its cells and layers stand among the scene's.
struct Source {
  const Layout& layout;
  std::vector<Matrix> matrices;
  uint32_t first_cell;
  LayerIndex first_layer;
};

/// The shapes and placements of one cell that share a repetition.
struct Repeated {
  std::vector<const Shape*> shapes;
  std::vector<const Placement*> placements;
};

/// Turns one cell of the layout into one cell of the scene, and blocks for its arrays.
class CellConverter {
public:
  CellConverter(Scene& scene, const Source& source, CellIndex index)
      : scene_(scene), source_(source), cell_(source.layout.cells[index]), index_(index), writer_(scene) {}

  void convert() {
    constexpr uint32_t kLongOutline = 64;
    std::vector<const Shape*> long_shapes;
    std::map<RepetitionIndex, Repeated> repeated;
    for (const LayerRects& rects : cell_.rects) writer_.add(source_.first_layer + rects.layer, rects.rects);
    for (const Shape& shape : cell_.shapes) {
      if (shape.repetition != kNone) {
        repeated[shape.repetition].shapes.push_back(&shape);
      } else if (shape.point_count >= kLongOutline) {
        long_shapes.push_back(&shape);
      } else {
        writer_.add(cut(shape), {});
      }
    }
    add_side_by_side(long_shapes);
    for (const Placement& placement : cell_.placements) {
      if (is_double(placement)) continue;
      if (placement.repetition == kNone) {
        writer_.place(number_of(placement.cell), source_.matrices[placement.transform],
                      {placement.origin.x, placement.origin.y});
      } else {
        repeated[placement.repetition].placements.push_back(&placement);
      }
    }
    for (const auto& [repetition, elements] : repeated) add(elements, cell_.repetitions[repetition]);
    writer_.write(number_of(index_));
    check_overdraw();
  }

private:
  [[nodiscard]] uint32_t number_of(CellIndex cell) const { return source_.first_cell + cell; }
  [[nodiscard]] uint32_t attribute_of(const Shape& shape) const {
    return writer_.attribute(source_.first_layer + shape.layer);
  }

  const Pieces& cut(const Shape& shape) {
    cut_shape(cell_, shape, attribute_of(shape), pieces_);
    return pieces_;
  }

  /// Cuts curves on all cores, a batch at a time so that their pieces are not held twice.
  void add_side_by_side(std::span<const Shape* const> shapes) {
    std::vector<Pieces> batch(std::min<size_t>(shapes.size(), 256));
    for (size_t first = 0; first < shapes.size(); first += batch.size()) {
      const size_t count = std::min(batch.size(), shapes.size() - first);
      tbb::parallel_for(size_t{0}, count, [&](size_t index) {
        const Shape& shape = *shapes[first + index];
        cut_shape(cell_, shape, attribute_of(shape), batch[index]);
      });
      for (size_t index = 0; index < count; ++index) writer_.add(batch[index], {});
    }
  }

  /// A macro or an array that lies exactly on an earlier one adds nothing to the picture, but would keep both from
  /// using their pyramids.
  bool is_double(const Placement& placement) {
    if (placement.repetition == kNone && !scene_.cells[number_of(placement.cell)].heavy()) return false;
    const auto key =
        std::tuple(placement.cell, placement.origin.x, placement.origin.y, placement.transform, placement.repetition);
    return !costly_placements_.insert(key).second;
  }

  template <class Visit>
  void for_each_element(const Repeated& elements, const Visit& visit) {
    for (const Shape* shape : elements.shapes) {
      const Pieces& pieces = cut(*shape);
      const auto add = [&pieces](CellWriter& writer, Offset offset) { writer.add(pieces, offset); };
      if (pieces.count() != 0) visit(Element{add, pieces.rects.size() + 4 * pieces.trapezoids.size(), pieces.bounds});
    }
    for (const Placement* placement : elements.placements) {
      visit(placing(number_of(placement->cell), source_.matrices[placement->transform],
                    {placement->origin.x, placement->origin.y}));
    }
  }

  void add(const Repeated& elements, const Repetition& repetition) {
    // A long list of offsets costs the file nothing to use again, so it must not be written out for every user.
    constexpr size_t kLongList = 64;
    const uint64_t weight = elements.shapes.size() + kPlacementWeight * elements.placements.size();
    if (repetition.offsets.size() < kLongList || worth_listing(repetition, weight / 2)) {
      for_each_element(elements, [&](const Element& element) { add_repeated(scene_, writer_, element, repetition); });
      return;
    }
    CellWriter block(scene_);
    for_each_element(elements, [&](const Element& element) { element.add(block, {}); });
    add_repeated(scene_, writer_, placing(block.write_block()), repetition);
  }

  void check_overdraw() const {
    const SceneCell& written = scene_.cells[number_of(index_)];
    const double area_dbu2 =
        static_cast<double>(written.bounds.width() + 1) * static_cast<double>(written.bounds.height() + 1);
    const double depth = std::max(written.area_dbu2 / area_dbu2, written.pile.depth());
    if (depth > kMaxPile && written.shapes > kPileShapesAllowed) {
      throw SceneError(fmt::format("cell \"{}\" piles its shapes {:.3g} deep; at most {:.0f} can be drawn",
                                   displayable(cell_.name), depth, kMaxPile));
    }
  }

  Scene& scene_;
  const Source& source_;
  const Cell& cell_;
  CellIndex index_;
  CellWriter writer_;
  Pieces pieces_;
  std::set<std::tuple<CellIndex, int32_t, int32_t, TransformIndex, RepetitionIndex>> costly_placements_;
};

/// The cells by how many levels lie below them. Those of one level can be converted together.
std::vector<std::vector<CellIndex>> by_height(const Layout& layout) {
  std::vector<std::vector<CellIndex>> levels;
  for (const CellIndex cell : layout.bottom_up) {
    if (layout.cells[cell].levels_below == levels.size()) levels.emplace_back();
    levels[layout.cells[cell].levels_below].push_back(cell);
  }
  return levels;
}

size_t element_count(const Cell& cell) {
  size_t count = 1 + cell.shapes.size() + cell.placements.size();
  for (const LayerRects& rects : cell.rects) count += rects.rects.size();
  return count;
}

}  // namespace

Scene::Scene(const Layout& layout, uint64_t limit_bytes, const Progress& progress)
    : arena(limit_bytes), dbu_um(layout.dbu_um), layers(survey_layers(layout)) {
  write_sample_tables(arena);
  add_cells(layout, 0, progress);
  stack_need = kAnnexStack;
  for (const SceneCell& cell : cells) stack_need = std::max(stack_need, cell.stack_need);
  stack_need += kJoiningStack;
  geometry_bytes = arena.size_bytes();
}

Scene::Scene(Scene* whole)
    : arena(&whole->arena),
      dbu_um(whole->dbu_um),
      layers(whole->layers),
      geometry_bytes(whole->geometry_bytes),
      stack_need(whole->stack_need) {}

uint32_t Scene::add_cells(const Layout& layout, LayerIndex first_layer, const Progress& progress) {
  Source source{layout, std::vector<Matrix>(layout.transforms.size()), static_cast<uint32_t>(cells.size()),
                first_layer};
  std::ranges::transform(layout.transforms, source.matrices.begin(), matrix_of);
  cells.grow_by(layout.cells.size());
  size_t total = 0;
  for (const Cell& cell : layout.cells) total += element_count(cell);
  max_pieces += kFreePieces + kPiecesPerElement * total;
  for (const Cell& cell : layout.cells) {
    max_pieces += kPiecesPerElement * cell.points.size();
    for (const Repetition& repetition : cell.repetitions) max_pieces += kPiecesPerElement * repetition.offsets.size();
  }
  std::atomic<size_t> done = 0;
  for (const std::vector<CellIndex>& level : by_height(layout)) {
    const auto convert = [&](size_t index) {
      CellConverter(*this, source, level[index]).convert();
      const size_t count = done += element_count(layout.cells[level[index]]);
      if (progress) progress("Indexing", static_cast<double>(count) / static_cast<double>(total));
    };
    tbb::parallel_for(size_t{0}, level.size(), convert, tbb::simple_partitioner());
  }
  return source.first_cell;
}

void SceneCell::count_placed(const SceneCell& child, PlacementLink placement) {
  constexpr float kMostShapes = 1e30F;
  for (size_t bucket = 0; bucket < flat_shapes.size(); ++bucket) {
    flat_shapes[bucket] = std::min(flat_shapes[bucket] + child.flat_shapes[bucket], kMostShapes);
  }
  if (child.heavy()) {
    heavy_placements.push_back(placement);
  } else {
    light_shapes += child.light_shapes;
  }
}

bool Scene::has_pyramid(const SceneCell& cell) const {
  return arena.at(cell.address)[kernel::kCellPyramid] != 0;
}

void Scene::add_pieces(uint64_t count) {
  const uint64_t pieces = stored_pieces += count;
  if (pieces > max_pieces) {
    throw SceneError(
        fmt::format("its arrays and curves make more than {} pieces to draw, the most for a layout of "
                    "this size",
                    max_pieces));
  }
  arena.check_room(pieces * kBytesPerPiece);
}

uint32_t Scene::number_of(const SceneCell& cell) const {
  return arena.at(cell.address)[kernel::kCellNumber];
}

const SceneCell& Scene::cell_of(PlacementLink placement) const {
  return cells[arena.at(arena.at(placement.address)[kernel::kPlacementCell])[kernel::kCellNumber]];
}

}  // namespace diecast
