#include "layout/markers/marker_map.h"

#include <tbb/parallel_invoke.h>

#include <cmath>
#include <map>

namespace diecast {
namespace {

using Span = MarkerMap::Span;
constexpr uint32_t kLinkBit = MarkerMap::Node::kLinkBit;
constexpr uint32_t kParallelEntries = 1 << 15;

struct Sortable {
  float x = 0;
  float y = 0;
  uint32_t entry = 0;
};

/// Halves each span at the median of its centres, along whichever side of `around` is longer.
void sort_span(std::vector<Sortable>& items, const Span& span, const query::Area& around) {
  if (span.is_leaf()) return;
  const bool wide = around.width() > around.height();
  const auto middle = items.begin() + span.high().first;
  const auto partition = [&](auto less) {
    std::nth_element(items.begin() + span.first, middle, items.begin() + span.end, less);
  };
  if (wide) {
    partition([](const Sortable& a, const Sortable& b) { return a.x < b.x; });
  } else {
    partition([](const Sortable& a, const Sortable& b) { return a.y < b.y; });
  }
  const auto sort_half = [&](const Span& half) {
    query::Area box;
    for (uint32_t at = half.first; at < half.end; ++at) box.add(query::Area::at({items[at].x, items[at].y}));
    sort_span(items, half, box);
  };
  if (span.end - span.first > kParallelEntries) {
    tbb::parallel_invoke([&] { sort_half(span.low()); }, [&] { sort_half(span.high()); });
  } else {
    sort_half(span.low());
    sort_half(span.high());
  }
}

template <class BoxOf>
query::Area bound_span(MarkerMap::Node& node, const Span& span, const BoxOf& box_of) {
  query::Area box;
  if (span.is_leaf()) {
    for (uint32_t at = span.first; at < span.end; ++at) box.add(box_of(node.entries[at]));
  } else {
    box = bound_span(node, span.high(), box_of);
    box.add(bound_span(node, span.low(), box_of));
  }
  return node.boxes[span.vertex] = box;
}

}  // namespace

uint64_t MarkerMap::link_bytes() const {
  constexpr uint64_t kBytesToShowOne = 64;
  uint64_t bytes = lattices.size() * sizeof(Repetition);
  for (const Node& node : nodes) bytes += node.links.size() * (sizeof(Link) + kBytesToShowOne);
  return bytes;
}

const Repetition& MarkerMap::lattice_of(const Link& link) const {
  static const Repetition kOnce;
  return link.lattice == kNone ? kOnce : lattices[link.lattice];
}

query::Affine MarkerMap::pose_of(const Link& link, uint64_t copy) const {
  const Step step = copy == 0 ? Step() : lattice_of(link).displacement(copy);
  return {matrices[link.matrix], {link.origin.x + (step.x * dbu_um), link.origin.y + (step.y * dbu_um)}};
}

query::Area MarkerMap::bounds_of_copies(const Link& link, uint64_t first_copy, uint64_t last_copy) const {
  const query::Area& child = nodes[link.child].boxes[0];
  query::Area box = pose_of(link, first_copy)(child);
  if (last_copy == first_copy) return box;
  const uint32_t columns = lattice_of(link).columns;
  const uint64_t across = (last_copy % columns) - (first_copy % columns);
  for (const uint64_t copy : {first_copy + across, last_copy - across, last_copy}) box.add(pose_of(link, copy)(child));
  return box;
}

void MarkerMap::complete(NodeIndex index, std::span<const MarkerIndex> markers) {
  Node& node = nodes[index];
  const auto box_of = [&](uint32_t entry) {
    if (entry < kLinkBit) return marker_boxes[entry];
    const Link& link = node.links[entry - kLinkBit];
    return nodes[link.child].boxes.empty() ? query::Area() : bounds_of_copies(link, 0, lattice_of(link).count() - 1);
  };
  std::vector<Sortable> items;
  items.reserve(markers.size() + node.links.size());
  query::Area around;
  const auto add = [&](uint32_t entry) {
    const query::Area box = box_of(entry);
    // Only a chain of absurd magnifications leads this far.
    if (!(std::abs(box.x0) + std::abs(box.y0) + std::abs(box.x1) + std::abs(box.y1) < 1e30)) return;
    around.add(box);
    items.push_back({static_cast<float>(box.centre().x), static_cast<float>(box.centre().y), entry});
  };
  for (const MarkerIndex marker : markers) add(marker);
  std::map<NodeIndex, double> copies;
  for (uint32_t link = 0; link < node.links.size(); ++link) {
    add(kLinkBit + link);
    copies[node.links[link].child] += static_cast<double>(lattice_of(node.links[link]).count());
  }
  node.children.assign(copies.begin(), copies.end());
  bottom_up_.push_back(index);
  if (items.empty()) return;

  node.entries.resize(items.size());
  sort_span(items, node.whole(), around);
  std::ranges::transform(items, node.entries.begin(), &Sortable::entry);
  Span last = node.whole();
  while (!last.is_leaf()) last = last.high();
  node.boxes.resize(last.vertex + 1);
  bound_span(node, node.whole(), box_of);
  node.first_count = std::exchange(vertex_count_, vertex_count_ + node.boxes.size());
}

std::optional<MarkerMap::NodeIndex> MarkerMap::find_top(const std::string& cell_name) const {
  const auto found = tops.find(cell_name);
  return found == tops.end() ? std::nullopt : std::optional(found->second);
}

MarkerCount MarkerMap::count_of(const Tally& tally, const Node& node, uint32_t entry) const {
  MarkerCount count;
  if (entry >= kLinkBit) {
    const Link& link = node.links[entry - kLinkBit];
    count.add(tally.counts[nodes[link.child].first_count], static_cast<double>(lattice_of(link).count()));
  } else if (tally.chosen.has(entry)) {
    count = {1, tally.waived.has(entry) ? 1.0 : 0.0};
  }
  return count;
}

MarkerCount MarkerMap::count_span(Tally& tally, const Node& node, const Span& span) const {
  MarkerCount count;
  if (!span.is_leaf()) {
    count = count_span(tally, node, span.low());
    count.add(count_span(tally, node, span.high()));
  } else if (node.links.empty()) {  // Most of the time goes here, and the bits are too random to branch on.
    uint32_t all = 0;
    uint32_t waived = 0;
    for (uint32_t at = span.first; at < span.end; ++at) {
      const auto chosen = static_cast<uint32_t>(tally.chosen.has(node.entries[at]));
      all += chosen;
      waived += chosen & static_cast<uint32_t>(tally.waived.has(node.entries[at]));
    }
    count = {static_cast<double>(all), static_cast<double>(waived)};
  } else {
    for (uint32_t at = span.first; at < span.end; ++at) count.add(count_of(tally, node, node.entries[at]));
  }
  return tally.counts[node.first_count + span.vertex] = count;
}

std::shared_ptr<const MarkerMap::Tally> MarkerMap::tally(const MarkerBits& chosen, const MarkerBits& waived) const {
  constexpr size_t kKeptTallies = 8;
  // Held throughout: after a change a whole room asks for the same tally at once.
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find_if(
      recent_tallies_, [&](const auto& recent) { return recent->chosen == chosen && recent->waived == waived; });
  if (known != recent_tallies_.end()) {
    recent_tallies_.splice(recent_tallies_.begin(), recent_tallies_, known);
    return recent_tallies_.front();
  }
  if (recent_tallies_.size() == kKeptTallies) recent_tallies_.pop_back();
  const auto made = std::make_shared<Tally>(chosen, waived, std::vector<MarkerCount>(vertex_count_));
  for (const NodeIndex index : bottom_up_) {
    if (!nodes[index].entries.empty()) count_span(*made, nodes[index], nodes[index].whole());
  }
  return recent_tallies_.emplace_front(made);
}

std::vector<bool> MarkerMap::below(std::span<const NodeIndex> from) const {
  std::vector<bool> reached(nodes.size());
  for (const NodeIndex top : from) reached[top] = true;
  for (auto index = bottom_up_.rbegin(); index != bottom_up_.rend(); ++index) {
    if (!reached[*index]) continue;
    for (const auto& [child, copies] : nodes[*index].children) reached[child] = true;
  }
  return reached;
}

MarkerMap::Place MarkerMap::place_of(uint32_t cell, NodeIndex top, uint64_t ordinal) const {
  std::vector<double> places(nodes.size());
  places[cell] = 1;
  for (const NodeIndex index : bottom_up_) {
    for (const auto& [child, copies] : nodes[index].children) {
      places[index] = std::min(places[index] + (places[child] * copies), MarkerCount::kMost);
    }
  }
  Place place{places[top]};
  if (place.count == 0) return place;
  // Whole numbers are exact only this far, and the descent below depends on that.
  double left = std::fmod(static_cast<double>(ordinal % (uint64_t{1} << 52)), place.count);
  for (NodeIndex at = top; at != cell;) {
    for (const Link& link : nodes[at].links) {
      const double within = places[link.child] * static_cast<double>(lattice_of(link).count());
      if (left >= within) {
        left -= within;
        continue;
      }
      place.pose = place.pose.after(pose_of(link, static_cast<uint64_t>(left / places[link.child])));
      left = std::fmod(left, places[link.child]);
      at = link.child;
      break;
    }
  }
  return place;
}

}  // namespace diecast
