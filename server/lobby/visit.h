#pragma once

#include <atomic>
#include <mutex>

#include "server/access/applicant.h"
#include "server/access/link.h"
#include "server/room/seat.h"

namespace diecast {

class Lobby;
struct Holdings;

/// One connection's side of the protocol. Thread-safe. Where both locks are held, the lobby's is taken first.
class Visit final : public Conversation {
public:
  /// `inbox` has received the hello, whose credential is the applicant's.
  Visit(Lobby& lobby, Applicant applicant, Inbox inbox, std::shared_ptr<Peer> peer);
  ~Visit() override;

  /// Call it first, with what the applicant holds. Throws `Refusal`, and as `Database` does.
  void enter(const Holdings& holdings);

  void on_message(std::string_view bytes) override;
  void on_round_trip(double seconds) override;
  void on_delivered(uint32_t id) override;
  [[nodiscard]] size_t max_bytes_per_second() const override;

  /// Describes `revision` and draws from it, unless it does so already on the same device. The first takes the seat.
  void show(const std::shared_ptr<const Revision>& revision);

  /// Says how loading goes, unless there is a picture to look at meanwhile.
  void report_loading(const std::string& name, const std::string& stage, double fraction);
  void report_failure(const std::string& message);

  /// Ends the connection. Nothing that is sent afterwards arrives, and no call that has yet to start runs.
  void turn_out(const Refusal& refusal);

  /// These four are for a visit that the lobby has admitted.
  [[nodiscard]] const Grant& grant() const { return seat_->grant; }
  [[nodiscard]] uint32_t seat_id() const { return seat_->id; }
  [[nodiscard]] bool seated() const { return seat_->revision() != nullptr; }
  [[nodiscard]] const std::shared_ptr<Seat>& seat() const { return seat_; }

  [[nodiscard]] bool is_script() const { return applicant_.script; }

  /// Null unless it is the proxy's word that has let this visit in.
  [[nodiscard]] const Identity* signed_in_as() const;

  /// A signed-in page stays only while it renews its lease through the proxy. The lobby's lock guards the last two.
  [[nodiscard]] const std::string& lease() const { return applicant_.lease; }
  [[nodiscard]] bool lease_has_lapsed() const;
  /// False if it is too late.
  bool renew_lease();

private:
  void pass_on_wishes();

  Lobby& lobby_;
  const Applicant applicant_;
  const std::shared_ptr<Peer> peer_;
  std::shared_ptr<Seat> seat_;  // Constant once admitted.

  std::chrono::steady_clock::time_point vouched_for_ = std::chrono::steady_clock::now();
  std::atomic<bool> turned_out_ = false;

  std::mutex mutex_;
  Inbox inbox_;
  std::string device_;
  std::shared_ptr<const Subject> stand_in_;  // From a reload until the page says what it wants of the new revision.
  bool ended_ = false;
};

}  // namespace diecast
