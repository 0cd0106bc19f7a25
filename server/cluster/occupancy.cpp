#include "server/cluster/occupancy.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <condition_variable>
#include <thread>
#include <utility>

#include "layout/text.h"
#include "protocol/person.pb.h"
#include "server/access/access.h"
#include "server/cluster/reunion.h"
#include "server/lobby/lobby.h"
#include "server/site/site.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

constexpr std::chrono::seconds kRound(1);
constexpr size_t kMaxRoutedInRound = 4096;
constexpr size_t kMaxIdBytes = 64;
constexpr int kServiceRestart = 1012;

/// docker/haproxy.cfg sets it. A browser cannot, on a WebSocket.
const std::string kRoutedHeader = "diecast-routed";

void sort_people(std::vector<Occupant>& people) {
  std::ranges::sort(people, {}, [](const Occupant& who) { return std::tie(who.id, who.name, who.colour); });
  const auto repeats = std::ranges::unique(people, {}, &Occupant::id);
  people.erase(repeats.begin(), repeats.end());
}

}  // namespace

struct Occupancy::State {
  [[nodiscard]] RoomNotices own_notices() const {
    RoomNotices notices;
    for (const std::shared_ptr<Lobby>& lobby : rooms.lobbies()) {
      RoomNotice& notice = notices[lobby->options().layout_id];
      notice.public_url = public_url;
      for (const std::shared_ptr<Seat>& seat : lobby->room().seats()) {
        const wire::Person person = seat->nameplate.person();
        notice.people.push_back({person.id(), person.name(), person.colour()});
      }
      sort_people(notice.people);
    }
    return notices;
  }

  void carry_out(const Reunion::Moves& moves) {
    for (const std::shared_ptr<Lobby>& lobby : rooms.lobbies()) {
      if (std::ranges::count(moves.dismiss, lobby->options().layout_id) == 0) continue;
      spdlog::info("{} has moved to another server", displayable(lobby->options().layout_name));
      lobby->dismiss({kServiceRestart, "This layout has moved to another server."});
    }
    for (const std::string& layout_id : moves.close) rooms.close_if_idle(layout_id);
  }

  void swap_news(Roll& roll, Reunion& reunion) {
    const std::map<std::string, RoomNotices> heard = roll.read();
    std::unique_lock lock(mutex);
    others = heard;
    const std::set<std::string> asked = std::exchange(routed, {});
    lock.unlock();
    RoomNotices own = own_notices();
    carry_out(reunion.round(asked, own, heard));
    roll.post(own);
  }

  void run(const std::stop_token& stop) {
    Roll roll(database);
    Reunion reunion(roll.server_id());
    int failed_rounds = 0;
    std::unique_lock lock(mutex);
    wake.wait(lock, stop, [&] { return takes_part; });
    while (!stop.stop_requested()) {
      lock.unlock();
      try {
        swap_news(roll, reunion);
        failed_rounds = 0;
      } catch (const std::exception& error) {
        if (++failed_rounds == 1) log_failure(error, "No news of other servers");
      }
      lock.lock();
      if (failed_rounds >= Roll::kRoundsUntilAbsent) others.clear();
      wake.wait_for(lock, stop, kRound, [] { return false; });
    }
  }

  Database& database;
  Rooms& rooms;
  const std::string public_url;
  bool takes_part;
  std::mutex mutex;
  std::condition_variable_any wake;
  std::set<std::string> routed;
  std::map<std::string, RoomNotices> others;
  std::jthread thread;
};

Occupancy::Occupancy(Site& site)
    : state_(std::make_unique<State>(site.access.database(), site.rooms, site.options.public_url,
                                     site.catalogue.is_library())) {
  state_->thread = std::jthread([state = state_.get()](const std::stop_token& stop) { state->run(stop); });
}

Occupancy::~Occupancy() = default;

void Occupancy::note(const HttpRequest& request) {
  if (request.header(kRoutedHeader).empty()) return;
  std::string layout_id = request.parameter("layout");
  if (layout_id.empty() || layout_id.size() > kMaxIdBytes) return;
  const bool open = state_->rooms.is_open(layout_id);
  const std::scoped_lock lock(state_->mutex);
  if (open || state_->routed.size() < kMaxRoutedInRound) state_->routed.insert(std::move(layout_id));
  if (!std::exchange(state_->takes_part, true)) state_->wake.notify_one();
}

std::map<std::string, Occupied> Occupancy::all() const {
  std::map<std::string, Occupied> layouts;
  const auto add = [&](const RoomNotices& notices) {
    for (const auto& [layout_id, notice] : notices) {
      Occupied& layout = layouts[layout_id];
      ++layout.servers;
      layout.people.insert(layout.people.end(), notice.people.begin(), notice.people.end());
      sort_people(layout.people);
    }
  };
  add(state_->own_notices());
  const std::scoped_lock lock(state_->mutex);
  for (const auto& [server, notices] : state_->others) add(notices);
  return layouts;
}

std::shared_ptr<const Occupancy> add_occupancy(Site& site) {
  auto occupancy = std::make_shared<Occupancy>(site);
  site.on_request = [occupancy](const HttpRequest& request) { occupancy->note(request); };
  return occupancy;
}

}  // namespace diecast
