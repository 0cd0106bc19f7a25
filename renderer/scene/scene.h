#pragma once

#include <tbb/concurrent_vector.h>

#include <array>
#include <bit>
#include <vector>

#include "layout/model.h"
#include "layout/progress.h"
#include "renderer/scene/arena.h"

namespace diecast {

/// A cell with at least this many shapes, flattened, may get a pyramid.
constexpr double kHeavyShapes = 4096;

/// A placement, named as a node names it.
struct PlacementLink {
  uint32_t address = 0;
  uint32_t info = 0;
};

/// How the most repeated cell below a cell is spread: a measure of how deep shapes can lie on one point.
struct Pile {
  double copies = 1;
  Step spread_dbu;  ///< Of the copies' origins.
  double shape_side_dbu = 1;

  [[nodiscard]] double depth() const {
    return copies * shape_side_dbu / (spread_dbu.x + shape_side_dbu) * shape_side_dbu / (spread_dbu.y + shape_side_dbu);
  }
};

/// What the host knows about a cell of the scene, which is a cell of the layout or a block of an array.
struct SceneCell {
  uint32_t address = 0;
  Box bounds;
  uint32_t layers = 0;   ///< A bit for each bucket.
  uint32_t largest = 0;  ///< The size class of its thickest shape.
  bool block = false;
  uint32_t pruned_from = kNone;  ///< The number of the cell of which it is a part.
  uint32_t height = 0;           ///< Levels of cells below it.
  uint32_t levels = 0;           ///< The same without blocks, as the layout counts them.
  uint32_t stack_need = 0;       ///< The most entries that walking it depth first can add to a stack.
  uint32_t uses = 0;             ///< How many placements name it, counted up to two.
  double area_dbu2 = 0;          ///< Of all its shapes, overlapping or not.
  double shapes = 0;             ///< Flattened.
  Pile pile;
  std::array<float, 32> flat_shapes{};  ///< By bucket.
  std::array<float, 32> own_shapes{};   ///< The same without its placements.
  double light_shapes = 0;              ///< Flattened, leaving out the heavy placements.
  std::vector<PlacementLink> heavy_placements;
  std::vector<uint32_t> children;  ///< The numbers of the cells that it places, each once. None in a pruned cell.

  /// Counts the shapes of `child`, which `placement` places.
  void count_placed(const SceneCell& child, PlacementLink placement);

  [[nodiscard]] double shapes_in(uint32_t buckets) const {
    double sum = 0;
    for (uint32_t left = buckets & layers; left != 0; left &= left - 1) sum += flat_shapes[std::countr_zero(left)];
    return sum;
  }
  [[nodiscard]] bool heavy() const { return shapes >= kHeavyShapes; }
};

struct SceneLayer {
  std::pair<uint32_t, uint32_t> numbers;  ///< Layer and datatype.
  uint32_t bucket = 0;
  float typical_size_dbu = 0;    ///< The geometric mean of its shapes' thicknesses.
  float typical_length_dbu = 0;  ///< The same of their longer sides.
  uint64_t flat_shapes = 0;      ///< Below the layout's first top cell.
  PlacementLink holder;          ///< In a scene with annexes, the placement of the annex or chip that has the layer.
};

/// A layout in the form that the kernel walks (see kernel/format.glsl). Immutable once baked.
struct Scene {
  /// Builds the geometry, on all cores, without pyramids. Throws `InputError` past a limit.
  Scene(const Layout& layout, uint64_t limit_bytes, const Progress& progress);

  /// Starts with the layers of `whole`, which must outlive it, and no cells. It lies in a loan of that arena.
  explicit Scene(Scene* whole);

  /// Puts the cells of `layout` after those that it has, and returns the number of the first. The layout's layers must
  /// stand in `layers` from `first_layer` on. Throws `InputError` past a limit.
  uint32_t add_cells(const Layout& layout, LayerIndex first_layer, const Progress& progress);

  Arena arena;
  double dbu_um;
  std::vector<SceneLayer> layers;           ///< By `LayerIndex`.
  tbb::concurrent_vector<SceneCell> cells;  ///< By `CellIndex`, then the blocks of arrays.
  size_t borrowed_cells = 0;                ///< The first so many belong to another scene, and are never written.
  uint64_t geometry_bytes = 0;              ///< Without pyramids.
  uint32_t stack_need = 0;                  ///< The entries that a walk may hold, with annexes too, one at a time.
  std::atomic<uint64_t> stored_pieces = 0;  ///< Rectangles, trapezoids and placements.

  /// Counts pieces before they are written. Throws `InputError` if arrays have made too many of them.
  void add_pieces(uint64_t count);
  uint64_t max_pieces = 0;

  [[nodiscard]] const SceneCell& cell_of(PlacementLink placement) const;
  [[nodiscard]] bool has_pyramid(const SceneCell& cell) const;
  [[nodiscard]] uint32_t number_of(const SceneCell& cell) const;
};

}  // namespace diecast
