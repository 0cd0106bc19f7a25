#pragma once

#include "server/cluster/occupancy.h"

namespace diecast {

class Database;

/// What a server tells the others of one layout that it holds.
struct RoomNotice {
  std::vector<Occupant> people;
  std::string public_url;
  uint64_t bid = 0;  ///< See `Reunion`.

  friend bool operator==(const RoomNotice&, const RoomNotice&) = default;
};

using RoomNotices = std::map<std::string, RoomNotice>;  ///< By layout id.

/// One server's part in the list of those that share a database. Each has a row, and raises a count in it while it has
/// company. Whether another is alive is judged by that count and in this server's own rounds, so no clocks are
/// compared, and time that the database spends away counts against nobody.
class Roll {
public:
  static constexpr int kRoundsUntilAbsent = 6;
  static constexpr int kRoundsUntilStruckOff = 30;

  explicit Roll(Database& database);

  [[nodiscard]] const std::string& server_id() const { return server_id_; }

  /// Starts a round. Returns the notices of each other server that has been seen alive lately, by its id.
  /// This and `post` block and throw as `Database` does.
  std::map<std::string, RoomNotices> read();

  /// Ends the round. A server that is alone writes its row once, and then nothing.
  void post(const RoomNotices& notices);

private:
  struct Other {
    int64_t beat = 0;
    int64_t edition = 0;
    RoomNotices notices;
    bool has_beaten = false;  ///< Until then, the row may be what a crash has left.
    int silent_rounds = 0;
  };

  Database& database_;
  const std::string server_id_;
  std::map<std::string, Other> others_;
  bool listed_ = false;
  bool wrote_last_round_ = false;
  int64_t beat_ = 0;
  RoomNotices posted_;
};

}  // namespace diecast
