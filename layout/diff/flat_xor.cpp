#include "layout/diff/flat_xor.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "layout/diff/side_walk.h"
#include "layout/diff/tile.h"

namespace diecast::diff {
namespace {

constexpr size_t kTileWeight = 16384;
constexpr size_t kMostTileWeight = 2'000'000;  ///< Of one that is too small to halve.
constexpr size_t kMostTilesInAWalk = 16;
/// Suspects with no more figures than this between them are cheaper to compare together than one by one.
constexpr size_t kFiguresOfASuspect = 6;

/// Adds the figures of one side to some tiles, until they are full.
class Gatherer : public SideWalk {
public:
  Gatherer(const FlatJob& job, size_t side, std::span<Tile> tiles, size_t most_weight)
      : SideWalk(job.grid.sides[side], job.cells[side]),
        side_bit_(1 << side),
        tiles_(tiles),
        most_weight_(most_weight),
        most_seen_(job.max_figures) {
    for (const Tile& tile : tiles) look_in(tile.reach());
  }

  void visit(query::InstancePath path, const Element& element, LayerIndex /*layer*/) override {
    const bool drawn = draw(path, element);
    done = seen > most_seen_;
    for (Tile& tile : tiles_) {
      if (!drawn || !figure_.box.overlaps(tile.reach())) continue;
      if (tiles_.size() == 1) {
        done |= tile.add(figure_, side_bit_);
      } else {
        tile.add(copy_ = figure_, side_bit_);
      }
      done |= tile.weight() > most_weight_;
    }
  }

private:
  uint8_t side_bit_;
  std::span<Tile> tiles_;
  size_t most_weight_;
  uint64_t most_seen_;
  Figure copy_;
};

/// Holds the same, in boxes of which no two overlap.
std::vector<Area> apart(const std::vector<Suspect>& suspects) {
  std::vector<Area> boxes;
  for (const Suspect& suspect : suspects) {
    Area box = suspect.box;
    const auto swallows = [&](const Area& other) {
      if (!other.overlaps(box)) return false;
      box.add(other);
      return true;
    };
    while (std::erase_if(boxes, swallows) > 0) continue;
    boxes.push_back(box);
  }
  return boxes;
}

/// Labels are found in order, so that a limit always leaves the same ones.
void for_each(size_t count, bool labels, const std::function<void(size_t)>& work) {
  if (!labels && count > 1) return tbb::parallel_for(size_t{0}, count, work);
  for (size_t i = 0; i < count; ++i) work(i);
}

FlatResult compare_channels(const FlatJob& job, const Suspects& suspects, bool labels) {
  Tiler tiler(job);
  FlatResult result;
  std::mutex mutex;
  for_each_channel(suspects, labels, [&](Channel channel, const Suspects::List& list, double share) {
    Findings findings = tiler.compare(channel, job.within, list.each, share);
    const std::scoped_lock lock(mutex);
    if (findings.pieces() > 0) result.channels[channel] = std::move(findings);
  });
  result.outcome = tiler.outcome();
  return result;
}

}  // namespace

Findings Tiler::compare(Channel channel, const Area& limit, const std::vector<Suspect>& suspects, double share) {
  Harvest harvest{channel};
  cover(harvest, limit, suspects, share, false);
  if (outcome_ == Outcome::kComplete) harvest.findings.sort();
  return std::move(harvest.findings);
}

/// `sparse` says that much else has been found to lie between the suspects.
// NOLINTNEXTLINE(misc-no-recursion): each level halves a side of at most 2^32 units.
void Tiler::cover(Harvest& harvest, const Area& limit, const std::vector<Suspect>& all, double share, bool sparse) {
  if (outcome_ != Outcome::kComplete) return;
  const std::vector<Suspect> suspects = suspects_within(all, limit);
  if (suspects.empty()) return advance(share);
  const bool labels = is_for_labels(harvest.channel);
  const auto tile_of = [&](const Area& box) { return Tile(box, labels ? 0 : job_.tolerance, job_.within); };
  const Area core = sum_of(suspects).box;
  double suspected = 0;
  for (const Suspect& suspect : suspects) suspected += suspect.box.width() * suspect.box.height();

  std::vector<Area> parts;
  {
    Tile tile = tile_of(core);
    if (!kReachable.holds(tile.reach())) return give_up(Outcome::kTooFar);
    if (!tile.halves(core)) {
      return settle(harvest, {&tile, 1}, kMostTileWeight) ? advance(share) : give_up(Outcome::kTooManyFigures);
    }
    if (2 * suspected >= core.width() * core.height()) {
      if (settle(harvest, {&tile, 1}, kTileWeight)) return advance(share);
    } else if (suspects.size() <= kMostTilesInAWalk) {
      std::vector<Tile> tiles;
      std::ranges::transform(apart(suspects), std::back_inserter(tiles), tile_of);
      if (settle(harvest, tiles, kTileWeight / tiles.size())) return advance(share);
    } else if (const size_t most = kFiguresOfASuspect * suspects.size(); !sparse && most <= kTileWeight) {
      if (settle(harvest, {&tile, 1}, most)) return advance(share);
      sparse = true;
    }
    const auto cut = [&](const Area& whole) {
      const auto halves = tile.halves(whole);
      return halves ? std::vector(halves->begin(), halves->end()) : std::vector{whole};
    };
    for (const Area& half : cut(core)) std::ranges::copy(cut(half), std::back_inserter(parts));
  }
  for_each(parts.size(), labels,
           [&](size_t i) { cover(harvest, parts[i], suspects, share / static_cast<double>(parts.size()), sparse); });
}

/// Fills the tiles and solves them. False if there is too much for one of them.
bool Tiler::settle(Harvest& harvest, std::span<Tile> tiles, size_t most_weight) {
  for (const size_t side : {0, 1}) {
    Gatherer gatherer(job_, side, tiles, most_weight);
    gatherer.run(harvest.channel, job_.stop);
    const auto is_full = [&](const Tile& tile) { return tile.weight() > most_weight; };
    if (!spend_figures(gatherer.seen) || std::ranges::any_of(tiles, is_full)) return false;
  }
  Findings more;
  query::Pace pace(job_.stop);
  for (const Tile& tile : tiles) tile.solve(more, pace);
  spend_pieces(more.pieces());
  const std::scoped_lock lock(harvest.mutex);
  harvest.findings.add(more);
  return true;
}

bool Tiler::spend_figures(uint64_t count) {
  if ((figures_ += count) > job_.max_figures) give_up(Outcome::kTooManyFigures);
  return outcome_ == Outcome::kComplete;
}

bool Tiler::spend_pieces(uint64_t count) {
  if ((pieces_ += count) > job_.max_pieces) give_up(Outcome::kTooManyPieces);
  return outcome_ == Outcome::kComplete;
}

void Tiler::give_up(Outcome outcome) {
  Outcome so_far = Outcome::kComplete;
  outcome_.compare_exchange_strong(so_far, outcome);
}

void Tiler::advance(double share) {
  if (job_.progress && share > 0) job_.progress(std::min(1.0, done_ += share));
}

void for_each_channel(const Suspects& suspects, bool labels,
                      const std::function<void(Channel, const Suspects::List&, double share)>& work) {
  std::vector<std::pair<Channel, const Suspects::List*>> chosen;
  double total = 0;
  for (const auto& [channel, list] : suspects.channels) {
    if (is_for_labels(channel) != labels) continue;
    chosen.emplace_back(channel, &list);
    total += list.all.figures;
  }
  for_each(chosen.size(), labels,
           [&](size_t i) { work(chosen[i].first, *chosen[i].second, chosen[i].second->all.figures / total); });
}

FlatResult compare_shapes(const FlatJob& job, const Suspects& suspects) {
  return compare_channels(job, suspects, false);
}

FlatResult compare_labels(const FlatJob& job, const Suspects& suspects) {
  return compare_channels(job, suspects, true);
}

}  // namespace diecast::diff
