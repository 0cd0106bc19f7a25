#include "server/lobby/visit.h"

#include <algorithm>

#include "layout/text.h"
#include "protocol/diecast.pb.h"
#include "server/access/access.h"
#include "server/access/api_tokens.h"
#include "server/access/audit.h"
#include "server/lobby/layout_info.h"
#include "server/lobby/lobby.h"
#include "server/styles/subject.h"

namespace diecast {
namespace {

std::string fit_for_nameplate(const std::string& name) {
  std::string text = displayable(name);
  size_t characters = 0;
  const auto is_too_many = [&](unsigned char byte) {
    return (byte & 0xc0) != 0x80 && ++characters > Nameplate::kMaxCharacters;
  };
  text.erase(std::ranges::find_if(text, is_too_many), text.end());
  return text;
}

}  // namespace

Visit::Visit(Lobby& lobby, Applicant applicant, Inbox inbox, std::shared_ptr<Peer> peer)
    : lobby_(lobby), applicant_(std::move(applicant)), peer_(std::move(peer)), inbox_(std::move(inbox)) {}

Visit::~Visit() {
  std::unique_lock lock(mutex_);
  ended_ = true;
  lock.unlock();
  if (seat_) seat_->screen.stop();  // This may take a while, and the seat is not free before.
  if (seat_ && seated()) {
    lobby_.switchboard_.cancel_all(*seat_);
    lobby_.room_.leave(*seat_);
  }
  lobby_.forget(*this);
}

void Visit::on_message(std::string_view bytes) {
  if (turned_out_) return;
  std::unique_lock lock(mutex_);
  const Inbox::Event event = inbox_.receive(bytes);
  if (const auto* ping = std::get_if<Inbox::Ping>(&event)) {
    wire::ServerMessage message;
    message.mutable_pong()->set_client_time_ms(ping->client_time_ms);
    peer_->send_control(message.SerializeAsString());
  } else if (const auto* ack = std::get_if<Inbox::Ack>(&event)) {
    seat_->screen.outlet->acknowledge(*ack);
  } else if (const auto* call = std::get_if<Inbox::Call>(&event)) {
    Caller caller{seat_, seat_->revision(), inbox_.wishes().subject};
    lock.unlock();
    lobby_.switchboard_.connect(std::move(caller), *call);
    if (turned_out_) lobby_.switchboard_.cancel_all(*seat_);  // That happened meanwhile, and missed this call.
  } else if (const auto* cancel = std::get_if<Inbox::Cancel>(&event)) {
    lobby_.switchboard_.cancel(*seat_, cancel->id);
  } else {
    pass_on_wishes();
  }
}

void Visit::on_round_trip(double seconds) {
  if (seat_) seat_->screen.outlet->on_round_trip(seconds);
}

void Visit::on_delivered(uint32_t id) {
  if (seat_) seat_->screen.outlet->on_delivered(id);
}

/// Those who may upload markers need more.
size_t Visit::max_bytes_per_second() const {
  return size_t{seat_ && seat_->grant.role > Role::kViewer ? 64U : 4U} << 20;
}

void Visit::show(const std::shared_ptr<const Revision>& revision) {
  const Chip& chip = *revision->chip;
  const std::string device = chip.renderer->device_name();
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<const Revision> before = seat_->revision();
  if (ended_ || (std::exchange(device_, device) == device && before == revision)) return;
  if (before != revision) {
    Subject subject = default_subject(chip);
    if (before) subject.generation = inbox_.wishes().subject->generation;
    seat_->highlights.clear();
    inbox_.set_layout(chip.layout.cells.size(), std::move(subject), revision->number, &seat_->highlights);
    if (before) stand_in_ = inbox_.wishes().subject;
    seat_->set_revision(revision);
    if (!is_script()) seat_->screen.show(*lobby_.studio_, revision);
  }
  peer_->probe();  // Answered before the first camera comes, so the first frame can suit the link.
  peer_->send_control(layout_message(*revision, seat_->grant));
  if (!before && !is_script()) lobby_.room_.enter(seat_);
  pass_on_wishes();
}

void Visit::report_loading(const std::string& name, const std::string& stage, double fraction) {
  if (seated()) return;
  wire::ServerMessage message;
  message.mutable_loading()->set_name(displayable(name));
  message.mutable_loading()->set_stage(stage);
  message.mutable_loading()->set_fraction(static_cast<float>(fraction));
  peer_->send_control(message.SerializeAsString());
}

void Visit::report_failure(const std::string& message) {
  wire::ServerMessage failure;
  failure.mutable_load_failed()->set_message(displayable(message));
  peer_->send_control(failure.SerializeAsString());
  turn_out({wire::CLOSE_CODE_LOAD_FAILED, "The layout could not be loaded."});
}

void Visit::turn_out(const Refusal& refusal) {
  turned_out_ = true;
  peer_->close(refusal);
  lobby_.switchboard_.cancel_all(*seat_);
}

void Visit::enter(const Holdings& holdings) {
  const Admission admission = lobby_.check(applicant_, holdings);
  if (!admission.grant) throw Refusal(wire::CLOSE_CODE_UNAUTHORIZED, admission.why_not());
  seat_ = std::make_shared<Seat>(++lobby_.last_seat_id_, *admission.grant, peer_);
  if (!grant().user.empty()) {
    const Identity* identity = signed_in_as();
    seat_->nameplate.rename(
        fit_for_nameplate(identity != nullptr && !identity->name.empty() ? identity->name : grant().user));
  }
  lobby_.admit(*this, admission.link);
  if (!is_script()) audit(lobby_.access_.database(), grant(), Deed::kOpened, lobby_.options_.layout_id);
}

const Identity* Visit::signed_in_as() const {
  return applicant_.identity && !applicant_.credential.starts_with(ApiTokens::kPrefix) ? &*applicant_.identity
                                                                                       : nullptr;
}

bool Visit::lease_has_lapsed() const {
  const Identity* identity = signed_in_as();
  return identity != nullptr && !is_script() && std::chrono::steady_clock::now() - vouched_for_ > identity->lease_life;
}

bool Visit::renew_lease() {
  if (turned_out_ || lease_has_lapsed()) return false;
  vouched_for_ = std::chrono::steady_clock::now();
  return true;
}

void Visit::pass_on_wishes() {
  if (inbox_.wishes().subject != stand_in_) seat_->screen.wish(inbox_.wishes());
}

}  // namespace diecast
