#pragma once

#include <memory>

#include "server/room/routes.h"

namespace diecast {

/// Checks each call against its route, runs it in its lane and sends the reply. Thread-safe, and no method blocks.
class Switchboard {
public:
  /// The most calls that one seat may have unanswered.
  static constexpr size_t kMaxOpenCalls = 32;

  /// `routes` must outlive the switchboard.
  explicit Switchboard(const Routes& routes);
  /// Cancels the calls in hand, and waits for them.
  ~Switchboard();

  /// `caller.stop` and `caller.progress` are filled in here.
  void connect(Caller caller, Inbox::Call call);
  void cancel(const Seat& seat, uint32_t call_id);
  void cancel_all(const Seat& seat);

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace diecast
