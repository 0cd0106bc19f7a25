#include "renderer/scene/cell_writer.h"

#include <tbb/parallel_for.h>

#include <utility>

#include "renderer/kernel/format.h"

namespace diecast {
namespace {

using namespace kernel;

/// A layer with this many rectangles in a cell gets a tree of its own, whose leaves need only one attribute.
constexpr size_t kOwnTreeRects = 512;

uint32_t shift_for(const Box& bounds) {
  if (bounds.empty()) return 0;
  const auto reach = static_cast<uint64_t>(std::max({-bounds.x0, -bounds.y0, bounds.x1, bounds.y1}));
  return std::bit_width(reach / kNarrowDbu);
}

Box placed_bounds(const Box& box, const Matrix& matrix, Offset origin) {
  constexpr double kMost = 0x1p61;
  Box bounds;
  for (const int64_t x : {box.x0, box.x1}) {
    for (const int64_t y : {box.y0, box.y1}) {
      const dvec2 corner = dvec2(matrix.xx, matrix.yx) * static_cast<double>(x) +
                           dvec2(matrix.xy, matrix.yy) * static_cast<double>(y) + dvec2(origin.x, origin.y);
      const dvec2 low = glm::floor(clamp(corner, -kMost, kMost));
      const dvec2 high = glm::ceil(clamp(corner, -kMost, kMost));
      bounds.add({static_cast<int64_t>(low.x), static_cast<int64_t>(low.y), static_cast<int64_t>(high.x),
                  static_cast<int64_t>(high.y)});
    }
  }
  return bounds;
}

Rect moved(const Rect& rect, Offset offset) {
  return {static_cast<int32_t>(rect.x0 + offset.x), static_cast<int32_t>(rect.y0 + offset.y),
          static_cast<int32_t>(rect.x1 + offset.x), static_cast<int32_t>(rect.y1 + offset.y)};
}

}  // namespace

std::optional<uint32_t> orientation_of(const Matrix& matrix) {
  const bool swap = matrix.xx == 0;
  const double along_u = swap ? matrix.xy : matrix.xx;
  const double along_v = swap ? matrix.yx : matrix.yy;
  if (std::abs(along_u) != 1 || (!swap && matrix.xy != 0)) return std::nullopt;
  return (swap ? kSwap : 0) | (along_u < 0 ? kNegateU : 0) | (along_v < 0 ? kNegateV : 0);
}

uint32_t CellWriter::attribute(LayerIndex layer) const {
  return layer | (scene_.layers[layer].bucket << kBucketShift);
}

void CellWriter::count_pieces(size_t count) {
  constexpr size_t kBatch = 1 << 16;
  uncounted_pieces_ += count;
  if (uncounted_pieces_ >= kBatch) scene_.add_pieces(std::exchange(uncounted_pieces_, 0));
}

void CellWriter::measure_pile() {
  if (piled_ == nullptr) {
    cell_.pile.shape_side_dbu = std::sqrt(std::max(cell_.area_dbu2 / std::max(cell_.shapes, 1.0), 1.0));
    return;
  }
  const Pile& below = piled_->pile;
  const Matrix& matrix = piled_matrix_;
  const dvec2 spread = glm::abs(dvec2(matrix.xx, matrix.yx)) * below.spread_dbu.x +
                       glm::abs(dvec2(matrix.xy, matrix.yy)) * below.spread_dbu.y +
                       dvec2(piled_origins_.width(), piled_origins_.height());
  cell_.pile = {
      below.copies * piled_copies_, {spread.x, spread.y}, below.shape_side_dbu * std::hypot(matrix.xx, matrix.xy)};
}

void CellWriter::count_shapes(uint32_t attr, size_t count) {
  const int bucket = std::countr_zero(bucket_bit_of(attr));
  cell_.flat_shapes[bucket] += static_cast<float>(count);
  cell_.own_shapes[bucket] += static_cast<float>(count);
  cell_.light_shapes += static_cast<double>(count);
}

void CellWriter::add(LayerIndex layer, std::span<const Rect> rects) {
  const uint32_t attr = attribute(layer);
  std::vector<RectPiece>& pieces = rects_[layer];
  count_pieces(rects.size());
  if (pieces.empty()) pieces.reserve(rects.size());
  for (const Rect& rect : rects) {
    pieces.push_back(piece_of(rect, attr));
    const Box box = box_of(rect);
    cell_.bounds.add(box);
    cell_.area_dbu2 += std::max(1.0, static_cast<double>(box.x1 - box.x0) * static_cast<double>(box.y1 - box.y0));
  }
}

void CellWriter::add(const Pieces& pieces, Offset offset) {
  if (pieces.count() == 0) return;
  count_pieces(pieces.count());
  const Box& box = pieces.bounds;
  cell_.bounds.add({box.x0 + offset.x, box.y0 + offset.y, box.x1 + offset.x, box.y1 + offset.y});
  cell_.area_dbu2 += std::max(1.0, pieces.area_dbu2);
  if (!pieces.rects.empty()) {
    std::vector<RectPiece>& rects = rects_[layer_of(pieces.rects[0].attr)];
    for (const RectPiece& piece : pieces.rects) {
      ((piece.attr & kOutlineOnly) != 0 ? outline_rects_ : rects).push_back({moved(piece.rect, offset), piece.attr});
    }
  }
  for (TrapezoidPiece piece : pieces.trapezoids) {
    piece.rect = moved(piece.rect, offset);
    for (int32_t& x : piece.x) x = static_cast<int32_t>(x + offset.x);
    trapezoids_[piece.x[3] > piece.x[0] ? 1 : 0].push_back(piece);
  }
  if (!pieces.trapezoids.empty()) count_shapes(pieces.trapezoids[0].attr, pieces.trapezoids.size());
}

PlacementLink CellWriter::place(uint32_t number, const Matrix& matrix, Offset origin) {
  SceneCell& child = scene_.cells[number];
  if (child.bounds.empty()) return {};
  const std::atomic_ref uses(child.uses);
  if (uses < 2) ++uses;

  TreeLink link{placed_bounds(child.bounds, matrix, origin), child.layers};
  const double scale_squared = matrix.xx * matrix.xx + matrix.xy * matrix.xy;
  const std::optional<uint32_t> orientation = orientation_of(matrix);
  if (orientation && shift_for(child.bounds) == 0 && std::in_range<int32_t>(origin.x) &&
      std::in_range<int32_t>(origin.y)) {
    link.address = scene_.arena.allocate(kPlacementOrigin + 2);
    link.info = kPlacement | (*orientation << kOrientationShift) | (child.largest << kSizeShift);
    scene_.arena.put(link.address + kPlacementOrigin, ivec2(origin.x, origin.y));
  } else {
    const Affine affine{
        matrix.xx, matrix.xy, matrix.yx, matrix.yy, static_cast<double>(origin.x), static_cast<double>(origin.y)};
    const float largest_dbu = size_of_class(child.largest + 1) * static_cast<float>(std::sqrt(scale_squared));
    link.address = scene_.arena.allocate(kPlacementOrigin + sizeof affine / sizeof(uint32_t));
    link.info = kFreePlacement | (size_class(largest_dbu) << kSizeShift);
    scene_.arena.put(link.address + kPlacementOrigin, affine);
  }
  scene_.arena.put(link.address + kPlacementCell, child.address);
  link.stack_need = child.stack_need;
  if (child.heavy()) link.entries = 2;

  cell_.count_placed(child, {link.address, link.info});
  cell_.bounds.add(link.box);
  cell_.area_dbu2 += child.area_dbu2 * scale_squared;
  cell_.height = std::max(cell_.height, child.height + 1);
  cell_.levels = std::max(cell_.levels, child.levels + (child.block ? 0 : 1));
  placements_.push_back(link);
  if (children_.insert(number).second) cell_.children.push_back(number);
  count_pieces(1);

  if (piled_ == nullptr || child.shapes > piled_->shapes) {
    piled_ = &child;
    piled_copies_ = 0;
    piled_origins_ = {};
  }
  if (piled_ == &child) {
    ++piled_copies_;
    piled_origins_.add({origin.x, origin.y, origin.x, origin.y});
    piled_matrix_ = matrix;
  }
  return {link.address, link.info};
}

TreeLink CellWriter::write_trees(uint32_t shift) {
  std::vector<std::vector<RectPiece>> rect_groups(1);
  for (auto& [layer, rects] : rects_) {
    count_shapes(attribute(layer), rects.size());
    if (rects.size() >= kOwnTreeRects) {
      rect_groups.push_back(std::move(rects));
    } else {
      rect_groups[0].insert(rect_groups[0].end(), rects.begin(), rects.end());
    }
  }
  // From afar only the thickest shapes have outlines, and up close they are what a small window meets most.
  constexpr uint32_t kThickClasses = 8;
  std::vector<RectPiece>& pooled = rect_groups[0];
  if (pooled.size() > 2 * kFan) {
    const uint32_t largest = size_of(*std::ranges::max_element(pooled, {}, size_of));
    const auto thick = std::ranges::partition(
        pooled, [&](const RectPiece& piece) { return size_of(piece) + 2 * kThickClasses < largest; });
    std::vector<RectPiece> group(thick.begin(), thick.end());
    pooled.erase(thick.begin(), thick.end());
    rect_groups.push_back(std::move(group));
  }
  rect_groups.push_back(std::move(outline_rects_));
  const TreeWriter trees(scene_.arena, shift);
  std::vector<std::vector<TreeLink>> groups(rect_groups.size() + trapezoids_.size() + 1);
  tbb::parallel_for(size_t{0}, groups.size(), [&](size_t group) {
    if (group < rect_groups.size()) {
      groups[group] = trees.over(rect_groups[group]);
      rect_groups[group] = std::vector<RectPiece>();
    } else if (group + 1 < groups.size()) {
      groups[group] = trees.over(trapezoids_[group - rect_groups.size()]);
    } else {
      groups[group] = trees.over(placements_);
    }
  });
  return trees.root(std::move(groups));
}

void CellWriter::write(uint32_t number) {
  const uint32_t shift = shift_for(cell_.bounds);
  const TreeLink root = write_trees(shift);
  cell_.layers = root.layers;
  cell_.shapes = cell_.shapes_in(cell_.layers);
  measure_pile();
  scene_.add_pieces(uncounted_pieces_);
  cell_.largest = root.info >> kSizeShift;
  cell_.stack_need = root.stack_need;
  if (cell_.heavy()) {
    // Each level of a pyramid leaves up to three pages waiting.
    cell_.stack_need += 3 * std::bit_width(static_cast<uint64_t>(cell_.bounds.width() | cell_.bounds.height())) + 2;
  }
  cell_.address = scene_.arena.allocate(kCellWords);
  uint32_t* words = scene_.arena.at(cell_.address);
  words[kCellRoot] = root.address;
  words[kCellRootInfo] = root.info;
  words[kCellShift] = shift;
  words[kCellNumber] = number;
  scene_.cells[number] = std::move(cell_);
}

uint32_t CellWriter::write_block() {
  const auto slot = scene_.cells.grow_by(1);
  const auto number = static_cast<uint32_t>(slot - scene_.cells.begin());
  cell_.block = true;
  write(number);
  return number;
}

}  // namespace diecast
