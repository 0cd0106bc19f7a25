#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace diecast {

/// How much a series of even samples has grown from its start to its end, along the median of the slopes between all
/// pairs (Theil and Sen), which a spike does not move. Needs two samples.
inline double trend_growth(std::span<const double> samples) {
  std::vector<double> slopes;
  for (size_t late = 1; late < samples.size(); ++late) {
    for (size_t early = 0; early < late; ++early) {
      slopes.push_back((samples[late] - samples[early]) / static_cast<double>(late - early));
    }
  }
  std::ranges::sort(slopes);
  return slopes.at(slopes.size() / 2) * static_cast<double>(samples.size() - 1);
}

/// How much of a count is never given back: from the least of the first three samples to the least of the last three.
inline double floor_growth(std::span<const double> samples) {
  const size_t few = std::min<size_t>(3, samples.size() / 2);
  return std::ranges::min(samples.last(few)) - std::ranges::min(samples.first(few));
}

}  // namespace diecast
