#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "server/access/standing.h"

namespace diecast {

/// One whom the authenticating proxy vouches for.
struct Identity {
  std::string user;
  std::string name;                         ///< To show. May be empty.
  Standing standing;                        ///< What this server gives the user and their groups.
  std::chrono::milliseconds lease_life{0};  ///< How long a socket stays open on this word.
};

/// Who asks at the door, by HTTP or WebSocket. An API token counts before an identity.
struct Applicant {
  std::string credential;  ///< A browser's, or an API token. May be empty, as may the next.
  std::string link_id;     ///< The link that they would like to come in by.
  std::optional<Identity> identity;
  std::string address;
  std::string lease;          ///< A signed-in page's name for its socket, by which it shows that it is still signed in.
  bool must_sign_in = false;  ///< Then a browser's credential counts for nothing.
  /// One request of the HTTP API. Nobody sees it in the room, it is sent no pictures, and it counts as no viewer.
  bool script = false;
};

}  // namespace diecast
