#pragma once

#include <memory>
#include <mutex>

#include "server/access/grant.h"
#include "server/chip/revision.h"
#include "server/net/peer.h"
#include "server/room/file_tray.h"
#include "server/room/nameplate.h"
#include "server/steering/highlights.h"
#include "server/stream/screen.h"

namespace google::protobuf {
class MessageLite;
}

namespace diecast {

/// The bytes of a `ServerMessage` that carries `event`.
std::string event_message(const google::protobuf::MessageLite& event);

/// One admitted connection, as a room's features know it. It may outlive the connection. Thread-safe.
class Seat {
public:
  Seat(uint32_t id, Grant grant, std::shared_ptr<Peer> peer) : id(id), grant(std::move(grant)), peer(std::move(peer)) {}

  void tell(const google::protobuf::MessageLite& event) const { peer->send_control(event_message(event)); }

  /// What this seat is shown. Null until the layout has loaded.
  [[nodiscard]] std::shared_ptr<const Revision> revision() const {
    const std::scoped_lock lock(mutex_);
    return revision_;
  }
  void set_revision(std::shared_ptr<const Revision> revision) {
    const std::scoped_lock lock(mutex_);
    revision_ = std::move(revision);
  }

  const uint32_t id;  ///< From 1, and never used twice by a process.
  const Grant grant;
  const std::shared_ptr<Peer> peer;
  FileTray files{grant.role};
  Nameplate nameplate{grant.person};
  HighlightShelf highlights;
  Screen screen{peer};

private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Revision> revision_;
};

}  // namespace diecast
