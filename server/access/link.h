#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "server/access/grant.h"

namespace diecast {

inline int64_t unix_now_s() {
  return std::time(nullptr);
}

/// What an owner has shared. The link's secret code is no part of it.
struct Link {
  static constexpr int64_t kDayS = 24L * 60 * 60;
  static constexpr int64_t kUsualLifeS = 7 * kDayS;
  static constexpr int64_t kRememberedS = 30 * kDayS;  ///< After it has expired.

  /// The numbers are those of the protocol.
  enum class State : uint8_t { kActive = 1, kOutdated, kExpired, kRevoked };

  std::string id;  ///< Not secret.
  std::string label;
  Role role = Role::kViewer;
  Scope scope;
  std::string sha256;  ///< Of the only revision that it opens. Empty for every revision.
  int64_t created_unix_s = unix_now_s();
  int64_t expires_unix_s = created_unix_s + kUsualLifeS;
  bool revoked = false;

  /// Given the hash of the revision on show. While that is yet to come, no link counts as outdated.
  [[nodiscard]] State state(const std::optional<std::string>& shown_sha256) const;
};

/// Why a link in this state opens nothing, for its holder. Short enough for a close frame.
const char* why_closed(Link::State state);

/// All that one person holds for one layout.
struct Passes {
  std::string person;
  std::string user;
  std::optional<Role> role;  ///< What they have without a link.
  std::vector<Link> links;   ///< In every state, newest first.
};

/// The answer at the door.
struct Admission {
  std::optional<Grant> grant;
  /// The link that gave the grant, or without a grant the one that came nearest. Absent if there is neither.
  std::optional<Link> link;
  Link::State state = Link::State::kActive;  ///< Of that link.

  [[nodiscard]] const char* why_not() const {
    return link ? why_closed(state) : "This browser has no access to the layout. It needs a new link.";
  }
};

/// Takes the link `wanted_link_id` if that is active, and else the pass that gives the most.
Admission choose_pass(const Passes& passes, const std::string& wanted_link_id,
                      const std::optional<std::string>& shown_sha256);

}  // namespace diecast
