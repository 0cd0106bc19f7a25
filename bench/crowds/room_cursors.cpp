#include "bench/crowds/room_crowd.h"
#include "server/stream/studio.h"

namespace diecast {
namespace {

constexpr double kLateS = 1;   // For the last moves to arrive.
constexpr double kQuietS = 1;  // After that.

struct Log {
  std::vector<double> sent_s;                        ///< By move.
  std::map<uint32_t, std::vector<double>> caught_s;  ///< By seat and move: when that or a later one had arrived.
  double bytes = 0;
  int idle_messages = 0;
};

void move_cursor(Crowd& crowd, size_t index, int moves, Log& log) {
  Crowd::Person& person = crowd.people[index];
  // Displays do not refresh together.
  const double phase = static_cast<double>(index) / static_cast<double>(crowd.people.size());
  const double cue_s = crowd.await_cue(person);
  person.on_message = [&](const wire::ServerMessage& message, const std::vector<wire::RoomNews>& heard) {
    const double arrival_s = now_s();
    log.bytes += static_cast<double>(message.ByteSizeLong());
    for (const wire::RoomNews& news : heard) {
      for (const wire::Pointer& pointer : news.pointers()) {
        log.caught_s[pointer.seat()].resize(static_cast<size_t>(pointer.x()), arrival_s);
      }
    }
  };
  for (int move = 0; move < moves; ++move) {
    crowd.listen(person, cue_s + (move + phase) / Gesture::kCamerasPerS);
    log.sent_s.push_back(now_s());
    person.client.tell(pointer_at(move + 1, 1e6 * phase + 0.5));
  }
  const double quiet_from_s = cue_s + 1.0 * moves / Gesture::kCamerasPerS + kLateS;
  crowd.listen(person, quiet_from_s);
  person.on_message = [&](const auto& /*message*/, const auto& /*news*/) { ++log.idle_messages; };
  crowd.listen(person, quiet_from_s + kQuietS);
}

}  // namespace

Figures time_cursors(LocalServer& server, size_t people, double seconds) {
  const auto moves = static_cast<int>(seconds * Gesture::kCamerasPerS);
  Crowd crowd(server, people);
  std::vector<Log> logs(people);
  const Crowd::Load load = crowd.perform([&](size_t index) { move_cursor(crowd, index, moves, logs[index]); }, seconds);

  std::vector<double> delays_ms;
  double idle_messages = 0;
  for (size_t listener = 0; listener < people; ++listener) {
    idle_messages += logs[listener].idle_messages;
    for (size_t mover = 0; mover < people; ++mover) {
      if (mover == listener) continue;
      std::vector<double>& caught_s = logs[listener].caught_s[crowd.people[mover].seat];
      caught_s.resize(moves, kNever);
      for (int move = 0; move < moves; ++move) delays_ms.push_back((caught_s[move] - logs[mover].sent_s[move]) * 1000);
    }
  }
  return {{"cursor_ms_p50", percentile(delays_ms, 0.5)},
          {"cursor_ms_p95", percentile(delays_ms, 0.95)},
          {"cursor_ms_max", percentile(delays_ms, 1)},
          {"cursor_mbit_s", logs[0].bytes / kBytesPerMbit / seconds},
          {"cursor_server_cores", load.server},
          {"cursor_client_cores", load.people},
          {"idle_messages", idle_messages}};
}

}  // namespace diecast
