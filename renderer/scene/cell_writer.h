#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>

#include "renderer/scene/scene.h"
#include "renderer/scene/tree.h"

namespace diecast {

/// A displacement in database units.
struct Offset {
  int64_t x = 0;
  int64_t y = 0;
};

/// The orientation (see kernel/format.glsl) of a matrix that only turns by quarters and mirrors.
std::optional<uint32_t> orientation_of(const Matrix& matrix);

/// Collects what one cell of the scene holds, then writes it. Different cells may be written at the same time.
class CellWriter {
public:
  explicit CellWriter(Scene& scene) : scene_(scene) {}

  /// The attribute of a plain rectangle on `layer`.
  [[nodiscard]] uint32_t attribute(LayerIndex layer) const;

  void add(LayerIndex layer, std::span<const Rect> rects);

  /// The moved pieces must fit 32 bits.
  void add(const Pieces& pieces, Offset offset);

  /// Cell `number` of the scene must be written already.
  PlacementLink place(uint32_t number, const Matrix& matrix, Offset origin);

  /// Writes the cell as `number` of the scene.
  void write(uint32_t number);

  /// Writes the cell after all others, and returns its number.
  uint32_t write_block();

private:
  void count_pieces(size_t count);
  void measure_pile();
  void count_shapes(uint32_t attr, size_t count);
  [[nodiscard]] TreeLink write_trees(uint32_t shift);

  Scene& scene_;
  SceneCell cell_;
  std::map<LayerIndex, std::vector<RectPiece>> rects_;
  std::vector<RectPiece> outline_rects_;                   ///< Apart, so that a walk for fills never meets them.
  std::array<std::vector<TrapezoidPiece>, 2> trapezoids_;  ///< Falling and rising, whose boxes look alike.
  std::vector<TreeLink> placements_;
  boost::unordered_flat_set<uint32_t> children_;
  uint64_t uncounted_pieces_ = 0;
  const SceneCell* piled_ = nullptr;  ///< The placed cell with the most shapes.
  double piled_copies_ = 0;
  Box piled_origins_;
  Matrix piled_matrix_;
};

}  // namespace diecast
