#include "server/cluster/reunion.h"

#include <algorithm>
#include <utility>

namespace diecast {
namespace {

/// A request comes before its room opens, and many, as for a thumbnail, open none.
constexpr int kRoundsToOpen = 30;

/// With its server's id, which settles ties.
using RankedBid = std::pair<uint64_t, std::string>;

RankedBid best_bid(const std::string& layout_id, const std::string& public_url,
                   const std::map<std::string, RoomNotices>& servers) {
  RankedBid best;
  for (const auto& [server, notices] : servers) {
    const auto notice = notices.find(layout_id);
    if (notice == notices.end() || notice->second.public_url != public_url) continue;
    best = std::max(best, RankedBid(notice->second.bid, server));
  }
  return best;
}

}  // namespace

Reunion::Moves Reunion::round(const std::set<std::string>& routed, RoomNotices& own,
                              const std::map<std::string, RoomNotices>& others) {
  ++round_;
  for (const std::string& layout_id : routed) stakes_[layout_id].asked = round_;
  std::erase_if(stakes_, [&](const auto& stake) {
    return !own.contains(stake.first) && (stake.second.open || round_ - stake.second.asked > kRoundsToOpen) &&
           !routed.contains(stake.first);
  });
  std::erase_if(retreats_, [&](const auto& retreat) { return round_ - retreat.second.round > 2 * kLongestWaitRounds; });

  Moves moves;
  for (auto& [layout_id, stake] : stakes_) {
    const auto notice = own.find(layout_id);
    if (notice == own.end()) {
      stake = {.asked = stake.asked};
      continue;
    }
    if (!std::exchange(stake.open, true)) stake.asked = round_;
    const RankedBid rival = best_bid(layout_id, notice->second.public_url, others);
    if (round_ - stake.asked < kBiddingRounds) {
      stake.bid = std::max(stake.bid, rival.first + 1);
    } else if (stake.bid == 0) {
      const auto retreat = retreats_.find(layout_id);
      const bool in_grace = retreat != retreats_.end() && round_ - retreat->second.round < kGraceRounds;
      if (rival.first > 0 && !in_grace) moves.close.push_back(layout_id);
    } else if (rival > RankedBid(stake.bid, server_id_) && begin_retreat(layout_id)) {
      stake.bid = 0;
      moves.dismiss.push_back(layout_id);
    }
    notice->second.bid = stake.bid;
  }
  return moves;
}

bool Reunion::begin_retreat(const std::string& layout_id) {
  Retreat& last = retreats_[layout_id];
  if (round_ < last.round + last.wait_rounds) return false;
  last = {round_, std::clamp<int64_t>(2 * last.wait_rounds, 4, kLongestWaitRounds)};
  return true;
}

}  // namespace diecast
