#include "server/api/script_visit.h"

#include <condition_variable>

#include "protocol/diecast.pb.h"
#include "server/access/access.h"
#include "server/access/holdings.h"
#include "server/lobby/lobby.h"
#include "server/lobby/visit.h"
#include "server/net/http.h"
#include "server/styles/subject.h"

namespace diecast {

using Clock = std::chrono::steady_clock;

class ScriptVisit::Mailbox final : public Peer {
public:
  void send_control(std::string bytes) override {
    wire::ServerMessage message;
    message.ParseFromString(bytes);
    const std::scoped_lock lock(mutex_);
    if (message.has_load_failed()) load_failure_ = message.load_failed().message();
    if (message.has_reply() && !message.reply().has_progress()) reply_ = std::move(*message.mutable_reply());
    news_.notify_one();
  }

  void send_picture(std::string /*message*/, uint32_t /*id*/) override {}
  void probe() override {}

  void close(const Refusal& refusal) override {
    const std::scoped_lock lock(mutex_);
    if (!refusal_) refusal_ = refusal;
    news_.notify_one();
  }

  /// Until there is news, or a moment has passed.
  void nap() {
    std::unique_lock lock(mutex_);
    news_.wait_for(lock, std::chrono::milliseconds(10));
  }

  wire::Reply take_reply() {
    std::unique_lock lock(mutex_);
    news_.wait(lock, [&] { return reply_ || refusal_; });
    if (!reply_) throw error_for(refusal_.value());
    return std::exchange(reply_, std::nullopt).value();
  }

  void check_open() {
    const std::scoped_lock lock(mutex_);
    if (refusal_) throw error_for(*refusal_);
  }

private:
  [[nodiscard]] HttpError error_for(const Refusal& refusal) const {
    if (refusal.code == wire::CLOSE_CODE_LOAD_FAILED) return {422, load_failure_};
    return {refusal.code == wire::CLOSE_CODE_UNAUTHORIZED ? 403U : 503U, refusal.what()};
  }

  std::mutex mutex_;
  std::condition_variable news_;
  std::string load_failure_;
  std::optional<wire::Reply> reply_;
  std::optional<Refusal> refusal_;
};

ScriptVisit::ScriptVisit(std::shared_ptr<Lobby> lobby, Applicant applicant, std::chrono::seconds patience)
    : deadline_(Clock::now() + patience), lobby_(std::move(lobby)), mailbox_(std::make_shared<Mailbox>()) {
  wire::ClientMessage message;
  message.mutable_hello()->set_version(wire::VERSION_CURRENT);
  Inbox inbox;
  inbox.receive(message.SerializeAsString());
  applicant.script = true;
  const Holdings holdings = holdings_of(lobby_->room().access.database(), applicant);
  visit_ = std::make_unique<Visit>(*lobby_, std::move(applicant), std::move(inbox), mailbox_);
  try {
    visit_->enter(holdings);
  } catch (const Refusal& refusal) {
    mailbox_->close(refusal);
  }
  const auto is_current = [&] {
    return visit_->seated() && !lobby_->freshness().is_behind(lobby_->options().reading.file) &&
           visit_->seat()->revision()->number == lobby_->room().revision()->number;
  };
  wait_until(is_current, "The layout is still loading");
  // People may go on looking at the revision before, since their page says so. A script would not know.
  if (const std::string failure = lobby_->freshness().failure(); !failure.empty()) {
    throw HttpError(422, visit_->grant().link_id.empty() ? failure : "The server could not read the layout.");
  }
  caller_ = {visit_->seat(), visit_->seat()->revision()};
  caller_.subject = std::make_shared<const Subject>(default_subject(chip()));
}

ScriptVisit::~ScriptVisit() = default;

MarkerDesk& ScriptVisit::markers() const {
  return *lobby_->desks().markers;
}

ReviewDesk& ScriptVisit::review() const {
  return *lobby_->desks().review;
}

void ScriptVisit::wait_until(const std::function<bool()>& condition, const std::string& what) const {
  for (check_admitted(); !condition(); check_admitted()) {
    if (Clock::now() >= deadline_) throw HttpError(503, what + ". Ask again, or give a longer wait.");
    mailbox_->nap();
  }
}

void ScriptVisit::check_admitted() const {
  mailbox_->check_open();
}

std::string ScriptVisit::call(const std::string& type, std::string request) {
  wire::ClientMessage message;
  wire::Call& call = *message.mutable_call();
  call.set_id(1);
  call.set_type(type);
  call.set_request(std::move(request));
  call.set_revision(caller_.revision->number);
  visit_->on_message(message.SerializeAsString());
  wire::Reply reply = mailbox_->take_reply();
  if (!reply.has_failure()) return std::move(*reply.mutable_answer());
  throw CallError(static_cast<CallError::Kind>(reply.failure().kind()), reply.failure().message());
}

}  // namespace diecast
