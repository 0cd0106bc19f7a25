#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include "server/base/call_error.h"
#include "server/room/seat.h"
#include "server/steering/inbox.h"

namespace diecast {

/// Who asks, and what they were looking at when they did.
struct Caller {
  std::shared_ptr<Seat> seat;
  std::shared_ptr<const Revision> revision;
  std::shared_ptr<const Subject> subject;
  std::stop_token stop;                  ///< The call was cancelled, or its connection has ended.
  std::function<void(double)> progress;  ///< Takes 0 to 1, as often as is convenient, from any thread.

  [[nodiscard]] const Chip& chip() const { return *revision->chip; }
};

/// Where a call runs. None of them is a thread that draws.
enum class Lane : uint8_t {
  kAtOnce,  ///< On the network thread, in order with cameras. It must not block.
  kQuery,   ///< Bounded work of milliseconds. Refused if made for an earlier revision.
  kStore,   ///< Waits for the disk. One at a time, and each seat's in order.
  kLong,    ///< Work of seconds, at a lower priority than pictures. Refused likewise.
};

/// The calls that a room answers, by the type of their request.
class Routes {
public:
  struct Route {
    Role role;  ///< The least that may call.
    Lane lane;
    std::function<std::string(const Caller&, const std::string&)> answer;
  };

  /// `handler` takes a `Caller` and a `Request`, and returns the method's answer or throws `CallError`. Any other
  /// exception is logged, and the caller is told only that the server failed.
  template <class Request, class Handler>
  void add(Role role, Lane lane, Handler handler) {
    const auto answer = [handler = std::move(handler)](const Caller& caller, const std::string& bytes) {
      Request request;
      if (!request.ParseFromString(bytes)) throw CallError(CallError::kInvalid, "The request is malformed.");
      return handler(caller, request).SerializeAsString();
    };
    table_.emplace(Request().GetTypeName(), Route{role, lane, answer});
  }

  [[nodiscard]] const std::map<std::string, Route>& table() const { return table_; }

private:
  std::map<std::string, Route> table_;
};

}  // namespace diecast
