#include "server/site/doorstep.h"

#include "protocol/diecast.pb.h"
#include "server/access/access.h"
#include "server/access/holdings.h"
#include "server/lobby/lobby.h"
#include "server/lobby/visit.h"
#include "server/site/site.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

class Doorstep final : public Conversation {
public:
  Doorstep(Site& site, std::string layout_id, Applicant applicant, std::shared_ptr<Peer> peer)
      : site_(site), layout_id_(std::move(layout_id)), applicant_(std::move(applicant)), peer_(std::move(peer)) {}

  void on_message(std::string_view bytes) override {
    if (visit_) return visit_->on_message(bytes);
    try {
      Inbox inbox;
      applicant_.credential = std::get<Inbox::Hello>(inbox.receive(bytes)).credential;
      const Holdings holdings = holdings_of(site_.access.database(), applicant_);
      lobby_ = open_room(holdings);
      visit_ = std::make_unique<Visit>(*lobby_, applicant_, std::move(inbox), peer_);
      visit_->enter(holdings);
    } catch (const DatabaseError& error) {
      log_failure(error);
      throw Refusal(wire::CLOSE_CODE_SERVER_ERROR, std::string("Nobody can be let in: ") + error.for_users());
    }
  }

  void on_round_trip(double seconds) override {
    if (visit_) visit_->on_round_trip(seconds);
  }

  void on_delivered(uint32_t id) override {
    if (visit_) visit_->on_delivered(id);
  }

  [[nodiscard]] size_t max_bytes_per_second() const override { return visit_ ? visit_->max_bytes_per_second() : 0; }

private:
  std::shared_ptr<Lobby> open_room(const Holdings& holdings) {
    const Refusal unknown(wire::CLOSE_CODE_UNKNOWN_LAYOUT, "This server does not show that layout.");
    if (!site_.catalogue.find(layout_id_) && !site_.rooms.is_open(layout_id_)) {
      // A stranger does not learn whether a layout is still served.
      if (!holdings.person.empty()) throw Refusal(unknown);
      throw Refusal(wire::CLOSE_CODE_UNAUTHORIZED, Admission().why_not());
    }
    const std::optional<std::string> path = site_.access.path_of(layout_id_);
    const Admission admission = path ? holdings.admission(layout_id_, *path, applicant_.link_id) : Admission();
    if (!admission.grant) throw Refusal(wire::CLOSE_CODE_UNAUTHORIZED, admission.why_not());
    if (admission.grant->role != Role::kOwner && site_.rooms.is_full()) {
      throw Refusal(wire::CLOSE_CODE_FULL, "The server has as many viewers as it takes (--max-total-viewers).");
    }
    std::shared_ptr<Lobby> lobby = site_.rooms.open(layout_id_);
    if (!lobby) throw Refusal(unknown);
    return lobby;
  }

  Site& site_;
  const std::string layout_id_;
  Applicant applicant_;
  const std::shared_ptr<Peer> peer_;
  std::shared_ptr<Lobby> lobby_;
  std::unique_ptr<Visit> visit_;
};

}  // namespace

std::unique_ptr<Conversation> meet_at_doorstep(Site& site, std::string layout_id, Applicant applicant,
                                               std::shared_ptr<Peer> peer) {
  return std::make_unique<Doorstep>(site, std::move(layout_id), std::move(applicant), std::move(peer));
}

}  // namespace diecast
