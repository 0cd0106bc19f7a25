#include "layout/diff/tile.h"

namespace diecast::diff {
namespace {

using boolean::Operation;
using boolean::Region;

/// The libraries take least time for each shape at about this many.
constexpr size_t kBooleanWeight = 256;
constexpr double kSmallestSide = 16;

size_t weight_of(const Figure& figure) {
  return 1 + figure.ring.size() / 4;
}

void add_to(Region& region, const Figure& figure) {
  if (figure.ring.empty()) {
    region.add(boolean::rect_of(figure.box));
  } else {
    region.add(figure.ring);
  }
}

Region minus(const Region& region, Region other, const Region& mask) {
  if (region.empty()) return {};
  other.add(mask);
  return other.empty() ? merged(region) : combine(region, Operation::kNot, other);
}

}  // namespace

Tile::Tile(const Area& core, double tolerance, const Area& limit)
    : core_(core),
      tolerance_(tolerance),
      margin_(tolerance == 0 ? 0 : std::ceil(2 * tolerance) + 1),
      limit_(limit),
      reach_(core.grown({margin_, margin_}).within(limit)) {}

bool Tile::add(Figure& figure, uint8_t sides) {
  if (!figure.cut_to(reach_)) return false;
  const auto [found, is_new] = by_key_.try_emplace(figure.key(), entries_.size());
  if (is_new) {
    entries_.push_back({figure, sides});
    weight_ += weight_of(figure);
  } else {
    entries_[found->second].sides |= sides;
  }
  return figure.ring.empty() && figure.text == nullptr && figure.box == reach_;
}

std::optional<std::array<Area, 2>> Tile::halves(const Area& part) const {
  const double smallest = std::max(kSmallestSide, 2 * margin_);
  if (part.longer_side() < smallest) return std::nullopt;
  const Xy middle{std::floor(part.centre().x), std::floor(part.centre().y)};
  Xy cut;  // How many figures each way would cut.
  for (const auto& [figure, sides] : entries_) {
    cut.x += figure.box.x0 < middle.x && middle.x < figure.box.x1 ? 1 : 0;
    cut.y += figure.box.y0 < middle.y && middle.y < figure.box.y1 ? 1 : 0;
  }
  bool at_x = part.width() >= part.height();
  const auto [across, along] = at_x ? std::pair(cut.x, cut.y) : std::pair(cut.y, cut.x);
  const bool mostly_wires = 4 * across > static_cast<double>(entries_.size()) && 2 * along < across;
  if (mostly_wires && entries_.size() > kBooleanWeight / 4 && part.shorter_side() >= smallest) at_x = !at_x;
  std::array result = {part, part};
  if (at_x) {
    result[0].x1 = result[1].x0 = middle.x;
  } else {
    result[0].y1 = result[1].y0 = middle.y;
  }
  return result;
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves a side of at most 2^32 units.
void Tile::solve(Findings& findings, query::Pace& pace) const {
  pace.step(weight_);
  Area part;
  for (const auto& [figure, sides] : entries_) {
    if (sides == kBoth || !figure.box.overlaps(core_)) continue;
    if (figure.text == nullptr) {
      part.add(rounded_outwards(figure.box).within(core_));
    } else {
      findings.labels.push_back({sides == 2, figure.text, {figure.box.x0, figure.box.y0}});
    }
  }
  if (part.empty()) return;
  const auto two = weight_ > kBooleanWeight ? halves(part) : std::nullopt;
  if (!two) return run_booleans(part, findings);
  Figure copy;
  for (const Area& half : *two) {
    Tile smaller(half, tolerance_, limit_);
    smaller.entries_.reserve(entries_.size() * 2 / 3);
    for (const Entry& entry : entries_) {
      // Only figures that are cut can become identical.
      if (smaller.reach_.holds(entry.figure.box)) {
        smaller.entries_.push_back(entry);
        smaller.weight_ += weight_of(entry.figure);
      } else if (entry.figure.box.overlaps(smaller.reach_)) {
        smaller.add(copy = entry.figure, entry.sides);
      }
    }
    smaller.solve(findings, pace);
  }
}

void Tile::run_booleans(const Area& part, Findings& findings) const {
  std::array<Region, 2> only;
  std::vector<Area> boxes;
  for (const auto& [figure, sides] : entries_) {
    if (sides == kBoth) continue;
    add_to(only[sides - 1], figure);
    boxes.push_back(figure.box);
  }
  // A figure that both sides have is no difference, but it hides one that lies under it.
  Region mask;
  for (const Entry& entry : entries_) {
    const auto beneath = [&](const Area& box) { return box.overlaps(entry.figure.box); };
    if (entry.sides == kBoth && (boxes.size() > kBooleanWeight || std::ranges::any_of(boxes, beneath))) {
      add_to(mask, entry.figure);
    }
  }
  Region added = minus(only[1], only[0], mask);
  Region removed = minus(only[0], only[1], mask);
  if (tolerance_ > 0 && !(added.empty() && removed.empty())) {
    Region either = added;
    either.add(removed);
    const Region wide = combine(without_slivers(either, tolerance_), Operation::kAnd, {{boolean::rect_of(part)}});
    added = combine(added, Operation::kAnd, wide);
    removed = combine(removed, Operation::kAnd, wide);
  }
  findings.added.add(added);
  findings.removed.add(removed);
}

}  // namespace diecast::diff
