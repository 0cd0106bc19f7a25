#include "layout/diff/matcher.h"

#include "layout/diff/flat_xor.h"
#include "layout/diff/sift.h"

namespace diecast::diff {
namespace {

constexpr size_t kMostKnownBoxes = 2'000'000;
constexpr double kMostCopiedBoxes = 20'000'000;  ///< Into one cell.
constexpr double kMostCopiedAtOnce = 100'000;
/// Past these, the differences of two cells are left for the top cell to find.
constexpr uint64_t kMostLocalPieces = 20'000;
constexpr uint64_t kMostLocalFigures = 100'000'000;
/// A cell that is placed once gains no time by being compared on its own, but learns whether it has truly changed.
constexpr double kMostFiguresOfOneCopy = 1000;

}  // namespace

Suspects Matcher::suspects_of(const std::array<Posed, 2>& cells, const Area& focus) {
  Residue residue(grid_, digests, cells, focus, pace_);
  Suspects suspects = own_suspects(residue, focus);
  add_pairs(residue, suspects);
  return suspects;
}

Suspects Matcher::own_suspects(Residue& residue, const Area& focus) {
  Suspects suspects = std::move(residue.unresolved);
  sift_figures(grid_, digests, residue, focus, suspects, pace_);
  return suspects;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the hierarchy, which the readers limit.
void Matcher::add_pairs(const Residue& residue, Suspects& suspects) {
  double budget = kMostCopiedBoxes;
  for (const auto& [copies, in_b] : residue.pairs) {
    const Affine first = residue.pose_of(copies, 0);
    const Suspects& inner = suspects_of_pair(residue.child_of(copies), in_b);
    const uint64_t count = residue.count_of(copies);
    for (const auto& [channel, list] : inner.channels) {
      const double boxes = static_cast<double>(count) * static_cast<double>(list.each.size());
      if (boxes > std::min(budget, kMostCopiedAtOnce)) {
        suspects.add(channel, residue.swept(copies, first(list.all.box)).grown({2, 2}),
                     list.all.figures * static_cast<double>(count));
        pace_.step();
        continue;
      }
      budget -= boxes;
      for (uint64_t n = 0; n < count; ++n) {
        const Affine pose = residue.pose_of(copies, n);
        pace_.step(list.each.size());
        for (const auto& [box, figures] : list.each) suspects.add(channel, pose(box).grown({2, 2}), figures);
      }
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion)
const Suspects& Matcher::suspects_of_pair(CellIndex a, CellIndex b) {
  if (const Versions* versions = find(a, b)) return versions->suspects;
  Residue residue(grid_, digests, {Posed{a}, Posed{b}}, kEverywhere, pace_);
  Suspects suspects = own_suspects(residue, kEverywhere);
  if (digests[0][a].copies > 1 || suspects.shape_count() <= kMostFiguresOfOneCopy) suspects = refined(a, b, suspects);
  const bool own_are_equal = suspects.channels.empty();
  add_pairs(residue, suspects);
  if (known_boxes_ + suspects.box_count() > kMostKnownBoxes) suspects = suspects.joined();
  known_boxes_ += suspects.box_count();
  return (known_[{a, b}] = {std::move(suspects), own_are_equal}).suspects;
}

/// The boxes of their true differences. Nothing is left of a cell that was only cut into other polygons.
Suspects Matcher::refined(CellIndex a, CellIndex b, const Suspects& suspects) const {
  if (suspects.shape_count() > kMostLocalFigures) return suspects;
  const FlatJob job{.grid = grid_,
                    .cells = {Posed{a}, Posed{b}},
                    .max_pieces = kMostLocalPieces,
                    .max_figures = kMostLocalFigures,
                    .stop = pace_.stop()};
  Suspects result;
  for (const bool labels : {false, true}) {
    const FlatResult found = (labels ? compare_labels : compare_shapes)(job, suspects);
    if (found.outcome == Outcome::kComplete) {
      for (const auto& [channel, findings] : found.channels) result.add(channel, findings);
      continue;
    }
    for (const auto& entry : suspects.channels) {
      if (is_for_labels(entry.first) == labels) result.channels.insert(entry);
    }
  }
  return result;
}

const Matcher::Versions* Matcher::find(CellIndex a, CellIndex b) const {
  const auto found = known_.find({a, b});
  return found == known_.end() ? nullptr : &found->second;
}

}  // namespace diecast::diff
