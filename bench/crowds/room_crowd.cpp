#include "bench/crowds/room_crowd.h"

#include <pthread.h>

#include <future>
#include <latch>

#include "bench/crowds/preparing.h"
#include "server/bench/baseline.h"
#include "server/stream/studio.h"

namespace diecast {

using namespace std::chrono_literals;

Crowd::Crowd(LocalServer& server, size_t count) : server_(server) {
  while (people.size() < count) {
    Person& person = people.emplace_back(server);
    await(person.client, wire::ServerMessage::kLayout);
    person.seat = person.client.call<wire::Member>(introduction("Person " + std::to_string(people.size()))).seat();
  }
}

Crowd::~Crowd() {
  people.clear();
  while (server_.lobby.viewer_count() > 0) std::this_thread::sleep_for(20ms);
}

Crowd::Load Crowd::perform(const std::function<void(size_t)>& act, double seconds) {
  std::vector<std::future<void>> actors;
  std::vector<clockid_t> clocks(people.size());
  std::latch measured(1);  // A thread's clock ends with it.
  for (size_t index = 0; index < people.size(); ++index) {
    actors.push_back(std::async(std::launch::async, [&, index] {
      pthread_getcpuclockid(pthread_self(), &clocks[index]);
      try {
        act(index);
      } catch (...) {
        failed_ = true;
        throw;
      }
      measured.wait();
    }));
  }
  const auto spent_s = [&] {
    Load spent;
    for (const clockid_t clock : clocks) {
      timespec time{};
      clock_gettime(clock, &time);
      spent.people += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
    }
    spent.server = process_cpu_s() - spent.people;
    return spent;
  };
  while (ready_ < people.size() && !failed_) std::this_thread::sleep_for(20ms);
  cue_s_ = now_s() + 0.5;  // By then everybody has looked.
  std::this_thread::sleep_until(time_point_at(cue_s_));
  const Load before = spent_s();
  std::this_thread::sleep_until(time_point_at(cue_s_ + seconds));
  const Load after = spent_s();
  measured.count_down();
  for (std::future<void>& actor : actors) actor.get();
  return {(after.server - before.server) / seconds, (after.people - before.people) / seconds};
}

void Crowd::listen(Person& person, double until_s, const std::function<bool()>& done) {
  constexpr double kCheckS = 0.2;
  while (now_s() < until_s && !(done && done()) && !failed_) {
    if (const auto message = person.client.receive(std::min(until_s, now_s() + kCheckS))) {
      person.client.acknowledge(*message);
      const std::vector<wire::RoomNews> news = person.room.hear(person.client);
      if (person.on_message) person.on_message(*message, news);
    }
    if (const auto& closure = person.client.socket.closure()) {
      throw std::runtime_error("the server closed a connection. " + closure->reason);
    }
  }
}

double Crowd::await_cue(Person& person) {
  ++ready_;
  listen(person, kNever, [&] { return cue_s_ != kNever; });
  return cue_s_;
}

}  // namespace diecast
