#pragma once

#include <atomic>
#include <deque>
#include <functional>

#include "server/bench/figures.h"
#include "server/bench/gesture.h"
#include "server/bench/local_server.h"
#include "server/bench/room_view.h"
#include "server/steering/link_model.h"

namespace diecast {

/// People in one room, each with a socket and a thread, who act on a common cue.
class Crowd {
public:
  struct Person {
    explicit Person(LocalServer& server) : client(server.endpoint, server.layout_id(), server.credential) {}

    ViewerClient client;
    RoomView room;
    uint32_t seat = 0;
    /// Given each message once it is acknowledged, and the news that it brought.
    std::function<void(const wire::ServerMessage&, const std::vector<wire::RoomNews>&)> on_message;
  };

  /// Returns once all have introduced themselves.
  Crowd(LocalServer& server, size_t count);
  /// Waits until the server has seen them off.
  ~Crowd();

  /// Busy cores.
  struct Load {
    double server = 0;
    double people = 0;
  };

  /// Runs `act` for each person, by index, and returns the load from the cue until `seconds` later.
  Load perform(const std::function<void(size_t)>& act, double seconds);

  // These are for `act`.
  /// Takes messages until that time or until `done`. Throws if the connection ends.
  void listen(Person& person, double until_s, const std::function<bool()>& done = nullptr);
  /// Listens until all have called this, and a little longer. Returns the time of the cue.
  double await_cue(Person& person);

  std::deque<Person> people;

private:
  LocalServer& server_;
  std::atomic<size_t> ready_ = 0;
  std::atomic<double> cue_s_ = kNever;
  std::atomic<bool> failed_ = false;
};

/// `people` all move their cursors 60 times a second, and then keep still.
Figures time_cursors(LocalServer& server, size_t people, double seconds);

struct Talk {
  Gesture gesture;
  size_t followers = 0;
  size_t screens = 1;  ///< How many sizes the followers' have. The first is the presenter's.
  double rest_s = 0;   ///< How long to wait for lossless pictures.
};

/// A presenter makes the gesture, and rests.
Figures time_talk(LocalServer& server, const Talk& talk);

}  // namespace diecast
