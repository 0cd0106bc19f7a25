#include "layout/diff/mosaic.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <deque>

#include "layout/diff/window.h"

namespace diecast::diff {
namespace {

/// A window with no more suspect figures is compared whole. Smaller ones repeat more often, but more of their
/// differences reach an edge, and must be listed at every copy.
constexpr double kPatchFigures = 1024;
/// So few are quicker to go to than to find again in a crowded window.
constexpr size_t kFewSuspects = 256;
/// Positions within a window must fit 32 bits.
constexpr double kLongestSide = 0x1p30;
constexpr double kShortestSide = 16;

/// The differences in a window, as seen from its corner.
struct Patch {
  Findings findings;
  Xy size;
};

struct Stamp {
  Patch* patch;
  Xy corner;
};
using Stamps = std::vector<Stamp>;

Stamps moved(Stamps stamps, Xy by) {
  for (Stamp& stamp : stamps) stamp.corner = stamp.corner + by;
  return stamps;
}

/// Makes the mosaic of one channel.
class Paver {
public:
  Paver(const FlatJob& job, const Matcher& matcher, Tiler& tiler, Channel channel)
      : job_(job), matcher_(matcher), tiler_(tiler), channel_(channel) {}

  Mosaic run(const Suspects::List& list, double share) {
    const Area box = list.all.box.within(job_.within);
    Mosaic mosaic(1, {{}, {Xy{}}});
    if (list.all.figures <= kPatchFigures || !kReachable.holds(box)) {
      mosaic[0].findings = tiler_.compare(channel_, job_.within, list.each, share);
    } else {
      lay(pave(box, list.each, share), mosaic);
    }
    std::erase_if(mosaic, [](const Repeat& repeat) { return repeat.findings.pieces() == 0; });
    return mosaic;
  }

private:
  // NOLINTNEXTLINE(misc-no-recursion): each level takes a quarter or more off a side of at most 2^32 units.
  Stamps pave(const Area& box, const std::vector<Suspect>& all, double share) {
    const std::vector<Suspect> suspects = suspects_within(all, box);
    if (suspects.empty() || tiler_.outcome() != Outcome::kComplete) return finish({}, share);
    if (box.longer_side() > kLongestSide) return pave_halves(box, Window().cut_for(box), suspects, share);
    const bool tiny = box.longer_side() < std::max(kShortestSide, 8 * job_.tolerance);
    const std::optional<Window> window = open(box);
    if (!window) {
      const bool few = suspects.size() <= kFewSuspects && sum_of(suspects).figures <= 2.0 * kFewSuspects;
      if (few || tiny) return finish(patch(box, suspects), share);
      return pave_halves(box, cut_crowded(box), suspects, share);
    }

    const Xy corner{box.x0, box.y0};
    {
      const std::scoped_lock lock(mutex_);
      const auto known = known_.find(window->key());
      if (known != known_.end()) return finish(recall(known->second, corner), share);
    }
    const auto [part, figures] = window->all_suspects();
    Stamps stamps = figures <= kPatchFigures || tiny || part.longer_side() < kShortestSide
                        ? finish(patch(box, window->suspects()), share)
                        : pave_halves(part, window->cut_for(part), suspects, share);
    // Another thread may have been quicker. Its patches are then the ones in use.
    const std::scoped_lock lock(mutex_);
    return moved(known_.try_emplace(window->key(), moved(std::move(stamps), corner * -1)).first->second, corner);
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  Stamps pave_halves(const Area& box, double cut, const std::vector<Suspect>& suspects, double share) {
    std::array halves = {box, box};
    if (box.width() >= box.height()) {
      halves[0].x1 = halves[1].x0 = cut;
    } else {
      halves[0].y1 = halves[1].y0 = cut;
    }
    std::array<Stamps, 2> stamps;
    tbb::parallel_for(0, 2, [&](int half) { stamps[half] = pave(halves[half], suspects, share / 2); });
    stamps[0].insert(stamps[0].end(), stamps[1].begin(), stamps[1].end());
    return std::move(stamps[0]);
  }

  [[nodiscard]] std::optional<Window> open(const Area& box) const {
    return Window::open(job_, matcher_, tiler_, channel_, box);
  }

  /// A box with too much to look at is cut by what lies at its middle.
  [[nodiscard]] double cut_crowded(const Area& box) const {
    const Xy middle{std::floor(box.centre().x), std::floor(box.centre().y)};
    const Xy longer = box.width() >= box.height() ? Xy{1, 0} : Xy{0, 1};
    for (double reach = box.longer_side() / 16; reach >= kShortestSide; reach /= 8) {
      const Area part = Area::at(middle).grown((longer + Xy{1, 1}) * std::floor(reach / 2));
      if (const std::optional<Window> window = open(part)) return window->cut_for(part);
    }
    return Window().cut_for(box);
  }

  Stamps patch(const Area& box, const std::vector<Suspect>& suspects) {
    const Xy corner{box.x0, box.y0};
    Patch made{tiler_.compare(channel_, box, suspects, 0).moved(corner * -1), {box.width(), box.height()}};
    if (made.findings.pieces() == 0) return {};
    const std::scoped_lock lock(mutex_);
    return {{&patches_.emplace_back(std::move(made)), corner}};
  }

  Stamps recall(const Stamps& known, Xy corner) {
    return tiler_.spend_pieces(known.size()) ? moved(known, corner) : Stamps();
  }

  Stamps finish(Stamps stamps, double share) {
    tiler_.advance(share);
    return stamps;
  }

  /// What occurs once, or may touch a neighbour, joins the first repeat. The rest of each patch becomes another.
  void lay(Stamps stamps, Mosaic& mosaic) {
    std::ranges::sort(stamps, {}, [](const Stamp& stamp) { return std::pair(stamp.corner.y, stamp.corner.x); });
    boost::unordered_flat_map<const Patch*, std::vector<Xy>> corners;
    for (const Stamp& stamp : stamps) corners[stamp.patch].push_back(stamp.corner);
    query::Pace pace(job_.stop);
    for (const Stamp& stamp : stamps) {
      std::vector<Xy> places = std::exchange(corners[stamp.patch], {});
      if (places.empty()) continue;
      Findings listed = std::move(stamp.patch->findings);
      Findings inner;
      if (places.size() > 1) {
        const Findings all = std::exchange(listed, {});
        const Area inside = Area{0, 0, stamp.patch->size.x, stamp.patch->size.y}.grown({-0.5, -0.5});
        const boolean::Parts parts = all.parts(pace);
        all.for_each_part(parts, parts.count, pace,
                          [&](const Findings& part) { (inside.holds(part.bounds()) ? inner : listed).add(part); });
      }
      if (!tiler_.spend_pieces(listed.pieces() * (places.size() - 1))) return;
      pace.step(listed.pieces() * places.size());
      for (const Xy place : places) mosaic[0].findings.add(listed.moved(place));
      mosaic.push_back({std::move(inner), std::move(places)});
    }
    mosaic[0].findings.sort();
  }

  const FlatJob& job_;
  const Matcher& matcher_;
  Tiler& tiler_;
  Channel channel_;
  std::mutex mutex_;
  std::deque<Patch> patches_;
  boost::unordered_flat_map<uint64_t, Stamps> known_;  ///< By the keys of windows, and as seen from their corners.
};

}  // namespace

Mosaics compare_in_windows(const FlatJob& job, const Matcher& matcher, const Suspects& suspects) {
  Tiler tiler(job);
  Mosaics result;
  std::mutex mutex;
  for_each_channel(suspects, false, [&](Channel channel, const Suspects::List& list, double share) {
    Mosaic mosaic = Paver(job, matcher, tiler, channel).run(list, share);
    const std::scoped_lock lock(mutex);
    if (!mosaic.empty()) result.channels[channel] = std::move(mosaic);
  });
  result.outcome = tiler.outcome();
  return result;
}

}  // namespace diecast::diff
