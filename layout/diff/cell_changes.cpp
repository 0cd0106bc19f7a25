#include "layout/diff/cell_changes.h"

#include <set>

namespace diecast::diff {
namespace {

using Kind = CellChange::Kind;

bool in_use(const Digest& digest) {
  return digest.copies > 0 && !digest.bounds.empty();
}

/// For each cell of each side that is in use, its version on the other side, or `kNone`.
std::array<std::vector<CellIndex>, 2> find_versions(const Matcher& matcher, Tops tops) {
  const Digests& digests = matcher.digests;
  std::array versions = {std::vector<CellIndex>(digests[0].size(), kNone),
                         std::vector<CellIndex>(digests[1].size(), kNone)};
  const auto join = [&](CellIndex a, CellIndex b) {
    if (versions[0][a] != kNone || versions[1][b] != kNone) return;
    versions[0][a] = b;
    versions[1][b] = a;
  };
  join(tops.a, tops.b);
  for (CellIndex a = 0; a < digests[0].size(); ++a) {
    const CellIndex b = digests[0][a].namesake;
    if (b != kNone && digests[0][a].copies > 0 && digests[1][b].copies > 0) join(a, b);
  }
  std::multimap<uint64_t, CellIndex> by_content;
  for (CellIndex a = 0; a < digests[0].size(); ++a) {
    if (versions[0][a] == kNone && in_use(digests[0][a])) by_content.emplace(digests[0][a].content, a);
  }
  for (CellIndex b = 0; b < digests[1].size(); ++b) {
    if (versions[1][b] != kNone || !in_use(digests[1][b])) continue;
    const auto found = by_content.lower_bound(digests[1][b].content);
    if (found == by_content.end() || found->first != digests[1][b].content) continue;
    join(found->second, b);
    by_content.erase(found);
  }
  // What is left may have been renamed and edited, or renamed and saved by a tool that cuts shapes in another way.
  for (const bool only_equal : {true, false}) {
    for (const auto& [cells, known] : matcher.known()) {
      const auto [a, b] = cells;
      if (only_equal ? known.own_are_equal : digests[0][a].copies == digests[1][b].copies) join(a, b);
    }
  }
  return versions;
}

}  // namespace

std::vector<CellChange> changed_cells(const Grid& grid, Tops tops, const Matcher& matcher) {
  const Digests& digests = matcher.digests;
  const auto versions = find_versions(matcher, tops);
  const auto cell = [&](size_t side, CellIndex index) -> const Cell& { return grid.sides[side].layout.cells[index]; };
  const auto placements = [&](size_t side, CellIndex index) {
    return tally_placements(grid.sides[side], digests[side], cell(side, index), [&](const Digest& child) {
      const auto own = static_cast<CellIndex>(&child - digests[side].data());
      return versions[side][own] == kNone ? child.content : mix(0, side == 0 ? own : versions[side][own]);
    });
  };

  std::vector<CellChange> changes;
  for (CellIndex a = 0; a < digests[0].size(); ++a) {
    if (versions[0][a] != kNone || !in_use(digests[0][a])) continue;
    changes.push_back({.kind = Kind::kRemoved, .in_a = a, .name = cell(0, a).name, .copies = digests[0][a].copies});
  }
  for (CellIndex b = 0; b < digests[1].size(); ++b) {
    const Digest& now = digests[1][b];
    const CellIndex a = versions[1][b];
    CellChange change{.in_a = a, .in_b = b, .copies = now.copies};
    if (a == kNone) {
      if (!in_use(now)) continue;
      change.kind = Kind::kAdded;
    } else {
      if (b != tops.b && cell(0, a).name != cell(1, b).name) change.old_name = cell(0, a).name;
      const Digest& before = digests[0][a];
      const Matcher::Versions* known = matcher.find(a, b);
      if (before.content != now.content && (known == nullptr || !known->suspects.channels.empty())) {
        const bool own = known == nullptr || !known->own_are_equal;
        change.shapes = own && before.shapes != now.shapes;
        change.labels = own && before.labels != now.labels;
        change.placements = placements(0, a) != placements(1, b);
      }
      if (!(change.shapes || change.labels || change.placements)) {
        if (change.old_name.empty()) continue;
        change.kind = Kind::kRenamed;
      }
    }
    change.name = cell(1, b).name;
    changes.push_back(std::move(change));
  }
  std::ranges::sort(changes, {}, [](const CellChange& change) { return std::tie(change.kind, change.name); });
  return changes;
}

std::vector<std::string> unmatched_tops(const Grid& grid, const Digests& digests, Tops tops) {
  std::set<std::string> names;
  for (const size_t side : {0, 1}) {
    const Layout& layout = grid.sides[side].layout;
    std::set<uint64_t> others;
    for (const CellIndex top : grid.sides[1 - side].layout.top_cells) others.insert(digests[1 - side][top].content);
    for (const CellIndex top : layout.top_cells) {
      const Digest& digest = digests[side][top];
      if (top == (side == 0 ? tops.a : tops.b) || digest.bounds.empty()) continue;
      const bool matched = digest.namesake == kNone ? others.contains(digest.content)
                                                    : digests[1 - side][digest.namesake].content == digest.content;
      if (!matched) names.insert(layout.cells[top].name);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace diecast::diff
