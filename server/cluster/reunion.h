#pragma once

#include <set>

#include "server/cluster/roll.h"

namespace diecast {

/// Notices that the proxy has begun to send a layout to another server. It decides nothing about where layouts belong:
/// the server that the proxy has last asked for one outbids the others that hold it, and they give way. Giving way by
/// mistake costs one reconnection, which the proxy sends back here. A room that was reached without the proxy makes no
/// bid, and so neither gives way nor makes others.
class Reunion {
public:
  /// For how long a request for a layout outbids others. Their bids take a round or two to arrive.
  static constexpr int kBiddingRounds = 3;
  /// For how long a room that has given way stays loaded, in case that was a mistake.
  static constexpr int kGraceRounds = 5;
  /// Proxies that disagree would have a room give way for ever, so each time it waits twice as long, up to this.
  static constexpr int kLongestWaitRounds = 256;

  struct Moves {
    std::vector<std::string> dismiss;  ///< Layouts whose viewers should connect again.
    std::vector<std::string> close;    ///< Layouts that have moved away.
  };

  explicit Reunion(std::string server_id) : server_id_(std::move(server_id)) {}

  /// `routed` are the layouts that the proxy has asked for since the last round. Fills in the bids of `own`.
  Moves round(const std::set<std::string>& routed, RoomNotices& own, const std::map<std::string, RoomNotices>& others);

private:
  struct Stake {
    int64_t asked = 0;  ///< The round of the last request; or, if the room opened later, of that.
    bool open = false;
    uint64_t bid = 0;
  };

  struct Retreat {
    int64_t round = 0;
    int64_t wait_rounds = 0;
  };

  /// Whether the room may give way now, which is then remembered.
  bool begin_retreat(const std::string& layout_id);

  const std::string server_id_;
  int64_t round_ = 0;
  std::map<std::string, Stake> stakes_;
  std::map<std::string, Retreat> retreats_;
};

}  // namespace diecast
