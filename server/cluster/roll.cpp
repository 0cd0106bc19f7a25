#include "server/cluster/roll.h"

#include <soci/soci.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "server/access/token.h"
#include "server/storage/database.h"

namespace diecast {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Occupant, id, name, colour)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoomNotice, people, public_url, bid)

namespace {

using nlohmann::json;

struct RollRow {
  int64_t beat = 0;
  int64_t edition = 0;  ///< The beat at which its notices last changed.
};

std::map<std::string, RollRow> read_rows(soci::session& sql) {
  std::map<std::string, RollRow> rows;
  std::string server;
  RollRow row;
  soci::statement select = (sql.prepare << "SELECT server, beat, edition FROM occupancy", soci::into(server),
                            soci::into(row.beat), soci::into(row.edition));
  for (select.execute(); select.fetch();) rows[server] = row;
  return rows;
}

RoomNotices read_notices(soci::session& sql, const std::string& server) {
  std::string text;
  sql << "SELECT rooms FROM occupancy WHERE server = :server", soci::into(text), soci::use(server);
  try {
    return json::parse(text).get<RoomNotices>();
  } catch (const json::exception&) {
    return {};  // The row has just gone, or is that of another version.
  }
}

}  // namespace

Roll::Roll(Database& database) : database_(database), server_id_(random_token(8)) {}

std::map<std::string, RoomNotices> Roll::read() {
  database_.read([&](soci::session& sql) {
    std::map<std::string, RollRow> rows = read_rows(sql);
    listed_ = rows.erase(server_id_) > 0;
    std::erase_if(others_, [&](const auto& other) { return !rows.contains(other.first); });
    for (const auto& [server, row] : rows) {
      Other& other = others_.try_emplace(server, Other{.beat = row.beat}).first->second;
      ++other.silent_rounds;
      if (std::exchange(other.beat, row.beat) != row.beat) {
        other.has_beaten = true;
        other.silent_rounds = 0;
      }
      if (!other.has_beaten || other.edition == row.edition) continue;
      other.notices = read_notices(sql, server);
      other.edition = row.edition;
    }
  });
  std::map<std::string, RoomNotices> alive;
  for (const auto& [server, other] : others_) {
    if (other.has_beaten && other.silent_rounds < kRoundsUntilAbsent) alive[server] = other.notices;
  }
  return alive;
}

void Roll::post(const RoomNotices& notices) {
  if (listed_ && others_.empty()) return;
  const bool news = !listed_ || notices != posted_;
  if (std::exchange(wrote_last_round_, false) && !news) return;
  ++beat_;
  database_.write([&](soci::session& sql) {
    for (const auto& [server, other] : others_) {
      if (other.silent_rounds < kRoundsUntilStruckOff) continue;
      sql << "DELETE FROM occupancy WHERE server = :server AND beat = :beat", soci::use(server), soci::use(other.beat);
    }
    if (news) {
      const std::string text = json(notices).dump(-1, ' ', false, json::error_handler_t::replace);
      sql << "INSERT INTO occupancy (server, beat, edition, rooms) VALUES (:server, :beat, :edition, :rooms) "
             "ON CONFLICT (server) DO UPDATE SET beat = excluded.beat, edition = excluded.edition, "
             "rooms = excluded.rooms",
          soci::use(server_id_), soci::use(beat_), soci::use(beat_), soci::use(text);
    } else {
      sql << "UPDATE occupancy SET beat = :beat WHERE server = :server", soci::use(beat_), soci::use(server_id_);
    }
  });
  posted_ = notices;
  wrote_last_round_ = true;
}

}  // namespace diecast
