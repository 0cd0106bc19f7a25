#include "server/cluster/roll.h"

#include <gtest/gtest.h>
#include <soci/soci.h>

#include "server/access/access.h"
#include "tests/support/files.h"

namespace diecast {
namespace {

RoomNotices room_with(const std::string& name) {
  return {{"layout", {.people = {{"0123", name, 0xff7a70}}}}};
}

struct Rolls : testing::Test {
  /// Returns what `watcher` has heard.
  std::map<std::string, RoomNotices> run(int rounds, Roll* other, const RoomNotices& notices = {}) {
    std::map<std::string, RoomNotices> heard;
    for (int round = 0; round < rounds; ++round) {
      heard = watcher.read();
      watcher.post({});
      if (other == nullptr) continue;
      other->read();
      other->post(notices);
    }
    return heard;
  }

  int64_t number_from(const std::string& query) {
    int64_t number = 0;
    access.database().read([&](soci::session& sql) { sql << query, soci::into(number); });
    return number;
  }
  int64_t beats() { return number_from("SELECT SUM(beat) FROM occupancy"); }

  ScratchFolder folder;
  Access access{folder.path()};
  Roll watcher{access.database()};
  Roll host{access.database()};
};

TEST_F(Rolls, OthersHearWhoIsThereAndOfEachChange) {
  for (const std::string name : {"designer", "l'équipe \"lead\" :rooms"}) {
    const std::map<std::string, RoomNotices> expected = {{host.server_id(), room_with(name)}};
    EXPECT_EQ(run(5, &host, room_with(name)), expected);
    EXPECT_EQ(run(2 * Roll::kRoundsUntilStruckOff, &host, room_with(name)), expected);
  }
}

TEST_F(Rolls, ACrashedServerIsSoonAbsentThenStruckOffAndTheLastOneWritesNoMore) {
  run(5, &host, room_with("designer"));
  EXPECT_TRUE(run(Roll::kRoundsUntilAbsent + 1, nullptr).empty());
  run(Roll::kRoundsUntilStruckOff, nullptr);
  EXPECT_EQ(number_from("SELECT COUNT(*) FROM occupancy"), 1);
  const int64_t before = beats();
  for (const char* name : {"designer", "lead", "guest"}) {
    watcher.read();
    watcher.post(room_with(name));
  }
  EXPECT_EQ(beats(), before);
}

TEST_F(Rolls, WhatACrashHasLeftIsNeverBelieved) {
  host.read();
  host.post(room_with("designer"));
  for (int round = 0; round < 5; ++round) EXPECT_TRUE(run(1, nullptr).empty());
}

TEST_F(Rolls, AServerThatWasStruckOffWhileItHungComesBack) {
  run(5, &host, room_with("designer"));
  run(2 * Roll::kRoundsUntilStruckOff, nullptr);
  EXPECT_EQ(run(5, &host, room_with("designer"))[host.server_id()], room_with("designer"));
}

}  // namespace
}  // namespace diecast
