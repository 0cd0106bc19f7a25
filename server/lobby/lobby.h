#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "server/access/applicant.h"
#include "server/access/link.h"
#include "server/compare/comparing.h"
#include "server/lobby/features.h"
#include "server/lobby/freshness.h"
#include "server/net/peer.h"
#include "server/room/room.h"
#include "server/room/switchboard.h"
#include "server/sharing/scoped_revisions.h"
#include "server/stream/studio.h"

namespace diecast {

class Catalogue;
class Visit;
struct Holdings;

/// The way into one layout's room, from before the layout has loaded. Admits visits, tells them how loading goes, shows
/// each the newest revision that it may see, and turns out those who may see none any more. Thread-safe.
class Lobby {
public:
  struct Options {
    std::string layout_id;
    std::string layout_name;
    size_t max_viewers = 128;
    double patience_s = 30;  ///< For an acknowledgement.
    std::vector<std::string> marker_files;
    std::string address;                                                   ///< The server's URL.
    std::shared_ptr<Residents> residents = std::make_shared<Residents>();  ///< A server's rooms share one.
    ChipOptions reading = {.device = "cpu"};  ///< How its file was opened, and so how others are, to compare with.
    std::string compare_folder;               ///< Its layouts are offered to owners. Empty for none.
    Catalogue* catalogue = nullptr;           ///< All that the server shows. It must outlive the lobby.
  };

  /// `access` must outlive the lobby, and the lobby its visits.
  Lobby(Access& access, Options options);

  [[nodiscard]] const Options& options() const { return options_; }
  Room& room() { return room_; }
  [[nodiscard]] const Desks& desks() const { return desks_; }
  Freshness& freshness() { return freshness_; }
  Residents& residents() { return residents_; }
  SideStore& other_sides() { return comparing_.store; }

  /// What an applicant may open now. Blocks and throws as `Access` does.
  Admission check(const Applicant& applicant);
  Admission check(const Applicant& applicant, const Holdings& holdings);

  /// Keeps the signed-in applicant's socket with that lease open for longer, or ends it if their roles have changed.
  /// False if there is no such socket any more.
  bool renew_lease(const Applicant& applicant);

  /// Sends everybody away, to connect again.
  void dismiss(const Refusal& refusal);

  /// A `Progress`.
  void report_progress(std::string_view stage, double fraction);
  /// Call one of these three, once.
  void open(std::shared_ptr<const Chip> chip, std::shared_future<std::string> sha256, Encoders encoders);
  /// For a chip that has no file, and outlives the lobby. Its name is hashed in place of its bytes.
  void open(const Chip& chip, Encoders encoders);
  void fail(const std::string& message);

  /// Swaps in the next revision. Not from two threads at once.
  void reload(std::shared_ptr<const Chip> chip, const std::string& sha256);

  [[nodiscard]] size_t viewer_count();

private:
  friend class Visit;

  Desks furnish_room();
  [[nodiscard]] bool in_library() const;
  [[nodiscard]] size_t viewers() const;
  void swap_in(Revision revision);
  void admit(Visit& visit, const std::optional<Link>& link);
  void forget(Visit& visit);
  void brief_all();
  void brief(Visit& visit, const std::optional<Link>& link);
  [[nodiscard]] std::optional<std::string> known_sha256() const;
  void wake_housekeeper();
  void keep_house(const std::stop_token& stop);
  void recheck();

  Access& access_;
  const Options options_;
  const std::string path_;  // Canonical.
  std::atomic<uint32_t> last_seat_id_ = 0;
  Residents& residents_;
  std::unique_ptr<Studio> studio_;  // Constant once open.

  std::mutex recheck_mutex_;  // Keeps an older reading of the database from replacing a newer. Taken first.
  bool recheck_failed_ = false;
  std::mutex mutex_;
  std::map<Visit*, std::optional<Link>> visits_;  // Each with the link that let it in.
  std::string stage_ = "Opening";
  double fraction_ = 0;
  std::optional<std::string> failure_;
  std::shared_ptr<const Revision> newest_;    // Links are judged by it from before the room hears of it,
  std::shared_ptr<const Revision> revision_;  // and visits are shown it afterwards.
  bool news_ = false;
  std::condition_variable_any nap_;

  Room room_;
  Freshness freshness_;
  const Desks desks_;
  Comparing comparing_;
  ScopedRevisions scopes_;
  Switchboard switchboard_;
  std::jthread housekeeper_;
};

}  // namespace diecast
