#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "server/access/applicant.h"
#include "server/room/routes.h"

namespace diecast {

class Lobby;
class MarkerDesk;
class ReviewDesk;
class Visit;

/// A seat in a layout's room for one HTTP request. It is admitted, shown a revision and turned out as a page is, and
/// makes the same calls, so the same rules hold. For one thread, which may block. Its methods throw `HttpError`.
class ScriptVisit {
public:
  /// Waits until the room shows the layout's file as it is now, or is pinned. That and all later waits for loading end
  /// after `patience`.
  ScriptVisit(std::shared_ptr<Lobby> lobby, Applicant applicant, std::chrono::seconds patience);
  ~ScriptVisit();

  [[nodiscard]] const Caller& caller() const { return caller_; }
  [[nodiscard]] const Chip& chip() const { return caller_.chip(); }
  [[nodiscard]] MarkerDesk& markers() const;
  [[nodiscard]] ReviewDesk& review() const;

  /// Also throws the `CallError` that the call fails with.
  template <class Answer, class Request>
  Answer call(const Request& request) {
    Answer answer;
    answer.ParseFromString(call(request.GetTypeName(), request.SerializeAsString()));
    return answer;
  }

  /// `what` is a clause, such as "The markers are still being read".
  void wait_until(const std::function<bool()>& condition, const std::string& what) const;

  /// Throws if access has ended meanwhile.
  void check_admitted() const;

private:
  class Mailbox;

  std::string call(const std::string& type, std::string request);

  const std::chrono::steady_clock::time_point deadline_;
  const std::shared_ptr<Lobby> lobby_;
  const std::shared_ptr<Mailbox> mailbox_;
  std::unique_ptr<Visit> visit_;
  Caller caller_;
};

}  // namespace diecast
