#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <unordered_map>

#include "layout/trace/cutter.h"
#include "layout/trace/tracer.h"

namespace diecast::trace {

/// One copy of a drawn shape, as a part of one conductor.
struct PlacedShape {
  PieceId first = 0;
  uint32_t count = 0;
  uint32_t outline = kNone;  ///< Into `Pieces::outlines`, if it has several pieces and no mask has cut it.
  const Carrier* carrier = nullptr;
};

/// The pieces of conductor that one trace has come across, in the top cell. Each shape is cut up once, when it is first
/// found near something, so the cost follows the net and not the chip.
class Pieces {
public:
  /// Takes one of the pieces that were asked about, and one that touches it.
  using Touching = std::function<void(PieceId, PieceId other)>;

  /// Nothing outside `window` exists for it.
  Pieces(const Plan& trace_plan, TraceOptions options, const Area& window = query::kEverywhere);

  [[nodiscard]] size_t size() const { return trapezoids.size(); }
  [[nodiscard]] const Trapezoid& operator[](PieceId piece) const { return trapezoids[piece]; }
  [[nodiscard]] const PlacedShape& shape_of(PieceId piece) const { return shapes_[owners_[piece]]; }
  [[nodiscard]] uint32_t conductor_of(PieceId piece) const { return shape_of(piece).carrier->conductor; }

  /// The limit has been reached, so the answers below may have left something out.
  [[nodiscard]] bool exhausted() const { return full_ || cutter_.gave_up; }

  /// The pieces of a conductor that touch a box.
  std::vector<PieceId> within(const Area& box, uint32_t conductor);
  /// Reports each piece of these conductors that touches one of `group`, once. It leaves out the group's own shape,
  /// of which all in the group must be part.
  void for_each_neighbour(std::span<const PieceId> group, std::span<const uint32_t> conductors, const Touching& report);
  /// Reports the pieces of the same shape that touch it, itself among them.
  void for_each_sibling(PieceId piece, const Touching& report);

  const Plan& plan;
  query::Pace pace;
  Trapezoids trapezoids;
  std::vector<std::vector<Xy>> outlines;

private:
  /// 128 bits of hash: two shapes of a billion have the same with a chance of 1e-21.
  using Key = std::pair<size_t, size_t>;
  struct KeyHash {
    size_t operator()(const Key& key) const { return key.first; }
  };

  void search(const Patch& patch, Xy focus, std::span<const uint32_t> conductors, uint32_t own_shape,
              const Touching& report);
  /// `kNone` if it plainly does not touch the patch.
  uint32_t load(const query::Instance& holder, const query::Element& element, const Carrier& carrier,
                const Patch& patch, Xy focus);
  const Patch& patch_of(uint32_t shape);

  TraceOptions options_;
  Area window_;
  Cutter cutter_;
  query::Selection selection_;
  std::vector<const Carrier*> sought_;
  std::deque<PlacedShape> shapes_;
  std::deque<uint32_t> owners_;  ///< For each piece, into `shapes_`.
  boost::unordered_flat_map<Key, uint32_t, KeyHash> known_;
  std::unordered_map<uint32_t, Patch> patches_;  ///< Of shapes with many pieces.
  std::vector<Xy> outline_;
  bool full_ = false;
};

}  // namespace diecast::trace
