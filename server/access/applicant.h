#pragma once

#include <optional>
#include <string>
#include <vector>

namespace diecast {

/// One whom the authenticating proxy vouches for.
struct Identity {
  std::string user;
  std::string name;  ///< To show. May be empty.
  std::vector<std::string> groups;
};

/// Who asks at the door, by HTTP or WebSocket.
struct Applicant {
  std::string credential;  ///< May be empty, as may the next.
  std::string link_id;     ///< The link that they would like to come in by.
  std::optional<Identity> identity;
  std::string address;
  std::string lease;  ///< A signed-in page's name for its socket, by which it shows that it is still signed in.
};

}  // namespace diecast
