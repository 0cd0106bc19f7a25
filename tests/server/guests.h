#pragma once

#include "protocol/sharing.pb.h"
#include "tests/server/harness.h"

namespace diecast {

inline HttpHeaders bearer(const std::string& credential) {
  return {{"authorization", "Bearer " + credential}};
}

inline HttpResponse get(const LocalServer& server, const std::string& target, const HttpHeaders& headers = {}) {
  return fetch(server.endpoint, {"GET", target, headers});
}

inline HttpResponse trade(const LocalServer& server, const std::string& code, const HttpHeaders& headers = {}) {
  return fetch(server.endpoint, {"POST", "/api/credential", headers, code});
}

/// One who has been let in, through the link `link_id` if that is given.
struct Entrant : TestViewer {
  Entrant(const LocalServer& server, const std::string& credential, const std::string& link_id = "")
      : TestViewer(server.endpoint, server.layout_id() + "&link=" + link_id, credential),
        info(until(wire::ServerMessage::kLayout).layout()) {}

  /// Nothing if the call succeeds.
  std::optional<CallError::Kind> failure_of(const google::protobuf::MessageLite& request) {
    return diecast::failure_of(*this, request);
  }

  wire::LayoutInfo info;
};

/// Moves the life of every link a month into the past.
void age_links(Access& access);

}  // namespace diecast
