#include "layout/diff/suspects.h"

namespace diecast::diff {
namespace {

constexpr size_t kSquares = 128;
constexpr size_t kMostBoxes = 2 * kSquares * kSquares;

/// Leaves one box for each square of a grid over them all.
void join_neighbours(Suspects::List& list) {
  const Area& all = list.all.box;
  const auto square = [](double way, double whole) { return static_cast<size_t>(way / whole * (kSquares - 1)); };
  std::vector<Suspect> joined(kSquares * kSquares);
  for (const Suspect& each : list.each) {
    joined[square(each.box.y0 - all.y0, all.height()) * kSquares + square(each.box.x0 - all.x0, all.width())].add(each);
  }
  std::erase_if(joined, [](const Suspect& suspect) { return suspect.box.empty(); });
  list.each = std::move(joined);
}

}  // namespace

std::vector<Suspect> suspects_within(const std::vector<Suspect>& suspects, const Area& limit) {
  std::vector<Suspect> inside;
  for (const auto& [box, figures] : suspects) {
    const Area part = box.within(limit);
    if (part.has_inside())
      inside.push_back({part, figures * part.width() / box.width() * part.height() / box.height()});
  }
  return inside;
}

Suspect sum_of(const std::vector<Suspect>& suspects) {
  Suspect all;
  for (const Suspect& suspect : suspects) all.add(suspect);
  return all;
}

void Suspects::add(Channel channel, const Findings& findings) {
  for (const boolean::Region* region : {&findings.added, &findings.removed}) {
    for (const Rect& rect : region->rects) add(channel, boolean::box_of(rect));
    for (const boolean::Polygon& polygon : region->polygons) add(channel, Area::around(polygon.hull));
  }
  for (const auto& [added, text, at] : findings.labels) add(channel, {at.x, at.y, at.x + 1, at.y + 1});
}

void Suspects::add(Channel channel, const Area& box, double figures) {
  if (!box.has_inside()) return;
  List& list = channels[channel];
  if (list.each.size() == kMostBoxes) join_neighbours(list);
  list.all.add(list.each.emplace_back(Suspect{rounded_outwards(box), figures}));
}

Suspects Suspects::joined() const {
  Suspects result;
  for (const auto& [channel, list] : channels) result.add(channel, list.all.box, list.all.figures);
  return result;
}

size_t Suspects::box_count() const {
  size_t count = 0;
  for (const auto& [channel, list] : channels) count += list.each.size();
  return count;
}

double Suspects::shape_count() const {
  double count = 0;
  for (const auto& [channel, list] : channels) count += is_for_labels(channel) ? 0 : list.all.figures;
  return count;
}

}  // namespace diecast::diff
