#include "server/room/switchboard.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <thread>

#include "layout/low_priority.h"
#include "layout/text.h"
#include "protocol/diecast.pb.h"
#include "server/metrics/meters.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

using Clock = std::chrono::steady_clock;

/// A call that waits or runs.
struct OpenCall {
  Caller caller;
  Inbox::Call call;
  const Routes::Route* route = nullptr;
  std::stop_source stopper;
  bool running = false;
  Clock::time_point arrived = Clock::now();
};

void send(const Seat& seat, uint32_t call_id, wire::Reply reply) {
  if (call_id == 0) return;
  wire::ServerMessage message;
  reply.set_id(call_id);
  *message.mutable_reply() = std::move(reply);
  seat.peer->send_control(message.SerializeAsString());
}

wire::Reply failure(CallError::Kind kind, std::string_view sentence) {
  wire::Reply reply;
  reply.mutable_failure()->set_kind(static_cast<wire::Failure::Kind>(kind));
  reply.mutable_failure()->set_message(displayable(sentence));
  return reply;
}

std::function<void(double)> progress_reporter(std::shared_ptr<Seat> seat, uint32_t call_id) {
  constexpr std::chrono::milliseconds kPeriod(100);
  auto next = std::make_shared<std::atomic<Clock::time_point>>(Clock::now() + kPeriod);
  return [=](double fraction) {
    if (Clock::now() < next->load()) return;
    *next = Clock::now() + kPeriod;
    wire::Reply reply;
    reply.set_progress(static_cast<float>(fraction));
    send(*seat, call_id, std::move(reply));
  };
}

wire::Reply answer(const Routes::Route& route, const Caller& caller, const Inbox::Call& call) {
  try {
    if (!caller.stop.stop_requested()) {
      wire::Reply reply;
      reply.set_answer(route.answer(caller, call.request));
      return reply;  // Even if it was cancelled meanwhile: a write that went through must say so.
    }
  } catch (const CallError& error) {
    return failure(error.kind, error.what());
  } catch (const DatabaseError& error) {
    log_failure(error, call.type);
    return failure(CallError::kUnavailable, fmt::format("Not now: {}", error.for_users()));
  } catch (const std::exception& error) {
    if (!caller.stop.stop_requested()) {
      spdlog::error("{} failed: {}", call.type, error.what());
      return failure(CallError::kUnavailable, "The server failed. Its log says why.");
    }
  }
  return failure(CallError::kCancelled, "Cancelled.");
}

}  // namespace

struct Switchboard::State {
  struct LaneState {
    size_t threads = 0;
    std::condition_variable_any waiting;
    std::map<std::string, uint64_t> last_turns;  ///< By party.
    uint64_t turns = 0;
  };

  /// Parties take turns, and none gets the last of several threads. Owners are always
  /// first at the store, so no guest can hold up their own revocation. Within a party, seats with no call running go
  /// first.
  std::list<OpenCall>::iterator next_in(Lane lane) {
    LaneState& state = lanes[lane];
    std::vector<const Seat*> served;
    for (const OpenCall& call : calls) {
      if (call.running && call.route->lane == lane) served.push_back(call.caller.seat.get());
    }
    auto best = calls.end();
    std::pair<uint64_t, bool> best_rank;
    for (auto call = calls.begin(); call != calls.end(); ++call) {
      if (call->running || call->route->lane != lane) continue;
      const Seat* seat = call->caller.seat.get();
      const std::string& party = seat->grant.party();
      const size_t taken = std::ranges::count(served, party, [](const Seat* other) { return other->grant.party(); });
      if (taken > 0 && taken + 1 == state.threads) continue;
      const bool owner_at_store = lane == Lane::kStore && seat->grant.role == Role::kOwner;
      const std::pair rank(owner_at_store ? 0 : state.last_turns[party], std::ranges::count(served, seat) != 0);
      if (best != calls.end() && rank >= best_rank) continue;
      best = call;
      best_rank = rank;
    }
    return best;
  }

  void work(const std::stop_token& stop, Lane lane) {
    if (lane == Lane::kLong) lower_thread_priority();
    std::unique_lock lock(mutex);
    std::list<OpenCall>::iterator call;
    LaneState& state = lanes[lane];
    while (state.waiting.wait(lock, stop, [&] { return (call = next_in(lane)) != calls.end(); })) {
      call->running = true;
      state.last_turns[call->caller.seat->grant.party()] = ++state.turns;
      lock.unlock();
      wire::Reply reply = answer(*call->route, call->caller, call->call);
      time_call(lane, std::chrono::duration<double>(Clock::now() - call->arrived).count());
      std::list<OpenCall> done;  // It may hold the last reference to a revision, which is slow to free.
      lock.lock();
      done.splice(done.end(), calls, call);
      lock.unlock();
      send(*done.front().caller.seat, done.front().call.id, std::move(reply));
      done.clear();
      lock.lock();
    }
  }

  template <class Predicate>
  void cancel_if(const Predicate& chosen) {
    const std::scoped_lock lock(mutex);
    for (OpenCall& call : calls) {
      if (chosen(call)) call.stopper.request_stop();
    }
  }

  const Routes& routes;
  std::mutex mutex;
  std::list<OpenCall> calls;
  std::map<Lane, LaneState> lanes;
  std::vector<std::jthread> threads;
};

Switchboard::Switchboard(const Routes& routes) : state_(std::make_unique<State>(routes)) {
  const unsigned query_threads = std::clamp(std::thread::hardware_concurrency(), 4U, 8U);
  const std::scoped_lock lock(state_->mutex);
  for (const auto& [lane, count] : {std::pair(Lane::kQuery, query_threads), {Lane::kStore, 1}, {Lane::kLong, 3}}) {
    state_->lanes[lane].threads = count;
    for (unsigned thread = 0; thread < count; ++thread) {
      state_->threads.emplace_back([state = state_.get(), in = lane](std::stop_token stop) { state->work(stop, in); });
    }
  }
}

Switchboard::~Switchboard() {
  state_->cancel_if([](const OpenCall& /*call*/) { return true; });
}

void Switchboard::connect(Caller caller, Inbox::Call call) {
  const std::shared_ptr<Seat> seat = caller.seat;
  const auto refuse = [&](CallError::Kind kind, std::string_view why) { send(*seat, call.id, failure(kind, why)); };
  const auto found = state_->routes.table().find(call.type);
  if (found == state_->routes.table().end()) return refuse(CallError::kInvalid, "The server knows no such request.");
  const Routes::Route& route = found->second;
  if (seat->grant.role < route.role) {
    return refuse(CallError::kForbidden, route.role == Role::kOwner ? "Only the layout's owner can do that."
                                                                    : "This link is for viewing only.");
  }
  if ((route.lane == Lane::kQuery || route.lane == Lane::kLong) && call.revision != caller.revision->number) {
    return refuse(CallError::kStale, "The layout has been reloaded.");
  }
  if (route.lane == Lane::kAtOnce) return send(*seat, call.id, answer(route, caller, call));

  const std::scoped_lock lock(state_->mutex);
  const auto open = std::ranges::count(state_->calls, seat, [](const OpenCall& other) { return other.caller.seat; });
  if (std::cmp_greater_equal(open, kMaxOpenCalls)) return refuse(CallError::kBusy, "Too many requests at once.");
  caller.progress = progress_reporter(seat, call.id);
  OpenCall& added = state_->calls.emplace_back(OpenCall{std::move(caller), std::move(call), &route});
  added.caller.stop = added.stopper.get_token();
  state_->lanes[route.lane].waiting.notify_one();
}

void Switchboard::cancel(const Seat& seat, uint32_t call_id) {
  state_->cancel_if([&](const OpenCall& call) { return call.caller.seat.get() == &seat && call.call.id == call_id; });
}

void Switchboard::cancel_all(const Seat& seat) {
  state_->cancel_if([&](const OpenCall& call) { return call.caller.seat.get() == &seat; });
}

}  // namespace diecast
