#include "server/cluster/reunion.h"

#include <gtest/gtest.h>

#include <functional>
#include <utility>

namespace diecast {
namespace {

const std::string kLayout = "layout";

/// A server as `Reunion` knows it.
struct Holding {
  explicit Holding(const std::string& id) : id(id), reunion(id) {}

  /// A viewer comes through the proxy.
  void arrive() {
    routed.insert(kLayout);
    holds = true;
  }

  std::string id;
  Reunion reunion;
  std::string public_url = "https://chips.example/";
  std::set<std::string> routed;
  bool holds = false;
  RoomNotices posted;
  int dismissals = 0;
};

struct Reunions : testing::Test {
  /// Those who are dismissed come back to the server that `proxy` names for them, if any.
  void run(int rounds, const std::function<Holding*(Holding& left)>& proxy) {
    for (int round = 0; round < rounds; ++round) {
      std::map<std::string, RoomNotices> posted;
      for (const Holding* server : {&a, &b}) posted[server->id] = server->posted;
      for (Holding* server : {&a, &b}) {
        std::map<std::string, RoomNotices> others = posted;
        others.erase(server->id);
        server->posted.clear();
        if (server->holds) server->posted[kLayout].public_url = server->public_url;
        const Reunion::Moves moves = server->reunion.round(std::exchange(server->routed, {}), server->posted, others);
        if (!moves.close.empty()) server->holds = false;
        if (moves.dismiss.empty()) continue;
        ++server->dismissals;
        if (Holding* next = proxy(*server)) next->arrive();
      }
    }
  }
  void run(int rounds, Holding* chosen) {
    run(rounds, [=](Holding& /*left*/) { return chosen; });
  }

  Holding a{"a"};
  Holding b{"b"};
};

TEST_F(Reunions, TheRoomMovesOnceToWhereTheProxyNowSendsItAndBackAgain) {
  for (const auto& [from, to] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    from->arrive();
    run(20, from);
    to->arrive();
    run(20, to);
    EXPECT_EQ(from->dismissals, 1);
    EXPECT_FALSE(from->holds);
    EXPECT_TRUE(to->holds);
  }
  EXPECT_EQ(a.dismissals + b.dismissals, 2);
}

TEST_F(Reunions, TheRoomEndsUpWholeHoweverSoonTheRoutingChanges) {
  for (int gap = 0; gap < 6; ++gap) {
    for (const auto& [from, to] : {std::pair(&a, &b), std::pair(&b, &a)}) {
      a.holds = b.holds = false;
      run(3 * Reunion::kLongestWaitRounds, nullptr);
      from->arrive();
      run(gap, from);
      to->arrive();
      run(30, to);
      EXPECT_TRUE(to->holds && !from->holds) << "from " << from->id << " after " << gap;
    }
  }
}

TEST_F(Reunions, ARoomThatWasReachedWithoutTheProxyNeitherGivesWayNorMakesOthers) {
  a.holds = true;
  b.arrive();
  run(100, nullptr);
  EXPECT_EQ(a.dismissals + b.dismissals, 0);
  EXPECT_TRUE(a.holds && b.holds);
}

TEST_F(Reunions, ServersBehindDifferentAddressesLeaveEachOtherAlone) {
  b.public_url = "https://other.example/";
  a.arrive();
  run(10, nullptr);
  b.arrive();
  run(100, nullptr);
  EXPECT_EQ(a.dismissals + b.dismissals, 0);
}

TEST_F(Reunions, ProxiesThatDisagreeDisturbViewersEverMoreRarely) {
  const auto back_again = [](Holding& left) { return &left; };
  a.arrive();
  b.arrive();
  run(1000, back_again);
  const int early = a.dismissals;
  EXPECT_GT(early, 1);
  run(10 * Reunion::kLongestWaitRounds, back_again);
  EXPECT_LE(a.dismissals - early, 10);
}

}  // namespace
}  // namespace diecast
